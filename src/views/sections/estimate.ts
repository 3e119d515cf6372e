import { needsDocWriter } from '../../pipeline/graph/release.ts';
import { documentKey } from '../../pipeline/ledger/document-key.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { landedContracts } from '../../pipeline/ledger/ledger.ts';
import { budgetOf } from '../../pipeline/stopping-rules/spend.ts';
import { buildersOf, judgesOf } from '../../pipeline/tasks/sprint.ts';
import type { Contract } from '../../schema/contract.ts';
import type { RunKind } from '../../schema/run-figures.ts';
import { dotted, type Part } from '../text/markdown.ts';
import { command } from '../text/names.ts';
import { count, dollars, minutes, roundDollars, sum } from '../text/units.ts';
import { longestPaths } from './longest-paths.ts';

/** What one run takes, for a kind of which the repository has had none. */
const ASSUMED: Record<RunKind, { usd: number; minutes: number }> = {
  simple: { usd: 0.4, minutes: 4 },
  complex: { usd: 1.2, minutes: 10 },
  judge: { usd: 0.3, minutes: 3 },
  review: { usd: 0.4, minutes: 3 },
  docs: { usd: 0.5, minutes: 4 },
};

const runsOf = (contract: Contract): RunKind[] => [
  ...buildersOf(contract).map(() => contract.complexity),
  ...judgesOf(contract).map(() => 'judge' as const),
];

/** What is left of the drafted plan: from every sprint passing at once to every sprint needing a second attempt. */
function forecast(job: Job) {
  const { ledger, config } = job;
  const figures = ledger.start?.figures ?? {};
  const total = (runs: RunKind[], field: 'usd' | 'minutes') =>
    sum(runs.map((kind) => (figures[kind] ?? ASSUMED[kind])[field]));
  const landed = new Set(landedContracts(ledger).map(documentKey));
  const contracts = (ledger.planDraft?.plan.sprints ?? []).filter((contract) => !landed.has(documentKey(contract)));
  const sprints = contracts.flatMap(runsOf);
  const last: RunKind[] = needsDocWriter(job, ledger.planDraft?.plan) ? ['review', 'docs', 'judge'] : ['review'];

  const lengthOf = ({ complexity }: Contract) => total([complexity, 'judge'], 'minutes');
  const atOnce = Math.min(config.parallel, config.runner.slots);
  const building = Math.max(...longestPaths(contracts, lengthOf).values(), sum(contracts.map(lengthOf)) / atOnce);
  const range = (once: number, finish: number) => [once + finish, 2 * once + finish] as const;
  return {
    runs: range(sprints.length, last.length),
    usd: range(total(sprints, 'usd'), total(last, 'usd')),
    minutes: range(building, total(last, 'minutes')),
    /** For each kind of run in the plan, how many earlier ones its figures come from. */
    samples: [...new Set([...sprints, ...last])].map((kind) => figures[kind]?.runs ?? 0),
  };
}

function basisOf(samples: number[]): string {
  if (sum(samples) === 0) return 'from assumed figures';
  const measured = `from ${count(sum(samples), 'earlier run')} in this repository`;
  return samples.includes(0) ? `${measured}, and assumed figures for the rest` : measured;
}

const shown = (range: readonly number[], show: (amount: number) => string) =>
  [...new Set(range.map((amount) => show(amount)))].join(' to ');

const wholeDollars = (usd: number) => roundDollars(Math.ceil(usd));

export function estimate(job: Job): string {
  const ranges = forecast(job);
  return dotted(
    `${shown(ranges.runs, String)} runs`,
    shown(ranges.usd, wholeDollars),
    shown(ranges.minutes, (amount) => minutes(amount * 60_000)),
    basisOf(ranges.samples),
  );
}

/** Says so if the estimate passes the next limit on spend: the alarm, or the stop once the alarm is out of the way. */
export function budgetWarning(job: Job): Part {
  const { spentUsd, alarmCleared } = job.ledger;
  const { alarm, stop } = budgetOf(job);
  const [name, limit] = alarmCleared || alarm >= stop ? ['stop', stop] : ['alarm', alarm];
  const [least, most] = forecast(job).usd;
  return (
    spentUsd + most >= limit &&
    `**This plan ${spentUsd + least >= limit ? 'is likely to' : 'may'} pass the ${roundDollars(limit)} ${name},** where the job holds for a person. With the ${dollars(spentUsd)} spent so far, it comes to ${shown([spentUsd + least, spentUsd + most], wholeDollars)}. Ask for a smaller plan, or have an approver comment ${command('budget <dollars>')}.`
  );
}
