import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { holdsFor } from '../../src/pipeline/ledger/waits.ts';
import { fakeKey } from '../guards/diff.ts';
import { resultFile, testApp } from './harness.ts';

const PRD = '# A list\n\n## Behaviours\n\n1. Items can be added.\n\n## Non-goals\n\n- No syncing.\n';
const TIMED_OUT =
  'Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.';

/** Refuses every commit that holds those words, until the function that is returned is called. */
function forbid({ git }, words) {
  const hook = join(git.remote.url, 'hooks/update');
  mkdirSync(join(git.remote.url, 'hooks'), { recursive: true });
  const script = `#!/bin/sh\n! git grep -q '${words}' "$3" || { echo 'Push cannot contain secrets'; exit 1; }\n`;
  writeFileSync(hook, script, { mode: 0o755 });
  return () => rmSync(hook);
}

async function withFinishedPrd() {
  const app = await testApp();
  app.github.openIssue('/slipway prd A list for the terminal');
  await app.settle();
  app.github.finishRun(resultFile({ order: '1-1', answer: { title: 'A list', prd: PRD } }));
  return app;
}

async function expectKeptUntilRetry(app, words, mend) {
  const held = await app.ledger();
  expect(holdsFor(held, 'push-refused')).toMatchObject([{ detail: expect.stringContaining(words) }]);
  expect([...held.open.keys()]).toEqual(['1-1']);
  mend();
  app.github.comment('owner', '/slipway retry');
  await app.settle();
  expect((await app.ledger()).orders.get('1-1').closed).toMatchObject({ ending: 'complete', costUsd: 0.25 });
}

test("secrets in an issue's title and text stay out of the journal", async () => {
  const app = await testApp();
  const key = fakeKey('ghp_', 36);
  forbid(app, key);
  app.github.openIssue(`/slipway prd A list that signs in with ${key}`).title = `Use ${key}`;
  await app.settle();
  expect((await app.ledger()).start).toMatchObject({
    title: 'Use [redacted]',
    text: 'A list that signs in with [redacted]',
  });
});

test('an answer that the journal may not hold is kept, and read again on `retry`', async () => {
  const app = await withFinishedPrd();
  const allow = forbid(app, 'No syncing');
  await app.settle();
  await app.settle();
  await expectKeptUntilRetry(app, 'cannot contain secrets', allow);
});

test.each(['before', 'after'])(
  'a job that is cancelled %s the refusal has its work again on `resume`',
  async (when) => {
    const app = await withFinishedPrd();
    const { github, settle } = app;
    const allow = forbid(app, 'No syncing');
    if (when === 'after') for (const step of [settle, settle]) await step();
    github.comment('owner', '/slipway cancel');
    for (const step of [settle, settle, settle]) await step();
    github.comment('owner', '/slipway resume');
    await settle();
    await expectKeptUntilRetry(app, 'cannot contain secrets', allow);
  },
);

test("a cancelled job's refused work is charged at its true cost before its artifact expires", async () => {
  const app = await withFinishedPrd();
  const { github, settle } = app;
  forbid(app, 'No syncing');
  for (const step of [settle, settle]) await step();
  github.comment('owner', '/slipway cancel');
  for (const seconds of [1, 13 * 24 * 3600, 1]) await settle(seconds);
  expect((await app.ledger()).orders.get('1-1')!.closed).toMatchObject({ ending: 'lost', costUsd: 0.25 });
});

test('a job that cannot be journalled says so once, stops no other, and starts when it can', async () => {
  const app = await testApp();
  const { github, settle, restart, passNow } = app;
  const allow = forbid(app, 'hunter2');
  github.openIssue('/slipway prd A list behind the password hunter2');
  github.comment('owner', '/slipway help').issue_url = '/issues/3';
  github.issues.push({ ...github.issues[0], number: 3, body: 'A question' });
  await settle();
  expect((await passNow().journal.read(3)).facts).not.toEqual([]);

  for (const step of [settle, settle, settle, restart, settle, settle]) await step();
  expect(github.said().filter((body) => body.includes('cannot contain secrets'))).toHaveLength(1);
  allow();
  await settle();
  expect([...(await app.ledger()).open.keys()]).toEqual(['1-1']);
});

test.each([
  ['HTTP 400', `echo 'error: RPC failed; HTTP 400' >&2`],
  ['due to timeout', `printf '!\\ta:refs/slipway/journal\\t[remote rejected] (%s)\\n' '${TIMED_OUT}'`],
])('a push that always fails with "%s" ends in a hold, and loses nothing', async (words, fail) => {
  const app = await withFinishedPrd();
  const findPrd = `for a; do case $a in *:refs/slipway/journal) c=\${a%%:*};; esac; done; PATH='${process.env.PATH}' git grep -q 'No syncing' $c`;
  const mend = app.git.intercept('push', `${findPrd} && { ${fail}; exit 1; }`);
  for (let passes = 0; passes < 2; passes += 1) await expect(app.settle()).rejects.toThrow(words);
  for (let passes = 0; passes < 6; passes += 1) await app.settle();
  await expectKeptUntilRetry(app, words, mend);
});

test('an outage of any length holds no job', async () => {
  const app = await withFinishedPrd();
  const mend = app.git.intercept('push', `echo 'error: RPC failed; HTTP 502' >&2; exit 1`);
  for (let passes = 0; passes < 9; passes += 1) await expect(app.settle()).rejects.toThrow('502');
  mend();
  await app.settle();
  const ledger = await app.ledger();
  expect([holdsFor(ledger, 'push-refused'), ledger.orders.get('1-1')!.closed?.ending]).toEqual([[], 'complete']);
});
