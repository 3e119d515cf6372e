import { describe, expect, test } from 'vitest';
import type { Pass } from '../../src/app/context.ts';
import { applyEvent } from '../../src/app/events.ts';
import { dispatch } from '../../src/app/publish/dispatch.ts';
import { pullOf, waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { currentGate } from '../../src/pipeline/steps/gates.ts';
import { World } from '../simulation/world.ts';
import { ORIGIN, PULL } from './github.ts';
import { testApp } from './harness.ts';

const COMMENT = 'POST /issues/:id/comments';
const DISPATCH = 'POST /actions/workflows/slipway.yml/dispatches';

async function askedForHelp() {
  const app = await testApp();
  app.github.openIssue('A question');
  app.github.comment('owner', '/slipway help');
  return app;
}

async function started() {
  const app = await testApp();
  app.github.openIssue('/slipway prd A list for the terminal');
  return app;
}

describe('a crash between an effect and its receipt', () => {
  test('the next process waits for the intent to lapse, and finds the comment', async () => {
    const { github, pass, restart, settle, ledger } = await askedForHelp();
    await pass();
    restart();
    await settle();
    expect((await ledger()).published.size).toBe(0);

    await settle(61);
    expect(github.said()).toHaveLength(1);
    expect([...(await ledger()).published.values()]).toContainEqual(
      expect.objectContaining({ id: github.comments[1].id }),
    );
  });

  test('the order is bound to the run that was started', async () => {
    const { github, pass, restart, settle, ledger } = await started();
    await pass();
    restart();
    await settle(61);
    expect(github.runs).toHaveLength(1);
    expect((await ledger()).open.get('1-1')?.binding).toMatchObject({ run: github.runs[0].id, attempt: 1 });
  });

  test("the order is not bound to a person's run of the same name", async () => {
    const { github, passNow } = await testApp();
    const handler = dispatch(passNow(), { id: '1-1', at: new Date().toISOString() });
    github.dispatch({ inputs: { order: '1-1' } }).actor = { login: 'writer', type: 'User' };
    expect(await handler.find!()).toBeUndefined();

    const own = github.dispatch({ inputs: { order: '1-1' } });
    expect(await handler.find!()).toMatchObject({ run: own.id });
  });

  test('an order that has no run is closed at no cost when its job ends', async () => {
    const { github, pass, restart, settle, ledger } = await started();
    await pass();
    restart();
    github.comment('owner', '/slipway cancel');
    await settle();
    expect((await ledger()).orders.get('1-1')?.closed).toMatchObject({ detail: 'The job ended first.', costUsd: 0 });
  });
});

describe('a failed write', () => {
  test('that took effect is not repeated', async () => {
    const { github, settle, events } = await askedForHelp();
    github.fail(COMMENT, 502, { times: 1, isCarriedOut: true });
    await settle();
    await settle(3);
    expect(github.count(COMMENT)).toBe(1);
    expect(events.at(-1)).toMatchObject({ type: 'published', receipt: { id: github.comments[1].id } });
  });

  test('that may have taken effect is repeated only once reads have caught up', async () => {
    const { github, settle } = await askedForHelp();
    github.fail(COMMENT, 502, { times: 1 });
    await settle();
    await settle(3);
    expect(github.said()).toEqual([]);
    await settle(60);
    expect(github.said()).toHaveLength(1);
  });
});

describe('a refusal', () => {
  test('of a dispatch is believed the third time, and holds the job at no cost', async () => {
    const { github, settle, events, ledger } = await started();
    github.fail(DISPATCH, 422);
    await settle();
    await settle(3);
    expect((await ledger()).open.size).toBe(1);

    await settle(5);
    expect(events).toContainEqual(expect.objectContaining({ type: 'refused', key: 'dispatch:1-1', isOutage: false }));
    expect((await ledger()).orders.get('1-1')?.closed).toMatchObject({ ending: 'lost', costUsd: 0 });
    expect(github.said()).toEqual([expect.stringContaining('Failed with 422')]);
  });

  test('of a merge ends the effect, and is told once', async () => {
    const job = new World().start();
    const effect = { kind: 'merge', commit: job.ledger.head.commit } as const;
    const event = { type: 'refused', issue: 1, key: 'merge:1', effect, detail: 'A rule forbids it.' } as const;
    for (const each of [event, event]) await applyEvent({} as Pass, job, each);
    expect(job.ledger.published.has('merge:1')).toBe(true);
    expect(job.ledger.notices).toMatchObject([{ notice: { about: 'merge-refused', detail: 'A rule forbids it.' } }]);
  });

  test('of the pull request holds the job, and says why on the issue', async () => {
    const { github, writePrd, settle, ledger } = await testApp();
    github.fail('POST /pulls', 403);
    await writePrd();
    for (const seconds of [1, 3, 5]) await settle(seconds);
    expect(waitsOf(await ledger(), 'hold')).toMatchObject([{ rule: 'fault' }]);
    expect(github.said()).toEqual([expect.stringContaining('would not let Slipway open the pull request')]);
  });
});

test('a rate limit is waited out, counts as no refusal, and repeats no earlier write of a gate', async () => {
  const { github, writePrd, settle, pass, sleep, ledger } = await testApp();
  await writePrd();
  github.fail(COMMENT, 403, { times: 3, headers: { 'retry-after': '10' } });
  await settle();
  sleep(9);
  await pass({});
  expect(github.count(COMMENT)).toBe(1);

  for (let wait = 0; wait < 3; wait += 1) await settle(11);
  expect(currentGate(await ledger())?.gate).toBe('prd');
  expect(github.count('POST /pulls/2/requested_reviewers')).toBe(1);
});

test("the dashboard follows the job at once, keeps a person's text, and writes nothing when nothing changed", async () => {
  const { github, writePrd, settle, post, ledger } = await testApp();
  const required = () => github.checks.findLast(({ name }) => name === 'Slipway');
  const writes = () => ['PATCH /pulls/2', 'POST /check-runs', 'PATCH /check-runs/:id'].map(github.count);
  await writePrd();
  await settle();
  expect(pullOf(await ledger())?.id).toBe(PULL);
  expect(required()).toMatchObject({ conclusion: 'action_required', head_sha: (await ledger()).head.commit });

  const before = writes();
  await settle(120);
  expect(writes()).toEqual(before);

  github.changePull({ title: 'Mine', body: `My note.\n\n${github.pulls[0].body}` });
  const press = { type: 'button-pressed', issue: 1, command: { name: 'cancel' } } as const;
  post({ ...press, source: 'button:1', user: { login: 'reader', isBot: false } });
  await settle();
  expect(required().conclusion).toBe('action_required');

  post({ ...press, source: 'button:2', user: { login: 'writer', isBot: false } });
  await settle();
  expect(required().conclusion).toBe('cancelled');
  expect(github.pulls[0]).toMatchObject({ title: 'Mine', body: expect.stringMatching(/^My note\.[^]*cancelled/i) });
});

test('each channel hears of a gate once, and one that fails holds up nothing and is given up unnamed', async () => {
  const { github, writePrd, settle, events, ledger } = await testApp({
    notifyUrls: [`${ORIGIN}/chat/a`, `${ORIGIN}/chat/secret`],
  });
  await writePrd();
  github.fail('POST /chat/:id', 500, { times: 1 });
  await settle();
  expect(currentGate(await ledger())?.gate).toBe('prd');
  expect(github.chat).toMatchObject([{ text: expect.stringContaining('acme/app#1') }]);

  github.fail('POST /chat/:id', 500);
  for (let tries = 0; tries < 8; tries += 1) await settle(300);
  expect(github.count('POST /chat/:id')).toBe(1 + 8);
  expect(events.at(-1)).toMatchObject({ type: 'refused', detail: '8 tries failed. A chat webhook answered 500.' });
});
