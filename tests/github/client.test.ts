import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { isAttachment } from '../../src/github/images.ts';
import { at, connect, person, REPO, serve } from './server.ts';

test('dispatches on the default branch, and reads both replies', async () => {
  const route = `POST ${REPO}/actions/workflows/slipway.yml/dispatches`;
  const { client, routes, sent } = await connect({ [route]: { body: { workflow_run_id: 42 } } });
  const inputs = { order: '7-1', hash: 'abc' };
  expect(await client.dispatch(inputs)).toBe(42);
  expect(sent(route)[0].body).toEqual({ ref: 'trunk', inputs, return_run_details: true });
  routes[route] = { status: 204 };
  expect(await client.dispatch(inputs)).toBeUndefined();
});

test('what is not there is an answer, not an error', async () => {
  const { client } = await connect();
  const answers = [client.run(1), client.issue(1), client.jobLog(1), client.previewUrl('a'), client.cancelRun(1)];
  expect(await Promise.all(answers)).toEqual(Array(5).fill(undefined));
  expect([await client.runs(at(0)), await client.permission('x[bot]')]).toEqual([[], 'none']);
  expect(await client.artifact(1, 'a')).toEqual({ ok: false, reason: 'missing' });
});

test("finds a branch's pull request, never a fork's", async () => {
  const side = (id) => ({ ref: 'slipway/issue-7', sha: 'a', repo: { id } });
  const pull = {
    node_id: 'N',
    state: 'open',
    title: 'T',
    user: person,
    base: side(9),
    html_url: 'u',
    updated_at: at(0),
    merge_commit_sha: 'trial',
  };
  const { client } = await connect({
    [`GET ${REPO}/pulls`]: {
      body: [
        { ...pull, number: 9, head: side(666) },
        { ...pull, number: 8, head: side(9) },
      ],
    },
  });
  expect(await client.findPull('slipway/issue-7')).toMatchObject({
    number: 8,
    merged: false,
    mergeCommit: undefined,
    mergedBy: undefined,
  });
});

test.each(['Merge commits are not allowed on this repository.', 'This branch must not contain merge commits.'])(
  'merges the given head by another method when told "%s"',
  async (message) => {
    const route = `PUT ${REPO}/pulls/8/merge`;
    const { client, sent } = await connect({
      // A rule on the branch does not show in the repository's settings.
      [`GET ${REPO}`]: { body: { allow_merge_commit: true } },
      [route]: ({ body }) =>
        body.merge_method === 'merge' ? { status: 405, body: { message } } : { body: { sha: 'b' } },
    });
    expect(await client.merge(8, 'a')).toBe('b');
    expect(sent(route).at(-1).body).toEqual({ sha: 'a', merge_method: 'squash' });
  },
);

test.each([
  ['Base branch was modified. Review and try the merge again.', ['merge']],
  ['That method is not allowed on this repository.', ['merge', 'squash', 'rebase']],
])('a merge that is refused with "%s" fails after trying %j', async (message, methods) => {
  const route = `PUT ${REPO}/pulls/8/merge`;
  const { client, sent } = await connect({ [route]: { status: 405, body: { message } } });
  await expect(client.merge(8, 'a')).rejects.toMatchObject({ status: 405, message });
  expect(sent(route).map(({ body }) => body.merge_method)).toEqual(methods);
});

test('finds who labelled an issue among nameless labels and deleted accounts', async () => {
  const labeled = (name, actor) => ({ event: 'labeled', label: { name }, actor });
  const body = [labeled('Slipway', person), labeled(null, null), { event: 'unheard_of' }].map((event, id) => ({
    ...event,
    id,
    created_at: at(id),
  }));
  const { client } = await connect({ [`GET ${REPO}/issues/7/events`]: { body } });
  expect(await client.labelling(7, 'slipway')).toEqual({
    id: 0,
    by: { login: 'owner', isBot: false },
    at: new Date(at(0)).toISOString(),
  });
});

test('a long history of releases costs one request', async () => {
  const release = { tag_name: 'v1', target_commitish: 'a', draft: false, html_url: 'u' };
  const body = Array.from({ length: 350 }, (_, id) => ({ ...release, id }));
  const { client, sent } = await connect({ [`GET ${REPO}/releases`]: { body } });
  expect(await client.releases()).toHaveLength(100);
  expect(sent(`GET ${REPO}/releases`)).toHaveLength(1);
});

test('gathers unresolved threads across pages, with their replies', async () => {
  const thread = (root, isResolved) => ({ isResolved, comments: { nodes: [{ fullDatabaseId: String(root) }] } });
  const line = (id, in_reply_to_id?) => ({
    id,
    in_reply_to_id,
    body: 'Why?',
    path: 'a',
    line: null,
    original_line: 3,
    user: person,
    created_at: at(id),
  });
  const { client } = await connect({
    [`GET ${REPO}/pulls/8/comments`]: { body: [line(1), line(2), line(3, 2)] },
    'POST /graphql': ({ body: { variables } }) => {
      const pageInfo = { hasNextPage: !variables.cursor, endCursor: 'c' };
      const nodes = [variables.cursor ? thread(2, false) : thread(1, true)];
      return { body: { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } } };
    },
  });
  expect(await client.unresolvedThreads(8)).toMatchObject([{ comments: [{ id: 2, line: 3 }, { id: 3 }] }]);
});

test('a GraphQL error is thrown, though it comes with a 200', async () => {
  const { client } = await connect({ 'POST /graphql': { body: { errors: [{ message: 'No such node' }] } } });
  await expect(client.setDraft('N', false)).rejects.toThrow('No such node');
});

test.each([
  ['FORBIDDEN', 403],
  ['NOT_FOUND', 404],
  ['UNPROCESSABLE', 422],
  ['SERVICE_UNAVAILABLE', 503],
])('a GraphQL error of type %s has the status that REST would give', async (type, status) => {
  const { client } = await connect({ 'POST /graphql': { body: { errors: [{ type, message: 'No' }] } } });
  await expect(client.setDraft('N', false)).rejects.toMatchObject({ status });
});

test("a check run is cut to GitHub's limits, between characters", async () => {
  const route = `POST ${REPO}/check-runs`;
  const { client, sent } = await connect({ [route]: { status: 201, body: { id: 3, html_url: 'u' } } });
  const annotations = Array(60).fill({ path: 'a', line: 0, level: 'failure', title: 'T', message: '' });
  expect(await client.createCheck('a', { name: 'N', title: 'T', summary: '😀'.repeat(20_000), annotations })).toEqual({
    id: 3,
    url: 'u',
  });
  expect(sent(route)[0].body).toMatchObject({
    status: 'in_progress',
    output: { summary: '😀'.repeat(16_383), annotations: { length: 50 } },
  });
});

test('annotations go without emoji, over which GitHub refuses the whole check run', async () => {
  const route = `POST ${REPO}/check-runs`;
  const { client, sent } = await connect({ [route]: { status: 201, body: { id: 3, html_url: 'u' } } });
  const annotation = { path: 'a', line: 1, level: 'failure', title: 'No 🚀', message: 'Expected 🚀, got é✓' };
  const annotations = [annotation, { ...annotation, path: '🚀.md' }];
  await client.createCheck('a', { name: 'N', title: 'T', summary: 'S', annotations });
  expect(sent(route)[0].body.output.annotations).toMatchObject([
    { title: 'No \uFFFD', message: 'Expected \uFFFD, got é✓' },
  ]);
});

test('a job log is its end, without colours or times', async () => {
  const log = `${'2030-01-01T00:00:00.0000000Z noise\n'.repeat(9000)}2030-01-01T00:00:01.0000000Z \x1b[31mFAIL\x1b[0m`;
  const { client } = await connect({ [`GET ${REPO}/actions/jobs/1/logs`]: { body: strToU8(log) } });
  const tail = await client.jobLog(1);
  expect([tail.slice(-10), tail.length < 25_000]).toEqual(['noise\nFAIL', true]);
});

async function fetchArtifact(zip, listed = {}) {
  const storage = await serve({ 'GET /blob': { body: zip } });
  const artifact = { id: 4, name: 'a', size_in_bytes: zip.length, expired: false, created_at: at(0), ...listed };
  const { client } = await connect({
    [`GET ${REPO}/actions/runs/1/artifacts`]: { body: { artifacts: [artifact] } },
    [`GET ${REPO}/actions/artifacts/4/zip`]: { status: 302, headers: { location: `${storage.origin}/blob` } },
  });
  return { outcome: await client.artifact(1, 'a'), downloads: storage.requests };
}

const zip = () => Buffer.from(zipSync({ 'result.json': strToU8('{}'.repeat(500)), 'evidence/../log': strToU8('log') }));

function claiming(size) {
  const bytes = zip();
  bytes.writeUInt32LE(size, bytes.indexOf('PK\x01\x02') + 24);
  return bytes;
}

test('an artifact gives its result and no evidence, and storage never sees the token', async () => {
  const { outcome, downloads } = await fetchArtifact(zip());
  expect(outcome).toEqual({ ok: true, id: 4, files: new Map([['result.json', Buffer.from('{}'.repeat(500))]]) });
  expect(downloads[0].headers.authorization).toBeUndefined();
});

test.each([
  ['expired', 'GitHub says so', zip(), { expired: true }, 0],
  ['oversized', 'its listed size is', zip(), { size_in_bytes: 2 ** 30 }, 0],
  ['oversized', 'it would unpack too large', claiming(2 ** 30), {}, 1],
  ['corrupt', 'it understates its size', claiming(10), {}, 1],
  ['corrupt', 'it is no zip', Buffer.from('nonsense'), {}, 1],
  ['corrupt', 'its digest differs', zip(), { digest: 'sha256:00' }, 1],
])('an artifact is %s when %s', async (reason, _, bytes, listed, count) => {
  expect(await fetchArtifact(bytes, listed)).toMatchObject({
    outcome: { ok: false, reason },
    downloads: { length: count },
  });
});

test('fetches attached images within the size, and nothing else', async () => {
  const png = { body: strToU8('image'), headers: { 'content-type': 'image/png' } };
  const { client, origin, sent } = await connect({
    'GET /user-attachments/assets/a-1': png,
    'GET /user-attachments/assets/page': { body: {} },
    'GET /other.png': png,
  });
  expect(await client.image(`${origin}/user-attachments/assets/a-1`, 5)).toEqual({
    bytes: Buffer.from('image'),
    extension: 'png',
  });
  const problems = { 'a-1': 'size', page: 'format', gone: 'refused', '../../other.png': 'elsewhere' };
  for (const [name, problem] of Object.entries(problems)) {
    expect(await client.image(`${origin}/user-attachments/assets/${name}`, 4)).toBe(problem);
  }
  expect(sent('GET /other.png')).toEqual([]);
});

test.each([
  ['https://github.com/user-attachments/assets/a-1', true],
  ['https://github.com/acme/app/assets/12/a-1', true],
  ['https://user-images.githubusercontent.com/1/a.png', true],
  ['https://github.com/other/repo/assets/12/a-1', false],
  ['http://github.com/user-attachments/assets/a-1', false],
  ['https://github.com.example.com/user-attachments/assets/a-1', false],
  ['not an address', false],
])('%s is an attachment: %s', (address, expected) => {
  expect(isAttachment(address, 'https://github.com/acme/app')).toBe(expected);
});

test("an image's signed address comes from the rendered issue or comment, and only from GitHub's own hosts", async () => {
  const guid = (digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`;
  const signed = (digit, host = 'private-user-images.githubusercontent.com') =>
    `https://${host}/7/99-${guid(digit)}.png?jwt=a.b`;
  const page = (...sources) => ({ body: { body_html: sources.map((src) => `<img src="${src}" alt="">`).join('') } });
  const { github, info, sent } = await connect({
    [`GET ${REPO}/issues/7`]: page(signed('c', 'pictures.invalid'), signed('a')),
    [`GET ${REPO}/issues/comments/8`]: page(signed('b')),
  });
  const sign = await github.client({ ...info, url: 'https://github.com/acme/app' }).imageSigner(7, 8);
  const written = ['a', 'b', 'c'].map((digit) => `https://github.com/user-attachments/assets/${guid(digit)}`);
  expect(written.map(sign)).toEqual([signed('a'), signed('b'), written[2]]);
  expect(sent(`GET ${REPO}/issues/7`)[0].headers.accept).toBe('application/vnd.github.v3.full+json');
});
