import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { downloadRunner } from '../../src/host/runner-release.ts';
import { serviceSteps } from '../../src/host/service.ts';
import { performSteps } from '../../src/host/steps.ts';
import { ENGINES } from '../../src/schema/engine.ts';
import { packagePath } from '../../src/schema/package.ts';
import { VERSION } from '../../src/schema/version.ts';
import { build, newcomer } from './cli.ts';
import { runnerHost } from './runner-host.ts';

beforeAll(build);

test.each([
  ['macos', /launchctl bootstrap system/g],
  ['linux', /systemctl enable/g],
])('a dry run for %s prints valid shell for three runners that start at boot', async (os, atBoot) => {
  const clone = newcomer({ SLIPWAY_RUNNER_TOKEN: 'hush' }).folder('clone');
  await clone.git('init');
  await clone.git('remote', 'add', 'origin', 'git@localhost:acme/shop.js.git');
  const { stdout } = await clone.slipway('runner', '--dry-run', '--os', os);

  expect(stdout.match(atBoot)).toHaveLength(3);
  expect(stdout).toContain(`@anthropic-ai/claude-code@${ENGINES.claude.version}`);
  expect(stdout).toContain('--url https://github.com/acme/shop.js --name');
  expect(stdout).toContain(`# Install the Action as /opt/slipway-action/${VERSION}.tar\nsudo sh`);
  expect(stdout).not.toMatch(/hush|systemctl restart|^sudo (launchctl unload|systemctl stop)/m);
  expect(execaSync('sh', ['-n'], { input: stdout }).exitCode).toBe(0);
});

test('an engine other than the default is installed only when asked for', async () => {
  const dryRun = (...flags) =>
    newcomer()
      .folder('.')
      .slipway('runner', '--dry-run', ...flags);
  const installs = async (...flags) =>
    (await dryRun('--repo', 'acme/shop', ...flags)).stdout.match(/(?<=^# Install )@.*(?=@)/gm);
  expect(await installs()).toEqual(['@anthropic-ai/claude-code']);
  expect(await installs('--codex')).toEqual(['@anthropic-ai/claude-code', '@openai/codex']);
  expect((await dryRun('--codex', '--action-only')).stderr).toContain('cannot be used with');
});

test('--action-only needs no repository or token, and installs where the workflow looks', async () => {
  const { stdout } = await newcomer().folder('.').slipway('runner', '--action-only', '--dry-run');
  expect(stdout.match(/^# .*/gm)).toEqual([`# Install the Action as /opt/slipway-action/${VERSION}.tar`]);
  expect(workflowFor(VERSION)).toContain(':-/opt/slipway-action}');
});

const workflowFor = (version) => readFileSync(packagePath('templates/workflow.yml'), 'utf8').replace('0.0.0', version);

test('a runner without the Action, or with another version, says what to run', async () => {
  const runner = runnerHost();
  const lacking = (version) => ({
    exitCode: 1,
    stdout: `::error::This runner lacks Slipway ${version}. Install that version there, and run: slipway runner --action-only`,
  });
  expect(await runner.startJob(workflowFor(VERSION))).toMatchObject(lacking(VERSION));
  await runner.installAction();
  expect(await runner.startJob(workflowFor('99.0.0'))).toMatchObject(lacking('99.0.0'));
});

test('each job gets a fresh Action, which an upgrade leaves alone', async () => {
  const runner = runnerHost();
  await runner.installAction();
  const { main } = await runner.startJob(workflowFor(VERSION));
  const built = readFileSync(main, 'utf8');
  expect(readFileSync(join(main, '../order.mjs'), 'utf8')).toContain('Another run has this order');

  writeFileSync(main, 'changed in the job');
  await runner.installAction();
  expect(readFileSync(main, 'utf8')).toBe('changed in the job');
  await runner.startJob(workflowFor(VERSION));
  expect(readFileSync(main, 'utf8') === built).toBe(true);
});

test("runners may not share the App's account", async () => {
  const args = ['runner', '--dry-run', '--repo', 'acme/shop', '--account', userInfo().username];
  const { exitCode, stderr } = await newcomer()
    .folder('.')
    .slipway(...args);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("could read the App's key")]);
});

test('a path stays a path in a service file', () => {
  const service = { name: 'a', account: 'b', command: ['/R&D 100%/$x'], cwd: '/', env: {}, log: '/l' };
  expect(serviceSteps('Linux', service)[0].input).toContain('ExecStart="/R&D 100%%/$$x"');
  expect(serviceSteps('macOS', service)[0].input).toContain('<string>/R&#38;D 100%/$x</string>');
});

test('steps skip what is done, fetch input only when needed, and stop at a failure', async () => {
  const [file, never] = ['file', 'never'].map((name) => join(newcomer().home, name));
  const fetch = vi.fn(async () => 'secret');
  const write = { title: 'Write', run: ['tee', file], input: { name: 'it', fetch }, unless: ['test', '-f', file] };
  const steps = [
    write,
    write,
    { title: 'Fail', run: ['false'], fix: 'Mend it.' },
    { title: 'Go', run: ['touch', never] },
  ];

  await expect(performSteps(steps)).rejects.toThrow('Mend it.');
  expect([readFileSync(file, 'utf8'), fetch.mock.calls.length, existsSync(never)]).toEqual(['secret', 1, false]);
});

test('the runner is accepted only with its published checksum', async () => {
  const digest = `sha256:${createHash('sha256').update('/osx-arm64').digest('hex')}`;
  const server = createServer((request, response) => {
    if (request.url !== '/repos/actions/runner/releases/latest') return void response.end(request.url);
    const assets = ['linux-x64', 'osx-arm64'].map((host) => {
      return { name: `actions-runner-${host}-2.1.0.tar.gz`, browser_download_url: `${api}/${host}`, digest };
    });
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ assets }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const api = `http://127.0.0.1:${server.address().port}`;

  expect(Buffer.from(await downloadRunner(api, 'macOS', 'arm64')).toString()).toBe('/osx-arm64');
  await expect(downloadRunner(api, 'Linux', 'x64')).rejects.toThrow('checksum');
  await expect(downloadRunner(api, 'Linux', 's390x')).rejects.toThrow('no runner');
});
