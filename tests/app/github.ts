import { zipSync } from 'fflate';
import nock from 'nock';
import { onTestFinished } from 'vitest';

export const ORIGIN = 'http://127.0.0.1';
export const APP = { id: 7, slug: 'slipway', login: 'slipway[bot]', permissions: {} };
export const PULL = 2;

const PERMISSIONS = { owner: 'admin', writer: 'write' };
const user = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
const now = () => new Date().toISOString();
const stamps = () => ({ created_at: now(), updated_at: now() });

const LISTS = [
  'issues',
  'renames',
  'labellings',
  'pulls',
  'comments',
  'reviews',
  'inline',
  'checks',
  'statuses',
  'runs',
  'contents',
  'ciRuns',
  'rules',
  'queue',
  'releases',
  'chat',
] as const;
type Stored = Record<(typeof LISTS)[number], any[]>;

/** Just enough of GitHub's API for issue 1 and its pull request, on nock. A request for anything else fails the test. */
export function mockGitHub(headOf: (branch: string) => string) {
  const db = Object.fromEntries(LISTS.map((list) => [list, [] as any[]])) as Stored;
  const artifacts = new Map<number, Uint8Array>();
  const logs = new Map<number, string>();
  const requests: string[] = [];
  const failures = new Map<string, { reply: unknown[]; times: number; isCarriedOut: boolean }>();
  let lastId = 100;

  function add(list: keyof Stored, item) {
    db[list].push({ id: (lastId += 1), html_url: `${ORIGIN}/${lastId}`, ...stamps(), ...item });
    return db[list].at(-1);
  }
  const find = (list: keyof Stored, id) => db[list].find((item) => item.id === Number(id));
  const comment = (login, on, body) => add('comments', { user: user(login), issue_url: `/issues/${on}`, body });
  const side = (ref) => ({ ref, sha: headOf(ref), repo: { id: 1 } });
  const changePull = (change = {}) => Object.assign(db.pulls[0], change, { updated_at: now() });
  const pull = () => ({ ...db.pulls[0], head: side('slipway/issue-1') });
  const check = ({ conclusion, ...rest }) => ({ ...rest, conclusion, completed_at: conclusion && now() });

  function openPull({ title, body, draft }) {
    const base = side('main');
    add('pulls', { number: PULL, node_id: 'PR_2', state: 'open', user: user(APP.login), base, title, body, draft });
    return pull();
  }

  function dispatch({ inputs }) {
    const origin = { path: '.github/workflows/slipway.yml', event: 'workflow_dispatch', head_branch: 'main' };
    const title = `Slipway ${inputs.order}`;
    return add('runs', { ...origin, display_title: title, status: 'queued', actor: user(APP.login) });
  }

  function graphql({ query, variables }) {
    if (query.includes('enqueuePullRequest'))
      return { enqueuePullRequest: { mergeQueueEntry: add('queue', { head: variables.head, enqueuedAt: now() }) } };
    if (query.includes('mergeQueueEntry'))
      return { node: { state: 'OPEN', mergeQueueEntry: db.queue[0], timelineItems: { nodes: [] } } };
    if (query.startsWith('mutation')) return changePull({ draft: query.includes('convertPullRequestToDraft') });
    const [{ title, body, created_at: createdAt }] = db.issues;
    const issue = { title, body, createdAt, timelineItems: { nodes: db.renames } };
    const nodes = db.inline
      .filter(({ in_reply_to_id }) => !in_reply_to_id)
      .map(({ id }) => ({ isResolved: false, comments: { nodes: [{ fullDatabaseId: id }] } }));
    return { repository: { issue, pullRequest: { reviewThreads: { pageInfo: { hasNextPage: false }, nodes } } } };
  }

  const routes = {
    'POST /app/installations/1/access_tokens': () => ({ token: 'dummy', expires_at: '2099-01-01T00:00:00Z' }),
    'POST /graphql': ({ body }) => ({ data: graphql(body) }),
    'GET /collaborators/:id/permission': ({ id }) => ({ permission: PERMISSIONS[id] ?? 'read' }),
    'GET /issues': () => db.issues,
    'GET /issues/1': () => db.issues[0],
    'GET /issues/1/events': () => db.labellings,
    'GET /issues/comments': () => db.comments.toReversed(),
    'GET /issues/:id/comments': ({ id }) => db.comments.filter(({ issue_url }) => issue_url.endsWith(`/${id}`)),
    'POST /issues/:id/comments': ({ id, body }) => comment(APP.login, id, body.body),
    'POST /issues/1/reactions': () => ({}),
    'POST /issues/comments/:id/reactions': () => ({}),
    'GET /pulls': () => db.pulls.map(pull),
    'POST /pulls': ({ body }) => openPull(body),
    'GET /pulls/2': pull,
    'PATCH /pulls/2': ({ body }) => changePull(body) && pull(),
    'GET /pulls/2/reviews': () => db.reviews,
    'GET /pulls/2/comments': () => db.inline,
    'PUT /pulls/2/merge': ({ body }) =>
      changePull({ state: 'closed', merged_at: now(), merge_commit_sha: body.sha }) && { sha: body.sha },
    'POST /pulls/2/requested_reviewers': () => ({}),
    'GET /commits/:id/check-runs': ({ id, query }) => ({
      check_runs: db.checks.filter(
        ({ head_sha, name }) => head_sha === id && name === (query.get('check_name') ?? name),
      ),
    }),
    'GET /commits/:id/status': () => ({ statuses: db.statuses }),
    'POST /check-runs': ({ body }) => add('checks', check({ ...body, app: APP })),
    'PATCH /check-runs/:id': ({ id, body }) => Object.assign(find('checks', id), check(body)),
    'GET /users/:id': () => ({ id: 41, login: APP.login }),
    'GET /branches/main': () => ({ protection: {} }),
    'GET /releases': () => db.releases,
    'POST /releases': ({ body }) => add('releases', body),
    'GET /deployments': () => [],
    'POST /actions/workflows/slipway.yml/dispatches': ({ body }) => ({ workflow_run_id: dispatch(body).id }),
    'GET /actions/workflows/slipway.yml/runs': () => ({ workflow_runs: db.runs.toReversed() }),
    'GET /actions/runs': () => ({ workflow_runs: db.ciRuns }),
    'GET /rules/branches/:id': () => db.rules,
    'GET /actions/runs/:id': ({ id }) => find('runs', id),
    'POST /actions/runs/:id/cancel': () => ({}),
    'POST /actions/runs/:id/force-cancel': () => ({}),
    'GET /actions/runs/:id/jobs': ({ id }) => ({
      jobs: find('runs', id).jobs ?? [{ id: Number(id), status: 'queued' }],
    }),
    'GET /contents/:id': () => db.contents[0],
    'DELETE /actions/artifacts/:id': ({ id }) => (artifacts.delete(Number(id)) ? {} : undefined),
    'GET /actions/runs/:id/artifacts': ({ id, query }) => {
      const listed = { id: Number(id), name: query.get('name'), size_in_bytes: 1, expired: false };
      return { artifacts: artifacts.has(listed.id) ? [listed] : [] };
    },
    'GET /actions/artifacts/:id/zip': ({ id }) => Buffer.from(artifacts.get(Number(id))!),
    'GET /actions/jobs/:id/logs': ({ id }) => logs.get(Number(id)),
    'POST /chat/:id': ({ id, body }) => add('chat', { channel: id, ...body }),
  };

  nock.disableNetConnect();
  const scope = nock(ORIGIN).persist();
  for (const [route, answer] of Object.entries<(call) => unknown>(routes)) {
    const [method, path] = route.split(' ');
    const pattern = new RegExp(`^(?:/repos/acme/app)?${path.replace(':id', '([^/]+)')}$`);
    scope
      .intercept(pattern, method)
      .query(true)
      .reply((uri, body) => {
        const { pathname, searchParams: query } = new URL(uri, ORIGIN);
        const carryOut = () => answer({ id: pattern.exec(pathname)![1], body, query });
        requests.push(route);
        const failure = failures.get(route);
        if (failure && failure.times > 0) {
          failure.times -= 1;
          if (failure.isCarriedOut) carryOut();
          return failure.reply as [number];
        }
        const reply = carryOut();
        return reply === undefined ? [404, { message: 'Not Found' }] : [200, reply];
      });
  }

  const unexpected: string[] = [];
  nock.emitter.on('no match', ({ method, path }) => unexpected.push(`${method} ${path}`));
  onTestFinished(() => {
    nock.cleanAll();
    nock.emitter.removeAllListeners('no match');
    if (unexpected.length > 0) throw new Error(`Unexpected requests: ${unexpected.join(', ')}`);
  });

  return {
    ...db,
    artifacts,
    logs,
    changePull,
    count: (route) => requests.filter((each) => each === route).length,
    said: () => db.comments.filter(({ user: { login } }) => login === APP.login).map(({ body }) => body),
    fail(
      route,
      status,
      { times = Infinity, headers = {}, isCarriedOut = false, message = `Failed with ${status}` } = {},
    ) {
      failures.set(route, { reply: [status, { message }, headers], times, isCarriedOut });
    },
    openIssue: (body) =>
      add('issues', { number: 1, title: 'A list', body, user: user('owner'), labels: [], state: 'open' }),
    comment: (login, body) => comment(login, 1, body),
    rename(login, title) {
      db.issues[0].title = title;
      add('renames', { createdAt: now(), actor: { login, __typename: 'User' } });
    },
    label(login, name) {
      Object.assign(db.issues[0], { labels: [{ name }], updated_at: now() });
      add('labellings', { event: 'labeled', label: { name }, actor: user(login) });
    },
    commentInline: (login, body, thread?) =>
      add('inline', { user: user(login), body, path: '.slipway/1/prd.md', in_reply_to_id: thread?.id }),
    review(login, state, rest = {}) {
      const commit_id = changePull() && pull().head.sha;
      return add('reviews', { user: user(login), state, commit_id, submitted_at: now(), ...rest });
    },
    addCheck(head_sha, name, conclusion?, { log = '', app = 15368, suite = 0 } = {}) {
      const status = conclusion ? 'completed' : 'in_progress';
      const origin = { app: { id: app }, check_suite: { id: suite }, started_at: now() };
      const { id } = add('checks', check({ head_sha, name, conclusion, status, ...origin, output: {} }));
      if (log) logs.set(id, log);
    },
    /** A run of one of the repository's own workflows. Returns its check suite. */
    addCiRun(conclusion?, rest = {}) {
      const status = conclusion ? 'completed' : 'queued';
      const run = { name: 'CI', workflow_id: 1, event: 'pull_request', status, conclusion, html_url: null };
      return add('ciRuns', { ...run, check_suite_id: db.ciRuns.length + 1, ...rest }).check_suite_id;
    },
    dispatch,
    /** Ends the latest run, which uploads those files if there are any. */
    finishRun(files?, change = {}) {
      const run = Object.assign(
        db.runs.at(-1),
        { status: 'completed', conclusion: 'success', updated_at: now() },
        change,
      );
      if (files) artifacts.set(run.id, zipSync(files));
      return run;
    },
  };
}
