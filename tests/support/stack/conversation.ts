import { expect } from 'vitest';

// What conversations with a job keep asking.

/** The shortest way to the ship gate: two orders, and no plan. */
export const DOCS_JOB = { body: '/slipway docs', labels: [] };

/** Waits until the required check on the head has this conclusion (`null` while it runs), and resolves to it. */
export const required = (job, conclusion, title = '') =>
  job.until(async () => {
    const check = (await job.checks()).find(({ name }) => name === 'Slipway');
    return check?.conclusion === conclusion && check.output.title.includes(title) && check;
  });

/** The gates that have opened, in order. */
export const gatesOf = (job) => job.facts('waiting').flatMap(({ wait }) => (wait.kind === 'gate' ? [wait.gate] : []));

/** Waits until that gate is open for the nth time. */
export const reopened = (job, gate, times = 2) =>
  job.until(({ waitingFor }) => waitingFor === gate && gatesOf(job).filter((each) => each === gate).length === times);

export const gateComments = async (job) =>
  (await job.comments()).map(({ body }) => body).filter((body) => body.includes('<!-- slipway:gate'));

/** Resolves to Slipway's next comment, also where no job has started. */
export async function nextComment(job) {
  const isNew = ({ id, user }) => user.type === 'Bot' && id > (job.lastRead ?? 0);
  await expect.poll(async () => (await job.comments()).some(isNew), { timeout: 60_000, interval: 100 }).toBe(true);
  const { id, body } = (await job.comments()).find(isNew);
  job.lastRead = id;
  job.inbox.ignore();
  return body;
}

/** Gives a command, and resolves to the answer. */
export async function ask(job, text, options) {
  await job.command(text, options);
  return job.reply();
}
