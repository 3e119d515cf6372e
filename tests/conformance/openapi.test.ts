import { expect, test } from 'vitest';
import { problemsWith } from './openapi.ts';

const url = 'http://127.0.0.1/';
const checkRun = { name: 'c', head_sha: 'a', status: 'queued' };
const create = { kind: 'rest', route: 'POST /repos/{owner}/{repo}/check-runs', url, request: checkRun, status: 502 };
const list = { kind: 'rest', route: 'GET /repos/{owner}/{repo}/issues', url, status: 200, reply: [] };

test('sound exchanges have no problems', () => {
  expect([create, list, { ...list, url: `${url}?per_page=5&state=all` }].flatMap(problemsWith)).toEqual([]);
});

test.each([
  ['no such operation', { ...list, route: 'GET /nothing' }],
  ['query/stat is not declared', { ...list, url: `${url}?stat=all` }],
  ['query/state must be equal to one of the allowed values', { ...list, url: `${url}?state=merged` }],
  ['status 418 is not declared', { ...list, status: 418 }],
  ['reply/0 must have required property', { ...list, reply: [{}] }],
  ["must have required property 'head_sha'", { ...create, request: { name: 'c' } }],
  [
    'request/output/txt is not declared',
    { ...create, request: { ...checkRun, output: { title: '', summary: '', txt: '' } } },
  ],
  ['payload must have required property', { kind: 'webhook', route: 'issues.opened', request: { action: 'opened' } }],
  ['no such webhook', { kind: 'webhook', route: 'issues.vanished', request: {} }],
])('finds: %s', (problem, exchange) => {
  expect(problemsWith(exchange)).toEqual([expect.stringContaining(problem)]);
});
