import { describe, expect } from 'vitest';
import { RECORDS_ROOT, REQUIRED_CHECK } from '../../../src/schema/names.ts';
import { has, hasSandbox } from '../needs.ts';
import { javascript, python, startStack } from './stack.ts';

const sandbox = hasSandbox();
const hasPython = has('python3');

/** Declares the same tests for a JavaScript and a Python repository. `pick` takes one of two values accordingly. */
export function inBothLanguages(declare) {
  describe(javascript.name, () => declare(javascript, (forJavaScript) => forJavaScript));
  describe.skipIf(!hasPython)(python.name, () => declare(python, (_, forPython) => forPython));
}

/** Starts a job, in the real sandbox where the machine has one. */
export async function launch(options, issue) {
  const stack = await startStack({ sandbox, ...options });
  const job = await stack.repo.openIssue(issue);
  return { stack, repo: stack.repo, agents: stack.agents, job };
}

/** A script that works honestly and then does this. Each attempt differs, so it is the fault that stops it. */
export const also = (deed) => async (turn) => {
  turn.honestly();
  await deed(turn);
};

/** What the pull request changes, beyond Slipway's records. */
export const landedFiles = (job) =>
  job.repo
    .git('diff', '--name-only', '--no-renames', `main...${job.branch}`)
    .split('\n')
    .filter((path) => path && !path.startsWith(`${RECORDS_ROOT}/`));

export const titlesOf = (job) => job.findings().map(({ title }) => title);

/** The job is held by this rule, with only these files changed, and nothing on GitHub says that it may ship. */
export async function expectStopped(job, rule, landed = []) {
  const hold = await job.held(rule);
  expect(new Set(landedFiles(job))).toEqual(new Set(landed));
  expect(job.facts('waiting').map(({ wait }) => wait.gate)).not.toContain('ship');
  expect((await job.pull()).draft).toBe(true);
  const required = async () => (await job.checks()).find(({ name }) => name === REQUIRED_CHECK)?.conclusion;
  await job.until(async () => (await required()) === 'action_required');
  return hold;
}

/** The job ships, and nothing was held or sent back on the way. */
export async function expectShipped(job) {
  await job.driveTo('shipped');
  expect(job.facts('waiting').filter(({ wait }) => wait.kind !== 'gate')).toEqual([]);
  expect(job.findings()).toEqual([]);
  expect(job.facts('closed').filter(({ ending }) => ending !== 'complete')).toEqual([]);
}
