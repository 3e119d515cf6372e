import { expect, test } from 'vitest';
import { sortByJob } from '../../src/app/observe/activity-by-job.ts';
import { ActivityCursor } from '../../src/app/observe/activity.ts';
import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { JOURNAL_REF, journalPaths } from '../../src/schema/names.ts';
import { APP } from './github.ts';
import { testApp } from './harness.ts';

test.each([
  ['reader', undefined, [{ about: 'refusal', why: 'edited' }]],
  ['writer', 'Another list', []],
])('after a rename by a %s in the same second as the command, the job is titled %s', async (editor, title, said) => {
  const { github, settle, ledger } = await testApp();
  github.openIssue('A list for the terminal');
  github.comment('owner', '/slipway prd');
  github.rename(editor, 'Another list');
  await settle();
  const { start, notices } = await ledger();
  expect([start?.title, notices.map(({ notice }) => notice)]).toEqual([title, said]);
});

test("an edited comment is no command, since the edit may not be its author's", async () => {
  const { github, sleep, settle, ledger } = await testApp();
  github.openIssue('A list for the terminal');
  const comment = github.comment('owner', 'Not yet.');
  sleep(1);
  Object.assign(comment, { body: '/slipway prd', updated_at: new Date().toISOString() });
  await settle();
  expect((await ledger()).start).toBeUndefined();

  github.comment('owner', '/slipway prd');
  await settle();
  expect((await ledger()).start?.by).toBe('owner');
});

test("only an admin's retry accepts a forged journal", async () => {
  const { github, settle, ledger, passNow } = await testApp();
  const holds = async () => waitsOf(await ledger(), 'hold').map(({ rule }) => rule);
  github.openIssue('/slipway prd A list for the terminal');
  await settle();
  const { journal, mirror, remote } = passNow();
  const path = journalPaths.facts(1);
  const forged = String(await mirror.read(journal.tip!, path)).replace('the terminal', 'a coin miner');
  const to = await journal.stage([], new Map([[path, forged]]));
  await mirror.push(remote, [{ ref: JOURNAL_REF, from: journal.tip, to }]);
  await settle();
  expect(await holds()).toEqual(['journal']);

  github.comment('writer', '/slipway retry');
  await settle();
  expect(await holds()).toEqual(['journal']);
  expect((await ledger()).notices).toMatchObject([{ notice: { why: 'needs-admin' } }]);

  github.comment('owner', '/slipway retry');
  await settle();
  expect([await holds(), (await journal.read(1)).integrity]).toEqual([[], 'intact']);
});

test('a label starts a job only if a writer added it, whoever opened the issue', async () => {
  const { github, settle, ledger } = await testApp();
  github.openIssue('A list for the terminal');
  github.label('reader', 'slipway');
  await settle();
  expect((await ledger()).start).toBeUndefined();

  github.label('writer', 'slipway');
  await settle();
  expect((await ledger()).start?.by).toBe('writer');
});

test.each([
  [false, 1],
  [true, 9],
])("a command on pull request 9, from a job's branch name with `isFork: %s`, is about #%i", async (isFork, about) => {
  const user = { login: 'writer', isBot: false };
  const pulls = [{ number: 9, headRef: 'slipway/issue-1', isFork, user }];
  const comments = [{ id: 1, issue: 9, user, body: '/slipway budget 100' }];
  const openJobs = { all: [], loaded: () => undefined };
  const pass = { openJobs, identity: APP, nonCommandComments: new Set() };
  const byJob = await sortByJob(pass, { issues: [], pulls, comments }, new ActivityCursor());
  expect([...byJob]).toEqual([[about, { commands: comments }]]);
});
