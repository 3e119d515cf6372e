import { join } from 'node:path';
import { stringify } from 'yaml';
import { CONCEPT, sprint } from '../../tests/support/stack/stack.ts';
import { figure, rounded, times } from '../figures.ts';
import { timed, withRig } from '../rig.ts';
import { addFinishedJobs, lengthenJournal, manyFiles } from '../seeds.ts';

const GROWTH = 10;
const USUAL = { files: 1000, sprints: 2, criteria: 50, comments: 100, facts: 1000, 'finished jobs': 100 };

/** One job on usual inputs, then one for each kind of input with ten times as much of it. */
export async function scaling({ sized }) {
  const usual = Object.fromEntries(Object.entries(USUAL).map(([input, count]) => [input, sized(count)]));
  const before = await costsOn(usual);
  const figures = [];
  for (const [input, count] of Object.entries(usual)) {
    const after = await costsOn({ ...usual, [input]: count * GROWTH });
    for (const [what, key, unit] of [
      ['time', 'ms', 'ms'],
      ['memory', 'peakMb', 'MB'],
    ]) {
      const growthOf = (step) => after[step][key] / before[step][key];
      const [worst] = Object.keys(before).toSorted((a, b) => growthOf(b) - growthOf(a));
      figures.push(
        figure(`${rounded(count)} to ${rounded(count * GROWTH)} ${input}: ${what}`, growthOf(worst), 'times', {
          note: `${worst}: ${rounded(before[worst][key])} to ${rounded(after[worst][key])} ${unit}`,
          detail: Object.fromEntries(Object.keys(before).map((step) => [step, [before[step][key], after[step][key]]])),
        }),
      );
    }
  }
  return figures;
}

/** The time and peak memory of every stage and command. */
function costsOn(inputs) {
  const sprints = times(inputs.sprints, (number) => {
    const acceptance = times(number === 1 ? inputs.criteria : 2, (each) => `It greets person ${each}`);
    return sprint(number, { file: `src/part${number}.js`, acceptance }, { complexity: 'complex' });
  });
  const contracts = Object.fromEntries(sprints.map((each) => [`contracts/${each.sprint}.yaml`, stringify(each)]));
  // Agents that answer at once would only measure GitHub's limit on writes, so that minute is cut to a few seconds.
  const timeScale = 0.1;
  const hurried = { github: { timeScale }, app: { timeScale } };
  return withRig(
    { files: { ...manyFiles(inputs.files), ...contracts }, plan: { sprints }, ...hurried },
    async (rig) => {
      const costs = {};
      const stage = async (name, work) => {
        const ms = await timed(work);
        const usages = [await rig.appUsage(), ...rig.takeActionUsage()];
        costs[name] = { ms, peakMb: Math.max(...usages.map(({ peakMb }) => peakMb)) };
      };

      const job = await rig.repo.openIssue({ body: CONCEPT });
      await stage('PRD', () => job.until('prd'));
      await rig.stopApp();
      await addFinishedJobs(rig, rig.repo, inputs['finished jobs']);
      await lengthenJournal(rig, job, inputs.facts);
      for (const number of times(inputs.comments, Number)) await job.comment(`Remark ${number}.`);

      await stage('restart', () => rig.startApp());
      await stage('`/slipway status`', () => job.command('/slipway status'));
      await stage('plan', () => job.driveTo('plan'));
      await stage('build', () => job.driveTo((status) => status.sprints.every((each) => each.status === 'landed')));
      await stage('review, docs and pre-ship', () => job.driveTo('ship'));
      await stage('ship', () => job.driveTo('shipped'));
      await rig.stopApp();

      const { dir } = await rig.repo.clone();
      for (const [name, ...args] of [
        ['status', String(job.issue)],
        ['report', '--html', join(rig.root, 'report.html')],
        ['check', 'contracts'],
        ['init', '--os', 'linux'],
      ]) {
        costs[`\`slipway ${name}\``] = await rig.cli([name, ...args], dir);
      }
      return costs;
    },
  );
}
