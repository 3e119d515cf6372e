import { mkdirSync, mkdtempSync, readlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { actionArchive, installActionStep } from '../../src/host/action-archive.ts';
import { install } from '../../src/host/init/install.ts';
import { WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { packagePath } from '../../src/schema/package.ts';
import { has } from '../support/needs.ts';
import { expectNothingTwice, openDocsJob, startQuickStack } from '../support/stack/recovery.ts';

// At every start, act opens a socket towards a public address, and binds its servers to whichever address that has.
// So this file runs itself again in a network namespace that has only loopback, and starts act only there.
const outerNamespace = process.env.SLIPWAY_OUTER_NAMESPACE;
const namespace = () => readlinkSync('/proc/self/ns/net');

test.runIf(!outerNamespace && process.platform === 'linux' && has('unshare', 'ip'))(
  'act runs the real workflow and bundle, in a namespace of its own',
  async () => {
    const vitest = [process.execPath, packagePath('node_modules/vitest/vitest.mjs'), 'run', '--project', 'conformance'];
    const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...vitest, fileURLToPath(import.meta.url)];
    const env = { PATH: process.env.PATH, NO_COLOR: '1', SLIPWAY_OUTER_NAMESPACE: namespace() };
    const options = { cwd: packagePath(), env, extendEnv: false, reject: false, all: true };
    const { all, exitCode } = await execa('unshare', ['--net', '--map-root-user', ...inside], options);
    expect(exitCode, all).toBe(0);
    expect(all).toMatch(/Tests +1 passed/);
  },
);

test.runIf(outerNamespace)('a job ships with every order run by act', async () => {
  expect(namespace()).not.toBe(outerNamespace);
  expect(Object.keys(networkInterfaces())).toEqual(['lo']);

  const stack = await startQuickStack({ github: { execute: (...job) => runWithAct(checkout, ...job) } });
  const checkout = join(stack.root, 'checkout');
  mkdirSync(checkout);
  await execa('git', ['init', '--quiet', checkout]);
  await install(checkout, { os: 'macos', action: 'copy' });
  const [, program, ...args] = installActionStep(actionArchive({ SLIPWAY_ACTION_DIR: actionDir(checkout) })).run;
  await execa(program, args);

  const job = await openDocsJob(stack.repo);
  await job.driveTo('shipped');
  await expectNothingTwice(job);
  expect(new Set(job.facts('closed').map(({ ending }) => ending))).toEqual(new Set(['complete']));
  for (const log of stack.jobLogs()) expect(log).toContain('Main Carry out the order');
});

const actionDir = (checkout) => join(checkout, '../installed');

/** What GitHub tells a job about itself. The inputs and the token are left for the workflow to pass on. */
const CONTEXT = /^(ACTIONS_|GITHUB_(API_URL|SERVER_URL|REPOSITORY|RUN_)|XDG_CACHE_HOME$)/;

async function runWithAct(checkout, job, { log, cancelled }) {
  const args = [
    ['workflow_dispatch', '--workflows', WORKFLOW_PATH, '--platform', 'self-hosted=-self-hosted'],
    ['--action-offline-mode', '--no-cache-server', '--container-daemon-socket', '-'],
    ['--input', `order=${job.INPUT_ORDER}`, '--input', `hash=${job.INPUT_HASH}`],
    ['--env', `SLIPWAY_ACTION_DIR=${actionDir(checkout)}`],
    ['--secret', `GITHUB_TOKEN=${job['INPUT_GITHUB-TOKEN']}`],
    ...Object.entries<string>(job).map(([name, value]) => (CONTEXT.test(name) ? ['--env', `${name}=${value}`] : [])),
  ];
  const env = { PATH: job.PATH, HOME: mkdtempSync(join(job.RUNNER_TEMP, 'home-')), ACT_DISABLE_VERSION_CHECK: '1' };
  const options = { cwd: checkout, env, extendEnv: false, reject: false, all: true, cancelSignal: cancelled };
  const { all, exitCode } = await execa(packagePath('.tools/bin/act'), args.flat(), options);
  log(all);
  return exitCode ?? 1;
}
