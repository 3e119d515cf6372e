import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { readSettings } from '../../src/host/settings.ts';
import { COMMITTED_ACTION, RUNNER_ACTION, WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { packagePath } from '../../src/schema/package.ts';
import { startTestStandIn } from '../support/stand-in/stand-in.ts';
import { build, newcomer } from './cli.ts';

beforeAll(build);

async function onStandIn() {
  const person = newcomer();
  const actionBundle = packagePath('action/dist/index.mjs');
  const github = await startTestStandIn({ stateDir: join(person.home, 'github'), actionBundle, slots: 1 });
  onTestFinished(() => github.close());
  Object.assign(person.env, { GITHUB_API_URL: github.apiUrl, GITHUB_SERVER_URL: github.serverUrl });
  const clone = person.folder('shop');
  const slipwayHome = join(person.home, '.config/slipway');
  const doctor = async () => {
    const { stdout, exitCode } = await clone.slipway('doctor', '--repo', 'owner/shop', '--json');
    return { exitCode, ...Object.fromEntries(JSON.parse(stdout).map(({ name, ...row }) => [name, row])) };
  };
  return { github, clone, slipwayHome, doctor };
}

/** Runs `slipway setup`, and does what a browser does with the page it names. */
async function register(clone, ...args) {
  const running = clone.slipway('setup', ...args);
  const start = await new Promise<string>((resolve) => {
    running.stdout.on('data', (chunk) => String(chunk).replace(/http:\S+/, (url) => (resolve(url), url)));
  });
  const page = await (await fetch(start)).text();
  const attribute = (name) => new RegExp(`${name}="(.*?)"`).exec(page)[1].replaceAll('&quot;', '"');
  const manifest = JSON.parse(attribute('value'));

  expect((await fetch(`${manifest.redirect_url}?code=1&state=guess`)).status).toBe(400);
  const body = new URLSearchParams({ manifest: attribute('value') });
  const back = await fetch(attribute('action'), { method: 'POST', body, redirect: 'manual' });
  const onward = await fetch(back.headers.get('location'), { redirect: 'manual' });
  expect(onward.headers.get('location')).toMatch(/\/installations\/new$/);
  return { ...(await running), manifest, form: attribute('action') };
}

test('setup registers a private App that polls, once, and keeps its secrets to their owner', async () => {
  const { github, clone, slipwayHome } = await onStandIn();
  const { exitCode, stdout, manifest } = await register(clone);
  expect([exitCode, stdout.split('\n').at(-1)]).toEqual([0, 'Next: run `slipway init` in your repository.']);
  expect(stdout).toMatch(/Only select repositories[^]*Open this/);
  expect(manifest).toMatchObject({ public: false, hook_attributes: { active: false } });
  expect(manifest.default_permissions).toHaveProperty('workflows', 'write');
  // GitHub offers only such an App as the source of a required check.
  expect(manifest.default_permissions).toHaveProperty('statuses', 'write');

  const modes = ['.', 'settings.env', 'private-key.pem'].map((name) => statSync(join(slipwayHome, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
  const settings = await readSettings({ SLIPWAY_HOME: slipwayHome });
  expect(settings).toMatchObject({ appId: github.app.id, apiUrl: github.apiUrl, webhookSecret: undefined });

  expect((await clone.slipway('setup')).exitCode).toBe(0);
  expect(await readSettings({ SLIPWAY_HOME: slipwayHome })).toEqual(settings);
  expect(readFileSync(join(slipwayHome, 'private-key.pem'), 'utf8')).toBe(github.app.privateKey);
});

test('setup --url --org turns webhooks on, under the organisation', async () => {
  const { github, clone, slipwayHome } = await onStandIn();
  const { manifest, form } = await register(clone, '--url', 'http://127.0.0.1:9/', '--org', 'acme');
  expect(form).toContain('/organizations/acme/settings/apps/new');
  expect(manifest.hook_attributes).toEqual({ url: 'http://127.0.0.1:9/api/github/webhooks', active: true });
  expect((await readSettings({ SLIPWAY_HOME: slipwayHome })).webhookSecret).toBe(github.app.webhookSecret);
});

test('setup refuses any host but github.com before it stores or registers anything', async () => {
  const person = newcomer({ GITHUB_SERVER_URL: 'https://github.acme.invalid' });
  const { exitCode, stdout, stderr } = await person.folder('.').slipway('setup');
  expect([exitCode, stdout, existsSync(join(person.home, '.config'))]).toEqual([1, '', false]);
  expect(stderr).toContain('does not support GitHub Enterprise Server');
});

test('setup on a port that is taken says to choose another', async () => {
  const { github, clone } = await onStandIn();
  const { exitCode, stderr } = await clone.slipway('setup', '--port', new URL(github.apiUrl).port);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('another --port')]);
});

test('doctor leads from nothing to a working repository, one fix at a time', async () => {
  const { github, clone, doctor } = await onStandIn();
  const failing = (fix) => ({ status: 'fail', fix: expect.stringContaining(fix) });
  expect(await doctor()).toMatchObject({ exitCode: 1, Settings: failing('slipway setup') });
  await register(clone);
  expect(await doctor()).toMatchObject({ exitCode: 1, App: failing('/installations/new') });

  await clone.git('init', '--initial-branch=main');
  await clone.git('commit', '--allow-empty', '-m', 'Start');
  const hosted = await github.addRepository({ name: 'shop', from: clone.cwd });
  expect(await doctor()).toMatchObject({ exitCode: 1, Workflow: failing('slipway init') });

  await clone.git('remote', 'add', 'origin', hosted.clone);
  await clone.slipway('init');
  await clone.git('add', '.');
  await clone.git('commit', '-m', 'Add Slipway');
  await clone.git('push', 'origin', 'main');
  const { exitCode, stdout } = await clone.slipway('doctor');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/warn +Required check +Gates are only advisory/);
  expect(stdout).toMatch(/ok +Journal pushes/);
  expect(stdout).toMatch(/ok +Large pushes/);
  expect(stdout).toMatch(/warn +Installation +On all repositories/);
  expect(await clone.git('ls-remote', 'origin', 'refs/slipway/*')).toBe('');

  expect(stdout).toMatch(/ok +Workflow and Action versions +.*the runner's Action/);

  const workflow = readFileSync(join(clone.cwd, WORKFLOW_PATH), 'utf8');
  for (const [status, text] of [
    ['warn', workflow.replace(/SLIPWAY_VERSION: .*/, 'SLIPWAY_VERSION: 0.0.1')],
    ['fail', workflow.replace(RUNNER_ACTION, `./${COMMITTED_ACTION}`)],
  ]) {
    clone.write({ [WORKFLOW_PATH]: text });
    await clone.git('commit', '-am', 'Use another Action');
    await clone.git('push', 'origin', 'main');
    const fix = expect.stringMatching(/slipway runner.*slipway init/);
    expect(await doctor()).toMatchObject({ 'Workflow and Action versions': { status, fix } });
  }

  github.makePublic('shop');
  github.requireCheck('shop', 'Slipway');
  clone.write({ '.github/slipway.yml': 'sandbox: { env: [STRIPE_KEY] }' });
  await clone.git('commit', '-am', 'Name a secret');
  await clone.git('push', 'origin', 'main');
  expect(await doctor()).toMatchObject({
    Repository: { status: 'warn' },
    'Required check': { status: 'ok', detail: expect.stringContaining('from this App') },
    Workflow: { status: 'fail', detail: expect.stringContaining('STRIPE_KEY') },
  });
});
