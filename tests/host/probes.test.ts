import { Octokit } from '@octokit/rest';
import { expect, test } from 'vitest';
import { Api } from '../../src/github/api.ts';
import { Connection } from '../../src/github/connection.ts';
import { probeDrafts, probeDuplicates } from '../../src/github/diagnose/pulls.ts';
import { hosted } from '../local/harness.ts';

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** `opens` stands in for a GitHub that answers a new pull request differently. */
async function repository(opens?: (fields) => Promise<Response>) {
  const github = await hosted();
  const send = (url, init) => (opens && init.method === 'POST' ? opens(JSON.parse(init.body)) : fetch(url, init));
  const options = { baseUrl: github.standIn.apiUrl, auth: github.tokens.app, log: SILENT, request: { fetch: send } };
  const connection = new Connection(async () => new Octokit(options), 1);
  const context = { api: new Api(connection, { owner: 'owner', repo: 'demo' }) } as never;
  const probe = async () => [(await probeDrafts(context)).status, (await probeDuplicates(context)).status];
  const states = async () => (await github.owner('GET pulls?state=all')).body.map(({ state }) => state);
  return { ...github, context, probe, states };
}

test("drafts and duplicates are proved by a job's pull request, and probing opens none", async () => {
  const { propose, owner, probe, states } = await repository();
  await propose('someone-elses', { a: '1' });
  expect(await probe()).toEqual(['warn', 'warn']);
  await propose('slipway/issue-9', { b: '1' });
  expect(await probe()).toEqual(['ok', 'ok']);
  await owner('PUT pulls/2/merge');
  expect(await probe()).toEqual(['ok', 'warn']);
  expect(await states()).toEqual(['closed', 'open']);
});

test('a plan without drafts fails before any job is paid for', async () => {
  const message = 'Draft pull requests are not supported in this repository.';
  const { context } = await repository(async () => Response.json({ message }, { status: 422 }));
  expect(await probeDrafts(context)).toMatchObject({ status: 'fail', fix: expect.stringContaining('plan') });
});

test('a duplicate that is accepted fails, and is closed again', async () => {
  const github = await repository(async () => Response.json(await github.propose('twin', { b: '1' }), { status: 201 }));
  await github.propose('slipway/issue-9', { a: '1' });
  expect((await probeDuplicates(github.context)).status).toBe('fail');
  expect(await github.states()).toEqual(['closed', 'open']);
});
