import { pullOf } from '../pipeline/ledger.ts';
import { sprintStandings, stageOf, waitingFor } from '../pipeline/standing.ts';
import { sprintOf } from '../pipeline/task.ts';
import { liveWaits } from '../pipeline/waits.ts';
import type { Status } from '../schema/status.ts';
import { plain, plainLines } from './escape.ts';
import { failingWithoutChange, holdCause, holdRemedy } from './holds.ts';
import type { Scene } from './scene.ts';

export function statusOf(scene: Scene): Status {
  const { ledger, outlook } = scene;
  const waits = liveWaits(ledger);
  return {
    issue: ledger.issue,
    seq: ledger.seq,
    pullRequest: pullOf(ledger)?.id ?? null,
    stage: stageOf(scene, outlook),
    waitingFor: waitingFor(scene, outlook),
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
    sprints: sprintStandings(scene, outlook),
  };
}
