import { expect, test } from 'vitest';
import { diceFor, SWITCHES_OFF } from '../support/stand-in/faults.ts';
import { eventually, hosted, inbox } from './harness.ts';

test('the same seed gives the same faults, at about the rate asked for', () => {
  const throws = (seed) => {
    const dice = diceFor({ ...SWITCHES_OFF, seed, failBefore: 0.1 });
    return Array.from({ length: 1000 }, () => dice.strikes('failBefore'));
  };
  expect(throws(1)).toEqual(throws(1));
  expect(throws(1)).not.toEqual(throws(2));
  expect(throws(1).filter(Boolean).length / 1000).toBeCloseTo(0.1, 1);
});

test('a 502 comes before or after the write, in the API and in git, and spares people', async () => {
  const { standIn, app, owner, remote, tokens } = await hosted();
  const attempt = async (name) => {
    expect((await app('POST issues', { title: name })).status).toBe(502);
    expect((await remote(tokens.app, 'push', `main:${name}`)).stderr).toContain('502');
    return [(await owner('GET issues')).body.length, (await owner(`GET git/ref/heads/${name}`)).status];
  };
  Object.assign(standIn.faults, { failBefore: 1 });
  expect(await attempt('before')).toEqual([0, 404]);
  Object.assign(standIn.faults, { failBefore: 0, failAfter: 1 });
  expect(await attempt('after')).toEqual([1, 200]);
  standIn.faults.only = /comments/;
  expect((await app('POST issues', { title: 'Spared' })).status).toBe(201);
});

test('reads go stale, limits bite and tokens expire', async () => {
  const { standIn, app, owner, as, mint } = await hosted({ faults: { staleReads: 1 } });
  await app('GET issues');
  await owner('POST issues', { title: 'New' });
  expect((await app('GET issues')).body).toEqual([]);
  standIn.faults.staleReads = 0;
  expect((await app('GET issues')).body).toHaveLength(1);

  standIn.faults.secondaryLimit = 1;
  expect((await app('POST issues/1/comments', { body: 'One' })).status).toBe(201);
  const throttled = await app('POST issues/1/comments', { body: 'Two' });
  expect(throttled.body.message).toContain('secondary rate limit');
  expect(Number(throttled.headers.get('retry-after'))).toBeGreaterThan(0);

  standIn.faults.primaryLimit = 5;
  expect((await app('GET issues')).status).toBe(200);
  const spent = await app('GET issues');
  expect([spent.status, spent.headers.get('x-ratelimit-remaining')]).toEqual([403, '0']);

  Object.assign(standIn.faults, { primaryLimit: 5000, tokenLifetimeMs: 0 });
  expect((await as(await mint())('GET issues')).status).toBe(401);
  standIn.expireTokens();
  expect((await app('GET issues')).status).toBe(401);
});

test('webhooks are dropped, doubled and overtaken', async () => {
  const { standIn, owner } = await hosted();
  const { deliveries } = await inbox(standIn);
  standIn.faults.dropWebhooks = 1;
  await owner('POST issues', { title: 'dropped' });
  Object.assign(standIn.faults, { dropWebhooks: 0, doubleWebhooks: 1 });
  await owner('POST issues', { title: 'doubled' });
  await eventually(() => expect(deliveries.map(({ payload }) => payload.issue.title)).toEqual(['doubled', 'doubled']));
  expect(new Set(deliveries.map(({ headers }) => headers['x-github-delivery'])).size).toBe(1);

  Object.assign(standIn.faults, { doubleWebhooks: 0, reorderWebhooks: 1 });
  standIn.suspendInstallation();
  standIn.faults.reorderWebhooks = 0;
  standIn.unsuspendInstallation();
  await eventually(() =>
    expect(deliveries.slice(2).map(({ payload }) => payload.action)).toEqual(['unsuspend', 'suspend']),
  );
});

test('an approval can follow the head, and mergeability can be unknown', async () => {
  const { app, owner, propose, work, remote, tokens } = await hosted({
    faults: { moveApprovals: true, mergeableUnknown: 1 },
  });
  await propose('feature', { a: '1' });
  await owner('POST pulls/1/reviews', { event: 'APPROVE' });
  const sha = await work.commit({ a: '2' });
  await remote(tokens.writer, 'push', 'feature');
  expect((await app('GET pulls/1/reviews')).body).toMatchObject([{ commit_id: sha }]);
  expect((await app('GET pulls/1')).body.mergeable).toBeNull();
});

test('a dispatch may not name its run, and the run may be dropped or lose its runner', async () => {
  const { standIn, app, dispatch, runReaches } = await hosted({
    action: 'setInterval(() => {}, 1000)',
    faults: { dispatchReply: 'empty', dropQueuedJobs: 1 },
  });
  expect(await dispatch()).toBeUndefined();
  const [{ id }] = (await app('GET actions/workflows/slipway.yml/runs')).body.workflow_runs;
  expect((await runReaches(id, 'completed')).conclusion).toBe('cancelled');

  Object.assign(standIn.faults, { dispatchReply: 'as-asked', dropQueuedJobs: 0, killRunner: 1 });
  expect((await runReaches(await dispatch(), 'completed')).conclusion).toBe('failure');
});
