import { pullOf } from '../pipeline/ledger/ledger.ts';
import { liveWaits } from '../pipeline/ledger/waits.ts';
import { sprintStatuses, stageOf, waitingFor } from '../pipeline/output/status.ts';
import type { Status } from '../schema/status.ts';
import { sprintOf } from '../schema/task.ts';
import type { ViewContext } from './context.ts';
import { failingWithoutChange, holdCause, holdRemedy } from './sections/holds.ts';
import { plain, plainLines } from './text/escape.ts';

export function statusFile(context: ViewContext): Status {
  const { ledger, progress } = context;
  const waits = liveWaits(ledger);
  return {
    issue: ledger.issue,
    seq: ledger.seq,
    pullRequest: pullOf(ledger)?.id ?? null,
    stage: stageOf(context, progress),
    waitingFor: waitingFor(context, progress),
    holds: waits
      .filter((wait) => wait.kind === 'hold')
      .map((hold) => ({
        rule: hold.rule,
        message: [
          `${holdCause(hold)}.`,
          plainLines(hold.detail ?? '', 2000),
          ...failingWithoutChange(ledger, hold).map((run) => `\`${plain(run)}\` also fails without the change.`),
          holdRemedy(ledger, hold),
        ]
          .filter(Boolean)
          .join('\n'),
        sprint: sprintOf(hold.task),
      })),
    decisions: waits
      .filter((wait) => wait.kind === 'decision')
      .map(({ id, task, question }) => ({ id, sprint: sprintOf(task) ?? null, question: question.text })),
    spentUsd: ledger.spentUsd,
    sprints: sprintStatuses(context, progress),
  };
}
