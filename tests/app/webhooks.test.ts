import { expect, test, vi } from 'vitest';
import { listenToWebhooks } from '../../src/app/webhooks.ts';

function receive(name, payload) {
  const loop = {
    repo: { timing: { pollRuns: 5000 }, client: { info: { owner: 'acme', name: 'app' } } },
    post: vi.fn(),
    wake: vi.fn(),
  };
  const common = { repository: { id: 1, full_name: 'acme/app' }, sender: { login: 'writer' } };
  const probot = { onAny: (listener) => listener({ id: 'a1', name, payload: { ...common, ...payload } }) };
  listenToWebhooks(probot as never, { loops: new Map([[1, loop]]), identity: { login: 'slipway[bot]' } } as never);
  return { events: loop.post.mock.calls.flat(), scopes: loop.wake.mock.calls.flat() };
}

test.each([
  ['workflow_run', { action: 'completed', sender: { login: 'slipway[bot]' } }, [{ git: true, runs: true }]],
  ['pull_request_review', { action: 'dismissed' }, [{ git: true, activity: true }]],
  ['pull_request', { action: 'edited', sender: { login: 'slipway[bot]' } }, []],
])('%s %j only says where to look', (name, payload, scopes) => {
  expect(receive(name, payload)).toEqual({ events: [], scopes });
});

test('a button press is an event, since no list would show it', () => {
  const press = { requested_action: { identifier: 'cancel' }, check_run: { external_id: '41/7' } };
  expect(receive('check_run', press).events).toMatchObject([
    { type: 'button-pressed', issue: 41, source: 'button:a1', command: { name: 'cancel' }, user: { login: 'writer' } },
  ]);
});

test.each([
  ['push', { ref: 'refs/heads/main' }, 1],
  ['push', { ref: 'refs/heads/topic' }, 0],
  ['issues', { action: 'opened' }, 0],
])('in a dormant repository, %s %j lists repositories %i times', (name, rest, times) => {
  const repos = { loops: new Map(), dormancy: new Set([1]), refresh: vi.fn() };
  const payload = { repository: { id: 1, full_name: 'acme/app', default_branch: 'main' }, ...rest };
  listenToWebhooks({ onAny: (listener) => listener({ id: 'a1', name, payload }) } as never, repos as never);
  expect(repos.refresh).toHaveBeenCalledTimes(times);
});
