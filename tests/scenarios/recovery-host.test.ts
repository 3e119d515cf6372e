import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectNothingTwice, openDocsJob, PATIENT, serve, startQuickStack } from '../support/stack/recovery.ts';

const health = async (app) => {
  const response = await fetch(`${await app.url}/health`);
  return { status: response.status, ...(await response.json()) };
};

test('`slipway serve` reports its health, logs no secret, stops gracefully and leaves no litter', async () => {
  const stack = await startQuickStack();
  const { repo, agents, github, root } = stack;
  await stack.stopApp();
  const { privateKey, journalKeys } = stack.appSettings();
  const secrets = [...privateKey.split('\n').slice(1, 3), ...journalKeys];
  github.onExchange(({ reply }) => reply?.token && secrets.push(reply.token, btoa(`x-access-token:${reply.token}`)));

  const first = serve(stack, { LOG_LEVEL: 'debug' });
  await expect.poll(() => health(first), PATIENT).toMatchObject({ status: 200, repositories: 1, caughtUp: 1 });
  github.faults.failBefore = 1;
  await expect.poll(() => health(first), PATIENT).toMatchObject({ status: 503, failing: 1 });
  github.faults.failBefore = 0;

  // Stopped with a dispatch under way, it waits for the reply and journals it.
  const writer = agents.hold('doc-writer');
  const dispatched = new Promise((resolve) =>
    github.onExchange(({ route }) => route.endsWith('/dispatches') && resolve()),
  );
  const job = await openDocsJob(repo);
  await dispatched;
  expect(await first.stop('SIGTERM')).toBe(0);
  expect(job.facts('bound')).toHaveLength(1);
  writer.release();

  const second = serve(stack);
  await job.until('ship');
  expect(await health(second)).toMatchObject({ status: 200, ok: true });
  expect(await second.stop('SIGINT')).toBe(0);
  await expectNothingTwice(job);

  const lines = [...first.log, ...second.log];
  const entries = lines.map((line) => JSON.parse(line));
  for (const msg of ['Order placed', 'Order closed']) {
    expect(entries).toContainEqual(expect.objectContaining({ msg, repository: 'owner/tally', job: 1, order: '1-1' }));
  }
  expect(secrets.length).toBeGreaterThan(3);
  expect(secrets.filter((secret) => lines.some((line) => line.includes(secret)))).toEqual([]);
  await expect.poll(() => readdirSync(join(root, 'cache/slipway-runner/work')), PATIENT).toEqual([]);
});
