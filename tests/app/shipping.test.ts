import { describe, expect, test } from 'vitest';
import { Overtaken } from '../../src/app/publish/handler.ts';
import { handlerFor } from '../../src/app/publish/handlers.ts';
import { pullOf } from '../../src/pipeline/ledger/ledger.ts';
import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { build } from '../pipeline/scripts.ts';
import { ORIGIN, PULL } from './github.ts';
import { testApp } from './harness.ts';

const MERGE = 'PUT /pulls/2/merge';

/** What sends an effect of that kind, for a job that the model world has shipped and that has a real pull request. */
async function sending(kind, ship = {}) {
  const app = await testApp();
  const { world, job } = await build({}, { ship: { merge: 'on-approval', ...ship } });
  await world.ship(job);
  const pass = app.passNow();
  app.git.git('push', pass.remote.url, 'HEAD:refs/heads/slipway/issue-1');
  await pass.client.createPull({ branch: 'slipway/issue-1', title: 'A list', body: '' });
  pullOf(job.ledger)!.id = PULL;
  const [key, effect] = [...job.effects].find(([, each]) => each.kind === kind)!;
  const handler = handlerFor(pass, { ...job, progress: progressOf(job), repoUrl: `${ORIGIN}/acme/app` }, key, effect)!;
  return { ...app, job, effect, find: () => handler.find!(), send: () => handler.send(new Set()) };
}

describe('a merge', () => {
  test('names the approved head, and is found once it is made', async () => {
    const { github, job, find, send } = await sending('merge');
    expect(await find()).toBeUndefined();
    expect(await send()).toMatchObject({ type: 'published' });
    expect(github.pulls).toMatchObject([{ merge_commit_sha: job.ledger.head.commit }]);
    expect(await find()).toMatchObject({ type: 'published' });
  });

  test.each([
    ['a ruleset', (github) => github.rules.push({ type: 'merge_queue' })],
    [
      'branch protection',
      (github) => github.fail(MERGE, 405, { message: 'Changes must be made through the merge queue' }),
    ],
  ])('joins the queue that %s requires, once', async (_, requireQueue) => {
    const { github, job, send } = await sending('merge');
    requireQueue(github);
    const receipt = await send();
    expect(await send()).toEqual(receipt);
    expect(github.queue).toMatchObject([{ head: job.ledger.head.commit, enqueuedAt: receipt.receipt.queuedAt }]);
    expect(github.pulls).toMatchObject([{ state: 'open' }]);
  });

  test('that is refused is put down to being behind only if GitHub says so', async () => {
    const { github, send } = await sending('merge');
    github.fail(MERGE, 405);
    await expect(send()).rejects.toThrow('405');
    github.changePull({ mergeable_state: 'behind' });
    expect(await send()).toMatchObject({ receipt: { isBehind: true } });
  });

  test('is not sent if the default branch has moved since it was checked', async () => {
    const { git, github, send } = await sending('merge');
    await git.publish({ 'README.md': 'Another project\n' });
    await expect(send()).rejects.toThrow(Overtaken);
    expect(github.count(MERGE)).toBe(0);
  });
});

describe('a release', () => {
  test.each([
    ['draft', true],
    ['publish', false],
  ])('with `release: %s` is made once, on the commit that was merged', async (release, draft) => {
    const { github, job, effect, find, send } = await sending('release', { release });
    expect(await find()).toBeUndefined();
    const receipt = await send();
    expect([await find(), await send()]).toEqual([receipt, receipt]);
    expect(github.releases).toMatchObject([
      { tag_name: `v${effect.version}`, target_commitish: job.ledger.end.commit, draft },
    ]);
  });

  test.each([
    ['a tag', ({ git }, tag) => git.git('push', git.remote.url, `HEAD:refs/tags/${tag}`)],
    [
      "another commit's draft",
      ({ github, main }, tag_name) => github.releases.push({ id: 1, tag_name, target_commitish: main, html_url: '' }),
    ],
  ])('is refused if %s has its version', async (_, take) => {
    const app = await sending('release');
    const tag = `v${app.effect.version}`;
    take(app, tag);
    expect(await app.send()).toMatchObject({ type: 'refused', detail: `The tag ${tag} is taken.` });
    expect(app.github.count('POST /releases')).toBe(0);
  });
});
