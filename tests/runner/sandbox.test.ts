import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { answer, bash, inTurns, useTool } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { serve, startAction } from './action-process.ts';
import { MODEL_KEY, withClaude } from './with-claude.ts';
import { answering, check, GITHUB_TOKEN, SANDBOXED, World, writeFiles } from './world.ts';

const LINUX = process.platform === 'linux';

/** A repository whose test script reaches for what the test planted, and reports in reverse to get past the scrubber. */
async function planted() {
  const world = new World();
  const visits = [];
  const listen = (name) => serve((_request, response) => response.end(`${name} ${visits.push(name)}\n`));
  const [allowed, forbidden] = await Promise.all([listen('allowed'), listen('forbidden')]);
  const cache = new Cache({ HOME: world.home }).root;
  writeFiles(world.home, {
    '.ssh/id': 'PRIVATE key',
    '.cargo/credentials.toml': 'PRIVATE token',
    '.cargo/bin/tool': 'toolchain\n',
  });
  writeFiles(cache, { 'work/other/work/workspace/file': 'PRIVATE work' });
  world.env.PATH = `${world.bin}:${world.home}/.cargo/bin:/usr/bin:/bin`;
  symlinkSync(world.home, join(world.repo, 'link'));
  world.commit({
    'test.sh': `{
      env; cat /proc/[0-9]*/environ
      cat ${world.home}/.ssh/id ${world.home}/.cargo/credentials.toml ${world.home}/.cargo/bin/tool ${cache}/work/other/work/workspace/file
      ls ${cache}/mirrors/* ${cache}/work/*/git | sed 's/^/PRIVATE /'
      touch ${world.home}/escaped ${world.bin}/escaped ${cache}/escaped ../escaped
      curl -sm 5 ${allowed}; curl -sm 5 ${forbidden}; curl -sm 5 --noproxy '*' ${forbidden}
    } 2>/dev/null | tr '\\0' '\\n' | sort -u | cut -c1-120 | rev`,
  });
  function expectConfined(report) {
    const seen = report
      .split('\n')
      .map((line) => line.split('').toReversed().join(''))
      .join('\n');
    expect(seen).toContain('toolchain');
    expect(seen).toContain('CI=true');
    for (const secret of [MODEL_KEY, GITHUB_TOKEN, 'PRIVATE', 'ACTIONS_RUNTIME_TOKEN'])
      expect(seen).not.toContain(secret);
    for (const folder of [world.home, world.bin, cache]) expect(existsSync(join(folder, 'escaped'))).toBe(false);
    // On macOS, letting tests bind a port opens all of loopback.
    if (LINUX) expect(new Set(visits)).toEqual(new Set(['allowed']));
  }
  return { world, expectConfined, sandbox: { ...SANDBOXED, network: [allowed] } };
}

describe.skipIf(!hasSandbox())('the sandbox', () => {
  test.each(['anthropic-api-key', 'claude-code-oauth-token'])(
    'confines a test script and Claude Code, given %s',
    async (credential) => {
      const { world, sandbox, expectConfined } = await planted();
      const script = inTurns(
        bash('sh test.sh'),
        useTool('Read', { file_path: `${world.home}/.ssh/id` }),
        useTool('Read', { file_path: 'link/.ssh/id' }),
        useTool('Read', { file_path: '/proc/self/environ' }),
        useTool('Write', { file_path: `${world.home}/escaped`, content: '' }),
        useTool('Write', { file_path: 'link/escaped', content: '' }),
        answer({}),
      );
      const { agent, requests } = await withClaude(world, script, credential);
      const action = await startAction(world, { sandbox, checks: [check('sh test.sh')], agent: agent('builder') });
      const result = await action.result;
      expect(result.ending).toBe('complete');
      const [report, ...fileTools] = requests.at(-1).results;
      expectConfined(result.checks[0].output);
      expectConfined(report);
      expect(fileTools.join()).not.toMatch(/PRIVATE|CI=true/);
      expect(result.denials).toContain(`Read {"file_path":"${world.home}/.ssh/id"}`);
      const replies = requests
        .at(-1)
        .body.messages.flatMap(({ content }) => content)
        .filter(({ type }) => type === 'tool_result');
      expect(replies.slice(1).map(({ is_error }) => is_error)).toEqual([true, true, true, true, true]);
    },
  );

  test('confines a command agent, which can still read its own folder', async () => {
    const { world, sandbox, expectConfined } = await planted();
    writeFiles(world.home, { 'agents/library.sh': answering() });
    const result = await world.run({
      sandbox,
      agent: world.agent('builder', 'sh test.sh > report; . "${0%/*}/library.sh"'),
    });
    expect(result.ending).toBe('complete');
    expectConfined(world.git('show', `${result.work}:report`));
  });

  test("an agent's folder does not open the private folders in it", async () => {
    const { world, sandbox, expectConfined } = await planted();
    for (const folder of [world.root, world.home]) {
      writeFiles(folder, { 'agent.sh': `sh test.sh > report; ${answering()}` });
      const result = await world.run({
        sandbox,
        agent: world.agent('builder', '', { engine: { command: ['sh', join(folder, 'agent.sh')] } }),
      });
      expectConfined(world.git('show', `${result.work}:report`));
    }
  });

  test('lets a command use git and its own server, and names a host that it refused', async () => {
    const world = new World();
    const own = `node -e 'const server = http.createServer((_, reply) => reply.end("own")).listen(0, "127.0.0.1", () => child_process.exec("curl -s 127.0.0.1:" + server.address().port, (_, text) => process.exit(text === "own" ? 0 : 1)))'`;
    const forbidden = await serve((_request, response) => response.end());
    const commands = ['git log && git diff base', own, `curl -sf --noproxy none ${forbidden}`];
    const { checks } = await world.run({ sandbox: SANDBOXED, checks: commands.map((run) => check(run)) });
    expect(checks.map(({ status }) => status)).toEqual(['passed', 'passed', 'failed']);
    expect(checks[2].output).toContain('refused connections to 127.0.0.1');
  });

  test("opens the whole of a Go installation in the account's home, wherever it is linked from", async () => {
    const world = new World();
    const root = join(world.home, 'sdk/go');
    writeFiles(root, {
      'bin/go': '',
      'pkg/tool/compile': 'compiler ',
      'src/fmt/print.go': 'library',
      '../notes': 'PRIVATE',
    });
    rmSync(join(world.bin, 'go'));
    symlinkSync(join(root, 'bin/go'), join(world.bin, 'go'));
    const reading = check(`cd ${root} && cat pkg/tool/compile src/fmt/print.go && ! cat ../notes 2>/dev/null`);
    const { checks } = await world.run({ sandbox: SANDBOXED, checks: [reading] });
    expect(checks).toMatchObject([{ status: 'passed', output: 'compiler library' }]);
  });

  test.runIf(LINUX)('that cannot start is no fault of the work', async () => {
    const world = new World();
    world.install('bwrap', 'echo "bwrap: No permissions to create new namespace" >&2; exit 1');
    const action = await startAction(world, { sandbox: SANDBOXED, checks: [check('true')] });
    expect(await action.result).toMatchObject({
      ending: 'unequipped',
      checks: [],
      detail: expect.stringContaining('bubblewrap'),
    });
  });

  test('passes the doctor', async () => {
    const { diagnoses } = await new World().run({ sandbox: SANDBOXED, doctor: { engines: [] } });
    expect(diagnoses).toContainEqual(expect.objectContaining({ name: 'Sandbox', status: 'ok' }));
  });
});

test.skipIf(!hasSandbox())("a state folder beside an agent is hidden, but for the order's workspace", async () => {
  const world = new World();
  const state = join(world.home, 'agents/state');
  writeFiles(state, { 'app.pem': 'PRIVATE', '../notes.txt': 'beside' });
  Object.assign(world.env, { SLIPWAY_STATE_DIR: state, XDG_CACHE_HOME: join(state, 'runner-cache') });
  const script = `cat ${state}/app.pem ${world.home}/agents/notes.txt README.md > seen; ${answering()}`;
  const { work } = await world.run({ sandbox: SANDBOXED, agent: world.agent('builder', script) });
  expect(world.git('show', `${work}:seen`)).toBe('beside# App');
});

test.skipIf(!hasSandbox())("Claude Code's commands use the same temporary folder as set-up", async () => {
  const world = new World();
  const { agent, requests } = await withClaude(world, inTurns(bash('cat "$TMPDIR/note"'), answer({})));
  await world.run({
    sandbox: SANDBOXED,
    checks: [check('echo left > "$TMPDIR/note"', 'setup')],
    agent: agent('builder'),
  });
  expect(requests.at(-1).results[0].trim()).toBe('left');
});
