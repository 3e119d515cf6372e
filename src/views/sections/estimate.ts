import { needsDocWriter } from '../../pipeline/graph/release.ts';
import { documentKey } from '../../pipeline/ledger/document-key.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { landedContracts } from '../../pipeline/ledger/ledger.ts';
import { budgetOf } from '../../pipeline/stopping-rules/spend.ts';
import { buildersOf, judgesOf } from '../../pipeline/tasks/sprint.ts';
import type { Contract } from '../../schema/contract.ts';
import { dotted, spaced } from '../text/markdown.ts';
import { minutes, roundDollars, sum } from '../text/units.ts';
import { longestPaths } from './longest-paths.ts';

/** Assumed, not measured: what one run takes. */
const BUILD = { simple: { usd: 0.4, minutes: 4 }, complex: { usd: 1.2, minutes: 10 } };
const JUDGE = { usd: 0.3, minutes: 3 };
/** Review, and after it the docs and their design review. */
const REVIEW = { runs: 1, usd: 0.4, minutes: 3 };
const REVIEW_AND_DOCS = { runs: 3, usd: 1.2, minutes: 10 };

function effortOf(contract: Contract) {
  const [builders, judges] = [buildersOf(contract).length, judgesOf(contract).length];
  const build = BUILD[contract.complexity];
  return {
    runs: builders + judges,
    usd: builders * build.usd + judges * JUDGE.usd,
    minutes: build.minutes + JUDGE.minutes,
  };
}

/** What is left of the drafted plan: from every sprint passing at once to every sprint needing a second attempt. */
export function estimate(job: Job): string {
  const { ledger, config } = job;
  const landed = new Set(landedContracts(ledger).map(documentKey));
  const contracts = (ledger.planDraft?.plan.sprints ?? []).filter((contract) => !landed.has(documentKey(contract)));
  const total = (field: keyof typeof REVIEW) => sum(contracts.map((contract) => effortOf(contract)[field]));
  const last = needsDocWriter(job, ledger.planDraft?.plan) ? REVIEW_AND_DOCS : REVIEW;
  const ends = longestPaths(contracts, (contract) => effortOf(contract).minutes);
  const building = Math.max(...ends.values(), total('minutes') / Math.min(config.parallel, config.runner.slots));
  const range = (once: number, finish: number, show: (amount: number) => string) =>
    [...new Set([show(once + finish), show(2 * once + finish)])].join(' to ');

  const { alarm } = budgetOf(job);
  const mayRing = !ledger.alarmCleared && ledger.spentUsd + 2 * total('usd') + last.usd >= alarm;
  return spaced(
    dotted(
      `${range(total('runs'), last.runs, String)} runs`,
      range(total('usd'), last.usd, (usd) => roundDollars(Math.ceil(usd))),
      range(building, last.minutes, (amount) => minutes(amount * 60_000)),
    ),
    mayRing && `(this may reach the ${roundDollars(alarm)} alarm)`,
  );
}
