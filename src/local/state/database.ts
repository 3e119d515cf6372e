import { appendFileSync, readFileSync, truncateSync } from 'node:fs';
import type * as records from './records.ts';
import { Table } from './table.ts';

type Change = [table: string, id: number, row: records.Row | null];

/** Like GitHub's, ids do not fit 32 bits and cannot be mistaken for issue numbers. */
const FIRST_ID = 5_000_000_000;

/**
 * Tables over an append-only log. Changes made without an `await` between them share a line,
 * so a process killed in mid-write keeps all of them or none.
 */
export function openDatabase(file: string) {
  const stored = new Map<string, Map<number, records.Row>>();
  let lastId = FIRST_ID;
  for (const [name, id, row] of replay(file)) {
    const rows = stored.get(name) ?? new Map<number, records.Row>();
    stored.set(name, rows);
    if (row) rows.set(id, row);
    else rows.delete(id);
    lastId = Math.max(lastId, id);
  }

  const pending = new Map<number, Change>();
  const flush = () => {
    appendFileSync(file, `${JSON.stringify([...pending.values()])}\n`);
    pending.clear();
  };
  const table = <T extends records.Row>(name: string) =>
    new Table<T>(
      (stored.get(name)?.values() ?? []) as Iterable<T>,
      () => ++lastId,
      (id, row) => {
        if (pending.size === 0) queueMicrotask(flush);
        pending.set(id, [name, id, row]);
      },
    );

  return {
    registrations: table<records.Registration>('registrations'),
    tokens: table<records.Token>('tokens'),
    repos: table<records.Repo>('repos'),
    labels: table<records.Label>('labels'),
    issues: table<records.Issue>('issues'),
    events: table<records.IssueEvent>('events'),
    comments: table<records.Comment>('comments'),
    reactions: table<records.Reaction>('reactions'),
    reviews: table<records.Review>('reviews'),
    reviewComments: table<records.ReviewComment>('reviewComments'),
    checkRuns: table<records.CheckRun>('checkRuns'),
    statuses: table<records.CommitStatus>('statuses'),
    deployments: table<records.Deployment>('deployments'),
    deploymentStatuses: table<records.DeploymentStatus>('deploymentStatuses'),
    releases: table<records.Release>('releases'),
    runs: table<records.Run>('runs'),
    jobs: table<records.Job>('jobs'),
    artifacts: table<records.Artifact>('artifacts'),
  };
}
export type Database = ReturnType<typeof openDatabase>;

function* replay(file: string) {
  const log = readFileSync(file, { flag: 'a+' });
  let start = 0;
  for (let end = log.indexOf('\n'); end !== -1; start = end + 1, end = log.indexOf('\n', start)) {
    yield* JSON.parse(log.toString('utf8', start, end)) as Change[];
  }
  // What follows the last newline is a write that was cut short.
  if (start < log.length) truncateSync(file, start);
}
