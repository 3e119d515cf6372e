import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RateLimited } from '../../src/github/errors.ts';
import { RateLimiter } from '../../src/github/rate-limiter.ts';
import { at, comment, connect, REPO } from './server.ts';

const COMMENTS = `GET ${REPO}/issues/7/comments`;
const POST = `POST ${REPO}/issues/7/comments`;

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());
const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

test('one token serves all requests and git, and is renewed early', async () => {
  const { client, sent } = await connect({ [COMMENTS]: { body: [] } });
  await Promise.all([client.comments(7), client.comments(7)]);
  expect((await client.remote()).token).toBe('token-1');
  expect(sent(COMMENTS)[0].headers).toMatchObject({
    authorization: 'token token-1',
    'x-github-api-version': '2022-11-28',
  });
  pass(51 * 60);
  expect((await client.remote()).token).toBe('token-2');
});

test('a rejected token is replaced once', async () => {
  const { client, routes, sent } = await connect({
    [POST]: ({ headers }) => (headers.authorization === 'token token-1' ? { status: 401 } : { body: comment(1) }),
  });
  await client.remote();
  pass(60);
  expect(await client.comment(7, 'Hello')).toMatchObject({ id: 1, createdAt: '2030-01-01T00:00:00.000Z' });
  routes[POST] = { status: 401 };
  pass(60);
  await expect(client.comment(7, 'Hello')).rejects.toMatchObject({ status: 401 });
  expect(sent(POST)).toHaveLength(4);
});

test('a token that GitHub does not know yet is waited for, and not replaced', async () => {
  const replies = [{ status: 401 }, { body: comment(1) }];
  const { client, sent } = await connect({ [POST]: () => replies.shift() });
  await client.comment(7, 'Hello');
  expect(sent(POST).map(({ headers }) => headers.authorization)).toEqual(['token token-1', 'token token-1']);
});

test('a failed write is not sent again', async () => {
  const { client, sent } = await connect({ [POST]: { status: 502 } });
  await expect(client.comment(7, 'Hello')).rejects.toMatchObject({ status: 502 });
  expect(sent(POST)).toHaveLength(1);
});

test('polling pages only as far as it must, and an unchanged list is a 304', async () => {
  const route = `GET ${REPO}/issues/comments`;
  const { client, sent } = await connect({
    [route]: { body: Array.from({ length: 350 }, (_, n) => comment(n, 350 - n)) },
  });
  expect(await client.commentsSince(at(201))).toHaveLength(150);
  expect(await client.commentsSince(new Date(Date.parse(at(350)) + 500))).toMatchObject([{ id: 0, issue: 7 }]);
  expect(sent(route).map(({ status }) => status)).toEqual([200, 200, 304]);
});

test('an item that starts a new page is not hidden by the cache', async () => {
  const body = Array.from({ length: 100 }, (_, n) => comment(n));
  const { client } = await connect({ [COMMENTS]: { body } });
  await client.comments(7);
  body.push(comment(100));
  expect(await client.comments(7)).toHaveLength(101);
});

test('a reply of the wrong shape names the request and the field', async () => {
  const { client } = await connect({ [COMMENTS]: { body: [{ ...comment(1), id: 'one' }] } });
  await expect(client.comments(7)).rejects.toThrow(/issues\/\{issue_number\}\/comments[^]*\[0\]\.id/);
});

test.each([
  ['retry-after', 30, { status: 429, headers: { 'retry-after': '30' } }],
  [
    "the reset, by GitHub's clock",
    600,
    {
      status: 403,
      headers: { date: new Date(0 + 1000).toUTCString(), 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '601' },
    },
  ],
  ['a minute, if no time is given', 60, { status: 403, body: { message: 'You have exceeded a secondary rate limit' } }],
])('after a refusal, nothing is sent until %s', async (_, seconds, refusal) => {
  const { client, sent } = await connect({ [POST]: refusal, [COMMENTS]: { body: [] } });
  const limited = { until: Date.now() + seconds * 1000 };
  await expect(client.comment(7, 'Hello')).rejects.toMatchObject(limited);
  pass(seconds - 1);
  await expect(client.comments(7)).rejects.toMatchObject(limited);
  expect(sent(COMMENTS)).toEqual([]);
  pass(1);
  expect(await client.comments(7)).toEqual([]);
});

test('a plain 403 blocks nothing', async () => {
  const { client } = await connect({ [POST]: { status: 403, body: { message: 'Locked' } }, [COMMENTS]: { body: [] } });
  await expect(client.comment(7, 'Hello')).rejects.toMatchObject({ status: 403 });
  expect(await client.comments(7)).toEqual([]);
});

async function burst(limiter, kind) {
  const outcomes = await Promise.allSettled(Array.from({ length: 200 }, () => limiter.run(kind, kind, async () => {})));
  return outcomes.filter(({ status }) => status === 'fulfilled').length;
}

test.each([1, 0.5])(
  'creations stay under both windows and leave room for dispatches, at time scale %d',
  async (scale) => {
    const limiter = new RateLimiter(scale);
    expect([await burst(limiter, 'create'), await burst(limiter, 'dispatch'), await burst(limiter, 'read')]).toEqual([
      64, 14, 200,
    ]);
    await expect(limiter.run('create', 'create', async () => {})).rejects.toEqual(
      new RateLimited(Date.now() + 60_000 * scale),
    );
    let total = 78;
    for (let minute = 1; minute < 60; minute++) {
      pass(60 * scale);
      total += await burst(limiter, 'create');
    }
    expect([total, await burst(limiter, 'dispatch')]).toEqual([420, 75]);
    pass(60 * scale);
    expect(await burst(limiter, 'create')).toBe(3);
  },
);

test('a dispatch overtakes requests that hang', async () => {
  const limiter = new RateLimiter(1);
  for (let n = 0; n < 100; n++) void limiter.run('read', 'read', () => new Promise(() => {}));
  expect(await limiter.run('dispatch', 'dispatch', async () => 'sent')).toBe('sent');
});

test('lists live repositories, and rides out a failing installation', async () => {
  const { github, info, routes } = await connect({
    'GET /app': { body: { id: 5, slug: 'slipway' } },
    'GET /app/installations': { body: [{ id: 1, suspended_at: null }, { id: 2, suspended_at: at(0) }, { id: 3 }] },
    'POST /app/installations/3/access_tokens': { status: 500 },
  });
  const live = {
    id: 9,
    name: 'app',
    owner: { login: 'acme' },
    default_branch: 'trunk',
    html_url: info.url,
    clone_url: info.cloneUrl,
  };
  routes['GET /installation/repositories'] = { body: { repositories: [live, { ...live, id: 10, archived: true }] } };

  expect(await github.identity()).toMatchObject({ id: 5, login: 'slipway[bot]' });
  expect(await github.repositories()).toEqual([info]);
  routes['GET /installation/repositories'] = { status: 502 };
  expect(await github.repositories()).toEqual([info]);
  routes['GET /app/installations'] = { body: [] };
  expect(await github.repositories()).toEqual([]);
});
