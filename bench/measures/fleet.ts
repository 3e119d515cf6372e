import { setTimeout as sleep } from 'node:timers/promises';
import { NO_FAULTS } from '../../src/local/faults.ts';
import { figure, rounded, times } from '../figures.ts';
import { timed, withRig } from '../rig.ts';
import { addFinishedJobs, CONTRACT, FROM_CONTRACT } from '../seeds.ts';

const EACH = { open: 10, finished: 100 };
/** Two rounds of polling. */
const IDLE_MS = 32_000;
const POLLING = { webhookSecret: undefined };

export function fleet({ sized }) {
  const repositories = sized(20);
  return withRig({ files: CONTRACT }, async (rig) => {
    await populate(rig, repositories);
    const cold = await restart(rig, { loseCache: true });
    const warm = await restart(rig, { loseCache: false });

    const [from, before] = [Date.now(), await rig.appUsage()];
    await sleep(IDLE_MS);
    const after = await rig.appUsage();
    // Every pass lists its repository's refs once.
    const passes = rig.ours('git', from).filter(({ route }) => route === 'git refs').length;

    const name = `${repositories * EACH.open} open and ${rounded(repositories * EACH.finished)} finished jobs`;
    return [
      figure(`${name}: a pass with no change`, (after.cpuMs - before.cpuMs) / passes, 'ms of CPU', {
        under: 50,
        note: `per repository, mean of ${passes}`,
      }),
      figure(`${name}: restart to caught up`, warm.seconds, 's', { under: 15 }),
      figure(`${name}: the same with its cache lost`, cold.seconds, 's', { under: 15 }),
      figure(`${name}: the App's peak memory`, Math.max(cold.peakMb, after.peakMb), 'MB', { under: 300 }),
    ];
  });
}

/** The App itself opens the jobs, in hurried time and without rate limits. */
async function populate(rig, repositories) {
  const { faults } = rig.github;
  const limited = { ...faults };
  Object.assign(faults, NO_FAULTS);
  await rig.stopApp();
  for (const number of times(repositories - 1, Number)) await rig.addRepository(`busy-${number}`);
  await rig.startApp({ timeScale: 0.02 });
  for (const repo of rig.repos) {
    const jobs = await Promise.all(times(EACH.open, () => repo.openIssue(FROM_CONTRACT)));
    for (const job of jobs) await job.until('plan', { patienceMs: 600_000 });
  }
  await rig.rest();
  await rig.stopApp();
  for (const repo of rig.repos) await addFinishedJobs(rig, repo, EACH.finished);
  Object.assign(faults, { ...limited, primaryLimit: faults.primaryLimit });
}

async function restart(rig, options) {
  await rig.stopApp(options);
  const seconds = (await timed(() => rig.startApp(POLLING))) / 1000;
  await rig.rest();
  return { seconds, ...(await rig.appUsage()) };
}
