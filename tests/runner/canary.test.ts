import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Launcher } from '../../src/runner/processes/launcher.ts';
import { proveProcessesHidden } from '../../src/runner/sandbox/canary.ts';
import { Sandbox } from '../../src/runner/sandbox/sandbox.ts';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { hasSandbox } from '../support/needs.ts';
import { startAction } from './action-process.ts';
import { answering, check, SANDBOXED, World } from './world.ts';

const EXPOSED = "A sandboxed command could read another process's arguments or environment";

test('with no sandbox, the canary is read', async () => {
  const { home } = new World();
  const env = { PATH: `${home}/bin:/usr/bin:/bin`, HOME: home };
  const sandbox = await Sandbox.open({ ...SANDBOXED, enabled: false }, env, new Cache(env));
  const launcher = new Launcher({ workspace: home, home, tmp: home, readable: [] }, sandbox);
  await expect(proveProcessesHidden(launcher)).rejects.toThrow(EXPOSED);
});

describe.runIf(process.platform === 'linux' && hasSandbox())('a runner', () => {
  /** Runs bubblewrap after a script, which may change its arguments. */
  const beforeBubblewrap = (world, script) =>
    world.install('bwrap', `${script}\nexec ${execFileSync('which', ['bwrap']).toString().trim()} "$@"`);
  const SHARE_PROCESSES = `for word; do shift; case $word in
    --unshare-pid) ;;
    --proc) set -- "$@" --ro-bind /proc ;;
    *) set -- "$@" "$word" ;;
  esac; done`;
  const run = async (world, order) => (await startAction(world, { sandbox: SANDBOXED, ...order })).result;

  test('whose sandbox shows other processes refuses work at no cost, until that is put right', async () => {
    const world = new World();
    const order = { checks: [check('true')], agent: world.agent('builder', answering()) };
    beforeBubblewrap(world, SHARE_PROCESSES);
    const refusal = { ending: 'unequipped', costUsd: 0, checks: [], detail: expect.stringContaining(EXPOSED) };
    expect(await run(world, order)).toMatchObject(refusal);
    expect(await run(world, order)).toMatchObject(refusal);
    beforeBubblewrap(world, '');
    expect(await run(world, order)).toMatchObject({ ending: 'complete', costUsd: 0.25 });
  });

  test('takes no command that failed to look for proof', async () => {
    const world = new World();
    beforeBubblewrap(world, 'case "$*" in */environ*) echo "Killed"; exit 137 ;; esac');
    const detail = expect.stringContaining('could not be tested');
    expect(await run(world, { checks: [check('true')] })).toMatchObject({ ending: 'unequipped', checks: [], detail });
  });

  test('proves it once for many orders, and afresh for the doctor', async () => {
    const world = new World();
    const tally = join(world.root, 'tally');
    const proofs = () => (existsSync(tally) ? readFileSync(tally).length : 0);
    beforeBubblewrap(world, `case "$*" in */environ*) echo >>${tally} ;; esac`);
    await run(world, { checks: [check('true')] });
    await run(world, { checks: [check('true')] });
    expect(proofs()).toBe(1);

    const diagnosis = async () =>
      (await run(world, { doctor: { engines: [] } })).diagnoses.find(({ name }) => name === 'Other processes');
    expect(await diagnosis()).toMatchObject({ status: 'ok' });
    beforeBubblewrap(world, SHARE_PROCESSES);
    expect(await diagnosis()).toMatchObject({ status: 'fail', fix: expect.stringContaining(EXPOSED) });
    expect(await run(world, { checks: [check('true')] })).toMatchObject({ ending: 'unequipped' });
  });
});
