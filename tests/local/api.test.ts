import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { eventually, hosted, inbox, jwtFor } from './harness.ts';

test('each kind of credential can do what it can on GitHub, and no more', async () => {
  const { standIn, as, asApp, mint, app, owner, reader, outsider, work } = await hosted();
  expect((await as('nonsense')('GET issues')).status).toBe(401);
  expect((await as(jwtFor(standIn.app, -5))('GET /app')).status).toBe(401);
  expect((await as(`${jwtFor(standIn.app).slice(0, -8)}AAAAAAAA`)('GET /app')).status).toBe(401);
  expect((await asApp('GET issues')).status).toBe(401);
  expect((await app('GET /app')).status).toBe(401);
  expect((await as('')('GET /user', undefined, { authorization: `token ${standIn.tokens.bot}` })).body).toMatchObject({
    login: 'bot',
    type: 'Bot',
  });

  expect((await outsider('POST issues', { title: 'Idea' })).body.author_association).toBe('NONE');
  expect((await reader('POST issues/1/labels', { labels: ['slipway'] })).status).toBe(403);
  expect((await reader('PATCH issues/1', { state: 'closed' })).status).toBe(403);
  expect((await app('GET branches/main/protection')).body.message).toBe('Resource not accessible by integration');
  expect((await owner('GET branches/main/protection')).body.message).toContain('Upgrade to GitHub Pro');

  await standIn.addRepository({ name: 'other', from: work.cwd });
  const narrow = as(await mint({ repositories: ['demo'], permissions: { issues: 'read' } }));
  expect((await narrow('GET issues')).status).toBe(200);
  expect((await narrow('POST issues', { title: 'No' })).status).toBe(403);
  expect((await narrow('GET /repos/owner/other/issues')).status).toBe(404);

  standIn.suspendInstallation();
  expect((await app('GET issues')).status).toBe(403);
  standIn.unsuspendInstallation();
  expect((await app('GET issues')).status).toBe(200);
  standIn.removeInstallation();
  expect((await app('GET issues')).status).toBe(401);
  expect((await asApp('GET /app/installations')).body).toEqual([]);
});

test('lists are filtered, paged and conditional, and a 304 is free', async () => {
  const { app, writer } = await hosted();
  for (const title of ['a', 'b', 'c']) await writer('POST issues', { title, labels: title === 'b' ? [] : ['slipway'] });
  const titles = async (query) => (await app(`GET issues?${query}`)).body.map(({ title }) => title).join('');
  expect(await titles('labels=Slipway')).toBe('ca');
  expect(await titles('direction=asc&per_page=2&page=2')).toBe('c');
  expect(await titles('since=2999-01-01T00:00:00Z')).toBe('');

  const first = await app('GET issues?per_page=2');
  expect(first.headers.get('link')).toMatch(/page=2>; rel="next"/);
  const again = () => app('GET issues?per_page=2', undefined, { 'if-none-match': first.headers.get('etag') });
  const unchanged = await again();
  expect(unchanged.status).toBe(304);
  expect(unchanged.headers.get('x-ratelimit-used')).toBe(first.headers.get('x-ratelimit-used'));
  await writer('POST issues/3/comments', { body: 'News' });
  expect((await again()).status).toBe(200);
});

test("text past GitHub's limits is refused, counted as GitHub counts it", async () => {
  const { app, work } = await hosted();
  expect((await app('POST issues', { title: 'x', body: '😀'.repeat(65_536) })).status).toBe(201);
  expect((await app('PATCH issues/1', { body: 'x'.repeat(65_537) })).status).toBe(422);
  expect((await app('POST issues/1/comments', { body: 'x'.repeat(262_144) })).status).toBe(201);
  expect((await app('POST issues/1/comments', { body: 'é'.repeat(131_073) })).status).toBe(422);

  const head_sha = await work.run('rev-parse', 'HEAD');
  const check = async (fields) => (await app('POST check-runs', { name: 'c', head_sha, ...fields })).status;
  expect(await check({ output: { title: 't', summary: 'x'.repeat(65_535) } })).toBe(201);
  expect(await check({ output: { title: 't', summary: 'é'.repeat(32_768) } })).toBe(422);
  expect(await check({ actions: [{ label: 'x'.repeat(21), description: 'd', identifier: 'i' }] })).toBe(422);
  expect(await check({ status: 'completed' })).toBe(422);
  expect(await check({ head_sha: 'f'.repeat(40) })).toBe(422);
});

test('a completed check run cannot be reopened, and belongs to the App that made it', async () => {
  const { standIn, app, bot, owner, work, download } = await hosted();
  const { deliveries } = await inbox(standIn);
  const fields = { name: 'c', head_sha: await work.run('rev-parse', 'HEAD') };
  const actions = [{ label: 'Retry', description: 'Again', identifier: 'retry' }];
  const { id } = (await app('POST check-runs', { ...fields, conclusion: 'failure', actions })).body;
  expect((await app(`PATCH check-runs/${id}`, { status: 'in_progress' })).body.status).toBe('completed');
  expect((await bot(`PATCH check-runs/${id}`, { conclusion: 'success' })).status).toBe(403);
  expect((await owner('POST check-runs', fields)).status).toBe(403);

  await app('POST check-runs', fields);
  const ci = (await bot('POST check-runs', fields)).body;
  const count = async (query) => (await app(`GET commits/heads%2Fmain/check-runs?${query}`)).body.total_count;
  expect([await count(''), await count('filter=all'), await count(`app_id=${standIn.app.id}`)]).toEqual([2, 3, 1]);

  expect((await app(`GET actions/jobs/${ci.id}/logs`)).status).toBe(404);
  standIn.attachJobLog(ci.id, '1 failed');
  expect(await (await download(`actions/jobs/${ci.id}/logs`)).text()).toBe('1 failed');

  expect(() => standIn.pressButton(id, 'other')).toThrow('no button');
  standIn.pressButton(id, 'retry', 'writer');
  await eventually(() =>
    expect(deliveries.at(-1).payload).toMatchObject({
      requested_action: { identifier: 'retry' },
      sender: { login: 'writer' },
    }),
  );
});

test('webhooks are signed, and go to loopback only', async () => {
  const { standIn, writer } = await hosted();
  expect(() => standIn.deliverTo('https://hooks.invalid/')).toThrow('loopback only');
  const { deliveries, names } = await inbox(standIn);
  await writer('POST issues', { title: 'Idea', labels: ['slipway'] });
  await eventually(() => expect(names()).toEqual(['issues.opened', 'issues.labeled']));
  const [{ raw, headers, payload }] = deliveries;
  expect(headers['x-hub-signature-256']).toBe(
    `sha256=${createHmac('sha256', standIn.app.webhookSecret).update(raw).digest('hex')}`,
  );
  expect(payload.issue.labels).toMatchObject([{ name: 'slipway' }]);
});

test("a manifest replaces the App's credentials, and its code works once", async () => {
  const { standIn, as, asApp } = await hosted();
  const oldJwt = jwtFor(standIn.app);
  const manifest = JSON.stringify({
    url: 'http://localhost',
    redirect_url: 'http://localhost/back',
    default_permissions: { issues: 'read' },
  });
  const form = { method: 'POST', body: new URLSearchParams({ manifest }), redirect: 'manual' };
  const back = new URL(
    (await fetch(`${standIn.serverUrl}/organizations/acme/settings/apps/new?state=s`, form)).headers.get('location'),
  );
  expect(back.searchParams.get('state')).toBe('s');

  const convert = () => as('')(`POST /app-manifests/${back.searchParams.get('code')}/conversions`);
  expect((await convert()).body.pem).toBe(standIn.app.privateKey);
  expect((await convert()).status).toBe(404);
  expect((await as(oldJwt)('GET /app')).status).toBe(401);
  expect((await asApp('GET /app')).body.permissions).toEqual({ issues: 'read', metadata: 'read' });
});
