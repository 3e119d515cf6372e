import { Octokit } from '@octokit/rest';
import { expect, test } from 'vitest';
import { Api } from '../../src/github/api.ts';
import { Connection } from '../../src/github/connection.ts';
import { probePolicies } from '../../src/github/diagnose/behaviour.ts';
import { checkWorkflow } from '../../src/github/diagnose/files.ts';
import { probeDrafts, probeDuplicates } from '../../src/github/diagnose/pulls.ts';
import { explainRules } from '../../src/github/diagnose/rules.ts';
import { probeRefs } from '../../src/host/probe-refs.ts';
import { WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { hosted } from '../local/harness.ts';

const DEMO = { owner: 'owner', repo: 'demo' };
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** `opens` stands in for a GitHub that answers a new pull request differently. */
async function repository(opens?: (fields) => Promise<Response>) {
  const github = await hosted();
  const send = (url, init) => (opens && init.method === 'POST' ? opens(JSON.parse(init.body)) : fetch(url, init));
  const options = { baseUrl: github.standIn.apiUrl, auth: github.tokens.app, log: SILENT, request: { fetch: send } };
  const connection = new Connection(async () => new Octokit(options), 1);
  const context = { api: new Api(connection, DEMO), repository: DEMO } as never;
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

test('each branch rule is explained for the branch that it covers, and an unknown one is named', async () => {
  const { standIn, context } = await repository();
  const lines = async () => Object.fromEntries((await explainRules(context)).map(({ name, ...line }) => [name, line]));
  expect(await lines()).toEqual({ 'Branch rules': { status: 'ok', detail: expect.stringContaining('None') } });

  standIn.requireCheck('demo', 'Slipway');
  standIn.setBranchRules('demo', 'main', [{ type: 'merge_queue' }, { type: 'lunar_phase' }]);
  standIn.setBranchRules('demo', '~ALL', [
    { type: 'creation' },
    { type: 'commit_message_pattern', parameters: { operator: 'starts_with', pattern: 'ACME-' } },
    { type: 'max_file_size', parameters: { max_file_size: 5 } },
  ]);
  const warning = (text) => ({ status: 'warn', detail: expect.stringContaining(text) });
  expect(await lines()).toMatchObject({
    'merge_queue on main': { status: 'ok' },
    'required_status_checks on main': { status: 'ok' },
    'creation on main': { status: 'ok' },
    'lunar_phase on main': warning('does not know'),
    'creation on slipway/issue-*': { ...warning('every job will be held'), fix: expect.stringContaining('bypass') },
    'commit_message_pattern on slipway/issue-*': warning('must start with "ACME-"'),
    'max_file_size on slipway/issue-*': warning('over 5 MB'),
    'Classic protection on main': warning('admin'),
  });
});

test('an unregistered workflow and an Actions policy are explained', async () => {
  const { standIn, work, remote, tokens, dispatch, context } = await repository();
  await work.commit({ [WORKFLOW_PATH]: 'on: workflow_dispatch\n' });
  await remote(tokens.owner, 'push', 'main');
  standIn.faults.registersOnlyOnPush = true;
  expect(await checkWorkflow(context)).toMatchObject({ status: 'fail', detail: expect.stringContaining('registered') });

  Object.assign(standIn.faults, { registersOnlyOnPush: false, runFate: 'forbidden' });
  await dispatch();
  expect(await probePolicies(context)).toMatchObject({ status: 'warn', detail: expect.stringContaining('policy') });
});

test('a server that takes only small pushes fails the large one, and no ref is left', async () => {
  const { standIn, tokens, hosted: inHosted, context } = await repository();
  await inHosted('config', 'receive.maxInputSize', '2000000');
  const lines = await probeRefs(context, { url: `${standIn.serverUrl}/owner/demo.git`, token: tokens.app });
  expect(lines.filter(({ status }) => status !== 'ok').map(({ name }) => name)).toEqual(['Large pushes']);
  expect(await inHosted('for-each-ref', 'refs/slipway')).toBe('');
});
