import { setTimeout as sleep } from 'node:timers/promises';
import { SWITCHES_OFF } from '../../tests/support/stand-in/faults.ts';
import { figure, rounded, times } from '../figures.ts';
import { timed, withRig } from '../rig.ts';
import { addFinishedJobs, CONTRACT, FROM_CONTRACT } from '../seeds.ts';

const EACH = { open: 10, finished: 100 };
/** Two rounds of polling. */
const IDLE_MS = 32_000;
const POLLING = { webhookSecret: undefined };

export function fleet({ sized }) {
  const repositories = sized(20);
  return withRig({ files: CONTRACT, github: { faults: SWITCHES_OFF } }, async (rig) => {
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
        note: `per repository, mean of ${passes}`,
      }),
      figure(`${name}: restart to caught up`, warm.seconds, 's'),
      figure(`${name}: the same with its cache lost`, cold.seconds, 's'),
      figure(`${name}: the App's peak memory`, Math.max(cold.peakMb, after.peakMb), 'MB'),
    ];
  });
}

/** The App itself opens the jobs. They are more than an hour's limits allow, so it starts afresh for each repository. */
async function populate(rig, repositories) {
  for (const number of times(repositories, Number)) {
    await rig.stopApp();
    const repo = number === 1 ? rig.repo : await rig.addRepository(`busy-${number}`);
    await rig.startApp({ timeScale: 0.25 });
    const jobs = await Promise.all(times(EACH.open, () => repo.openIssue(FROM_CONTRACT)));
    for (const job of jobs) await job.until('plan');
  }
  await rig.rest();
  await rig.stopApp();
  for (const repo of rig.repos) await addFinishedJobs(rig, repo, EACH.finished);
}

async function restart(rig, options) {
  await rig.stopApp(options);
  const seconds = (await timed(() => rig.startApp(POLLING))) / 1000;
  await rig.rest();
  return { seconds, ...(await rig.appUsage()) };
}
