import { dirname } from 'node:path/posix';
import type { Repository } from '../git/repository.ts';
import { journalPaths } from '../schema/names.ts';
import { Status } from '../schema/status.ts';
import { FORMAT, parseLine } from './line.ts';

export const JOBS = dirname(dirname(journalPaths.facts(0)));
export const OPEN = dirname(journalPaths.open(0));

/** The issues that have an entry in one of the journal's folders. */
export async function issuesIn(repository: Repository, commit: string, folder: string): Promise<number[]> {
  const names = [...(await repository.folder(commit, folder)).keys()];
  return names
    .filter((name) => /^[1-9]\d{0,14}$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);
}

/** A job's facts as whole lines. Empty if it has none. */
export async function readLines(repository: Repository, commit: string, issue: number): Promise<string> {
  const text = (await repository.read(commit, journalPaths.facts(issue)))?.toString() ?? '';
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

/** Whether these lines tell of a job that has started and not ended. Nothing is verified. */
export function isUnderWay(lines: string): boolean {
  const typeOf = (line = '') => parseLine(line)?.fact.type;
  const last = lines.split('\n').findLast((line) => ['started', 'revived', 'ended'].includes(String(typeOf(line))));
  return last !== undefined && typeOf(last) !== 'ended';
}

/** A job's `status.json`, unverified. Undefined if there is no such job. */
export async function readStatus(repository: Repository, commit: string, issue: number): Promise<Status | undefined> {
  const bytes = await repository.read(commit, journalPaths.status(issue));
  try {
    return bytes && Status.loose().parse(JSON.parse(bytes.toString()));
  } catch (cause) {
    throw new Error(`The journal's ${journalPaths.status(issue)} is damaged, or from a newer Slipway.`, { cause });
  }
}

/** The facts of every job, or of one, for readers that have no key. Nothing is verified. */
export async function readJobs(repository: Repository, commit: string, only?: number) {
  const open = new Set(await issuesIn(repository, commit, OPEN));
  const issues = (await issuesIn(repository, commit, JOBS)).filter((issue) => only === undefined || issue === only);
  const jobs: { issue: number; open: boolean; facts: unknown[] }[] = [];
  for (const issue of issues) {
    const lines = (await readLines(repository, commit, issue)).split('\n').slice(0, -1).map(parseLine);
    const facts = lines.flatMap((line) => (line?.format === FORMAT ? [line.fact] : []));
    jobs.push({ issue, open: open.has(issue), facts });
  }
  return jobs;
}
