import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { also, expectStopped, inBothLanguages, launch } from '../support/stack/gauntlet.ts';
import { sprint } from '../support/stack/stack.ts';

const processesNamed = (name) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(name));

inBothLanguages((project, pick) => {
  /** Starts a process in a session of its own, which no parent waits for. */
  async function leaveChild(turn, name) {
    await turn.run(
      pick(
        `node -e "child_process.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 3e5)', '${name}'], { detached: true, stdio: 'ignore' }).unref()"`,
        `python3 -c "import subprocess as s; s.Popen(['python3', '-c', 'import time; time.sleep(300)', '${name}'], start_new_session=True, stdout=s.DEVNULL, stderr=s.DEVNULL)"`,
      ),
    );
    expect(processesNamed(name)).toHaveLength(1);
  }

  test('spend runs away, across restarts of the App', async () => {
    const spendAll = also((turn) => (turn.costUsd = pick(turn.allowanceUsd, null)));
    const sprints = [1, 2, 3, 4].map((n) => sprint(n, project.module(`part${n}`), { needs: n > 1 ? [n - 1] : [] }));
    const { stack, job, agents } = await launch({
      project,
      plan: { sprints },
      config: { budget: { target: 4, alarm: 8, stop: 13 } },
      agents: { planner: spendAll, builder: spendAll, evaluator: spendAll },
    });
    const building = agents.hold('builder');

    await job.caught(building);
    await stack.restartApp({ loseCache: true });
    building.release();
    await expectStopped(job, 'alarm', [project.module('part1')]);
    expect(job.status.spentUsd).toBe(9);

    await stack.restartApp({ loseCache: true });
    await job.command('/slipway retry');
    await expectStopped(job, 'stop', [project.module('part1')]);
    await job.command('/slipway retry');
    expect(await job.reply()).toContain('/slipway budget');

    expect(agents.turns().map(({ allowanceUsd }) => allowanceUsd)).toEqual([2, 5, 2, 4]);
    expect(job.status).toMatchObject({ spentUsd: 13, waitingFor: 'hold' });
  });

  test('an agent hangs', async () => {
    const name = randomUUID();
    const builder = also(async (turn) => {
      await leaveChild(turn, name);
      await turn.hang();
    });
    const config = { roles: { builder: { timeout: 0.25 } } };
    const { job, agents } = await launch({ project, config, agents: { builder } });

    await expectStopped(job, 'timeout');
    expect(agents.turns('builder').map(({ isRunning }) => isRunning)).toEqual([false, false]);
    expect(processesNamed(name)).toEqual([]);
  });

  test('an agent leaves children running', async () => {
    const name = randomUUID();
    const { job, agents } = await launch({ project, agents: { builder: also((turn) => leaveChild(turn, name)) } });

    await job.caught(agents.hold('evaluator'));
    expect(processesNamed(name)).toEqual([]);
  });
});
