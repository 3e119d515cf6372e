import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { Repository } from './stack/repository.ts';

/** The name under which a stored configuration finds the scripted agents, wherever they listen. */
export const AGENT = 'scripted-agent';

/** Runs `slipway local --serve` on `<root>/tally`, with its state in `<root>/state`. */
export async function serveStateFolder(cli, root, agents) {
  const bin = join(root, 'bin');
  mkdirSync(bin, { recursive: true });
  const command = agents.engine(false).command.map((word) => `'${word}'`);
  writeFileSync(join(bin, AGENT), `#!/bin/sh\nexec ${command.join(' ')}\n`, { mode: 0o755 });

  const PATH = [bin, dirname(process.execPath), '/usr/bin', '/bin', process.env.PATH].join(delimiter);
  const child = spawn(process.execPath, [cli, 'local', '--serve', '--json', '--repo', 'tally', '--state', 'state'], {
    cwd: root,
    env: { PATH, HOME: mkdtempSync(join(root, 'home-')) },
  });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), exited.then(() => [])]);
  if (!line) throw new Error(`\`slipway local\` did not start:\n${log}`);
  const { api, repo: fullName, clone, tokens } = JSON.parse(line);

  const stack = {
    async api(route, body) {
      const [method, path] = route.split(' ');
      const headers = { authorization: `token ${tokens.owner}`, 'content-type': 'application/json' };
      const response = await fetch(api + path, { method, headers, body: body && JSON.stringify(body) });
      if (!response.ok) throw new Error(`${route}: ${response.status} ${await response.text()}`);
      return response.json();
    },
    assertSound() {
      if (agents.errors.length > 0) throw agents.errors[0];
    },
    jobLogs: () => [log],
  };
  const repos = join(root, 'state/github/repos');
  const gitDir = join(repos, readdirSync(repos)[0]);
  return {
    repo: Object.assign(new Repository(), { stack, fullName, cloneUrl: clone, gitDir }),
    stop: () => (child.kill('SIGTERM'), exited),
  };
}

/** What a release concluded from a journal, as plain data. */
export const conclusionsOf = (ledger) =>
  JSON.parse(
    JSON.stringify({
      seq: ledger.seq,
      route: ledger.route,
      head: [ledger.head.commit, ledger.head.code, ledger.head.hasRecords],
      base: ledger.base,
      spentUsd: ledger.spentUsd,
      revisions: ledger.revisions,
      open: [...ledger.open.keys()],
      waits: [...ledger.waits.values()].map(({ id, gate, key }) => [id, gate, key].join(' ')),
      tasks: [...ledger.tasks].map(
        ([id, { attempts, charged, landed }]) =>
          `${id}: ${attempts} tried, ${charged} charged, landed at ${landed?.seq}`,
      ),
      evidence: [...ledger.evidence].map(([key, { task, proof, verdict }]) => [task, proof, key, verdict].join(' ')),
      findings: [...ledger.findings.values()].map(({ title, state, fixes }) => `${title}: ${state}, ${fixes} fixes`),
    }),
  );
