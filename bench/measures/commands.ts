import { figure, median, times } from '../figures.ts';
import { withRig } from '../rig.ts';
import { addFinishedJobs, CONTRACT, FROM_CONTRACT } from '../seeds.ts';

const SAMPLES = 9;

export function commands({ sized }) {
  return withRig({ files: CONTRACT }, async (rig) => {
    const job = await rig.repo.openIssue(FROM_CONTRACT);
    await job.until('plan');
    await rig.stopApp();
    const { dir } = await rig.repo.clone();
    await addFinishedJobs(rig, rig.repo, sized(100));

    const help = [];
    const status = [];
    for (const _ of times(SAMPLES, Number)) {
      help.push((await rig.cli(['--help'])).ms);
      // So that there is always something to fetch.
      await addFinishedJobs(rig, rig.repo, 1);
      status.push((await rig.cli(['status', String(job.issue)], dir)).ms);
    }
    const note = `median of ${SAMPLES}`;
    return [
      figure('`slipway --help`', median(help), 'ms', { note, detail: help }),
      figure('`slipway status`', median(status), 'ms', { note, detail: status }),
    ];
  });
}
