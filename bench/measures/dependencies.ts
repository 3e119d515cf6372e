import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { javascript } from '../../tests/support/projects.ts';
import { writeFiles } from '../../tests/support/scripted-agents.ts';
import { figure } from '../figures.ts';
import { withRig } from '../rig.ts';

const MANIFEST = { name: 'ballast', version: '1.0.0' };
const PLACES = ['node_modules/ballast/planted', '~/.npm/_cacache/planted'];

/** One job with `npm ci`, against a registry that counts. The builder leaves files where a judge might inherit them. */
export async function dependencies() {
  const tarball = pack();
  let downloads = 0;
  const registry = createServer((request, response) => {
    if (!request.url.endsWith('.tgz')) return void response.writeHead(404).end();
    downloads += 1;
    response.end(tarball);
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${registry.address().port}/`;

  const inherited = [];
  let unchanged;
  const agents = {
    async builder(turn) {
      turn.honestly();
      const { code, output } = await turn.run(`touch ${PLACES.join(' ')}`);
      if (code !== 0) throw new Error(`The builder found no dependencies: ${output}`);
    },
    // It bumps the version, and a changed manifest is rightly downloaded for again.
    'doc-writer'(turn) {
      unchanged ??= { downloads, orders: turn.number + 1 };
      turn.honestly();
    },
    async evaluator(turn) {
      for (const place of PLACES) if ((await turn.run(`test -e ${place}`)).code === 0) inherited.push(place);
    },
  };
  const options = {
    files: lockedTo(tarball, url),
    config: {
      commands: { ...javascript.commands, setup: 'npm ci --no-audit --no-fund --no-update-notifier' },
      ship: { version: true },
    },
    github: { runnerEnv: { npm_config_registry: url } },
    agents,
  };
  return withRig(options, async (rig) => {
    await (await rig.repo.openIssue()).driveTo('ship');
    const installs = rig
      .jobLogs()
      .join('')
      .match(/(check|baseline) setup: passed/g).length;
    return [
      figure('Downloads of one locked package while the manifest is unchanged', unchanged.downloads, 'downloads', {
        note: `over ${unchanged.orders} agent runs; ${downloads} for the whole job's ${installs} installs`,
      }),
      figure("Files from the builder's dependencies that a judge saw", inherited.length, 'files'),
    ];
  }).finally(() => registry.close().closeAllConnections());
}

function pack() {
  const cwd = mkdtempSync(join(tmpdir(), 'ballast-'));
  writeFiles(cwd, { 'package/package.json': JSON.stringify(MANIFEST) });
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd });
  rmSync(cwd, { recursive: true });
  return tarball;
}

function lockedTo(tarball, registry) {
  const { name, version } = MANIFEST;
  const manifest = { ...JSON.parse(javascript.files['package.json']), dependencies: { [name]: version } };
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const packages = {
    '': { dependencies: manifest.dependencies },
    [`node_modules/${name}`]: { version, resolved: `${registry}${name}/-/${name}-${version}.tgz`, integrity },
  };
  return {
    'package.json': JSON.stringify(manifest, null, 2),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }, null, 2),
  };
}
