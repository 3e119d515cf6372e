import { statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { installHookStep, runnerSteps } from '../../src/host/runner-steps.ts';
import { JOB_HOOK, WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { newcomer } from './cli.ts';

/** As Runner.Worker does: it starts the hook with `bash -e`, and goes on to `if: always()` steps whatever the exit code. */
const WORKER = `
  const hook = require('node:child_process').spawn('bash', ['-e', process.argv[1]], { stdio: ['ignore', 'pipe', 'inherit'] });
  hook.stdout.on('data', (text) => {
    process.stdout.write(text);
    if (process.env.CANCELLED) for (const signal of ['SIGINT', 'SIGTERM']) hook.kill(signal);
  });
  hook.on('close', (code) => console.log('Steps run after exit', code));`;

const repository = { full_name: 'acme/shop', default_branch: 'trunk' };
const fork = { full_name: 'stranger/shop', default_branch: 'trunk', fork: true };

function job(name, { ref = 'refs/heads/trunk', file = WORKFLOW_PATH, actor = 'acme-slipway[bot]', ...payload } = {}) {
  const sender = { login: actor, type: actor.endsWith('[bot]') ? 'Bot' : 'User' };
  const env = {
    GITHUB_EVENT_NAME: name,
    GITHUB_REPOSITORY: 'acme/shop',
    GITHUB_REF: ref,
    GITHUB_WORKFLOW: 'Slipway',
    GITHUB_WORKFLOW_REF: `acme/shop/${file}@${ref}`,
    GITHUB_ACTOR: actor,
  };
  return { env, event: JSON.stringify({ repository, sender, ...payload }) };
}
const dispatch = ({ ref = 'refs/heads/trunk', inputs = { order: '1-1', hash: 'a'.repeat(64) }, ...rest } = {}) =>
  job('workflow_dispatch', { ref, inputs, workflow: rest.file ?? WORKFLOW_PATH, ...rest });
const fromFork = {
  actor: 'stranger',
  action: 'opened',
  pull_request: { head: { ref: 'trunk', repo: fork }, base: { ref: 'trunk', repo: repository } },
};
const changed = ({ env, event }, changes) => ({ env: { ...env, ...changes }, event });

async function install() {
  const hook = join(newcomer().home, 'opt/job-started.sh');
  const { run, input } = installHookStep(hook);
  await execa('sh', ['-c', 'umask 0 && exec "$@"', '-', ...run.slice(1)], { input });
  return hook;
}

async function start(hook, { env, event }) {
  const GITHUB_EVENT_PATH = join(dirname(hook), 'event.json');
  writeFileSync(GITHUB_EVENT_PATH, event);
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const options = { env: { PATH, GITHUB_EVENT_PATH, ...env }, extendEnv: false, reject: false };
  const { stdout, signal } = await execa(process.execPath, ['-e', WORKER, hook], options);
  return { stdout, signal };
}

test("Slipway's own dispatch runs", async () => {
  expect(await start(await install(), dispatch())).toEqual({ stdout: 'Steps run after exit 0', signal: undefined });
});

test('no step of any other job runs, not even one with `if: always()`', async () => {
  const forked = job('pull_request', { ...fromFork, ref: 'refs/pull/7/merge' });
  const jobs = {
    "a fork's pull request that rewrites Slipway's workflow": [forked, 'not dispatched'],
    'the same, cancelled while the hook runs': [changed(forked, { CANCELLED: '1' }), 'not dispatched'],
    "a fork's pull request, in the base's workflow": [job('pull_request_target', fromFork), 'not dispatched'],
    'a push by the App': [job('push'), 'not dispatched'],
    'another workflow of the same name': [dispatch({ file: '.github/workflows/ci.yml' }), 'its workflow is not'],
    'a workflow whose file name starts alike': [dispatch({ file: `${WORKFLOW_PATH}@refs.yml` }), 'its workflow is not'],
    'another branch': [dispatch({ ref: 'refs/heads/slipway/issue-1' }), 'not from the default branch'],
    'another branch, with inputs that call it the default': [
      dispatch({ ref: 'refs/heads/main', inputs: { default_branch: 'main' } }),
      'not from the default branch',
    ],
    "a tag with the default branch's name": [dispatch({ ref: 'refs/tags/trunk' }), 'not from the default branch'],
    "a person's dispatch": [dispatch({ actor: 'robot' }), 'no App'],
    "a workflow's dispatch": [dispatch({ actor: 'github-actions[bot]' }), 'no App'],
    'an event that is cut short': [{ ...dispatch(), event: '{"repository":' }, 'could not read'],
    'an event with no default branch': [dispatch({ ref: 'refs/heads/undefined', repository: {} }), 'could not read'],
    'a variable that is missing': [changed(dispatch(), { GITHUB_WORKFLOW_REF: undefined }), 'its workflow is not'],
  };
  await Promise.all(
    Object.entries(jobs).map(async ([name, [each, reason]]) => {
      const stdout = expect.stringMatching(new RegExp(`^::error::.*${reason as string}.*$`));
      expect.soft(await start(await install(), each), name).toEqual({ stdout, signal: 'SIGKILL' });
    }),
  );
});

test('only the account that installs the hook can change or replace it', async () => {
  const hook = await install();
  expect([hook, dirname(hook)].map((path) => statSync(path).mode & 0o777)).toEqual([0o644, 0o755]);
  expect(installHookStep().run.slice(0, 2)).toEqual(['sudo', 'sh']);
});

test.each(['macOS', 'Linux'])('on %s the service names the hook, which is installed first', (system) => {
  const url = new URL('https://github.com/acme/shop');
  const steps = runnerSteps({
    system,
    hostname: 'mini',
    account: 'agents',
    url,
    count: 1,
    engines: [],
    actionArchive: '/a/1.tar',
  });
  const indexOf = (title) => steps.findIndex((step) => step.title.startsWith(title));
  expect(steps[indexOf('Write /')].input).toMatch(new RegExp(`${JOB_HOOK.variable}(=|</key><string>)${JOB_HOOK.path}`));
  expect(steps.slice(0, indexOf('Unpack runner'))).toContainEqual(installHookStep());
});
