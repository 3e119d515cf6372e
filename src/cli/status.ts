import { fetchJournal } from '../host/fetch-journal.ts';
import { oneLine } from '../host/terminal.ts';
import { journalPaths } from '../schema/names.ts';
import { Status } from '../schema/status.ts';

const NO_SUCH_JOB = 3;

const WAITING_FOR: Record<NonNullable<Status['waitingFor']>, string> = {
  resume: 'paused until /slipway resume',
  hold: 'held',
  decision: 'waiting for /slipway answer',
  prd: 'waiting for approval of the PRD',
  plan: 'waiting for approval of the plan',
  ship: 'waiting for approval to ship',
  merge: 'waiting for the merge',
};

export async function status(issue: number, { json }: { json?: boolean }): Promise<void> {
  const journal = await fetchJournal();
  const text = await journal?.read(journalPaths.status(issue));
  if (text === undefined) {
    console.error(`slipway: There is no job for issue #${issue}. Comment \`/slipway start\` on it to start one.`);
    process.exitCode = NO_SUCH_JOB;
    return;
  }

  const written: unknown = JSON.parse(text);
  const parsed = Status.safeParse(written);
  if (!parsed.success)
    throw new Error(`The status of #${issue} is in an unknown format. Upgrade to the App's version.`);
  console.log(json ? JSON.stringify(written) : describe(parsed.data).map(oneLine).join('\n'));
}

function describe({ issue, pullRequest, stage, waitingFor, spentUsd, sprints, holds, decisions }: Status): string[] {
  const headline = [
    `#${issue}`,
    pullRequest && `PR #${pullRequest}`,
    stage,
    waitingFor && WAITING_FOR[waitingFor],
    `$${spentUsd.toFixed(2)}`,
  ];
  const within = (sprint?: number | null) => (sprint ? `, sprint ${sprint}` : '');
  return [
    headline.filter(Boolean).join(' · '),
    ...sprints.map(({ sprint, status, attempts }) => `  sprint ${sprint} · ${status} · attempts: ${attempts}`),
    ...holds.map(({ rule, sprint, message }) => `Hold (${rule}${within(sprint)}): ${message}`),
    ...decisions.map(({ id, sprint, question }) => `Decision ${id}${within(sprint)}: ${question}`),
  ];
}
