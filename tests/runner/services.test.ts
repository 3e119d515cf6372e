import { describe, expect, test } from 'vitest';
import { isListeningOnHost } from '../../src/runner/sandbox/forwarding.ts';
import { answer, bash, inTurns } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { serve } from './action-process.ts';
import { counter, freePort } from './counter.ts';
import { untouched } from './untouched.ts';
import { withClaude } from './with-claude.ts';
import { answering, check, SANDBOXED, World } from './world.ts';

const OPEN = { ...SANDBOXED, enabled: false };
const statuses = ({ checks }) => checks.map(({ status }) => status);
const service = (run, ready) => ({ kind: 'service', name: 'db', run, ready });

describe.each([OPEN, ...(hasSandbox() ? [SANDBOXED] : [])])('with sandbox.enabled: $enabled', (sandbox) => {
  test('a service starts after set-up, keeps its state for the checks and the agent, and is dead afterwards', async () => {
    const world = new World();
    const { port, service: counting, ask } = await counter();
    const result = await world.run({
      sandbox,
      checks: [
        check('touch installed', 'setup'),
        { ...counting, run: `rm installed && ${counting.run}` },
        check(ask),
        check(`wait; ${ask}`),
      ],
      agent: world.agent('builder', `${ask} > seen; ${answering()}`),
    });
    expect(result.checks.map(({ output }) => output)).toEqual(['', '', '1\n', '2\n']);
    expect(world.git('show', `${result.work}:seen`)).toBe('3');
    expect(await isListeningOnHost(port)).toBe(false);
  });

  test('so does a server that set-up leaves in the background', async () => {
    const world = new World();
    const { port, service: counting, ask } = await counter();
    const result = await world.run({
      sandbox,
      checks: [check(`echo starting; (sleep 0.3; ${counting.run}) &`, 'setup'), check(ask)],
      agent: world.agent('builder', `${ask} > seen; ${answering()}`),
    });
    expect(result.checks.map(({ status, output }) => [status, output])).toEqual([
      ['passed', 'starting\n'],
      ['passed', '1\n'],
    ]);
    expect(world.git('show', `${result.work}:seen`)).toBe('2');
    expect(await isListeningOnHost(port)).toBe(false);
  });
});

test('orders that share a loopback take turns, so each has its own service', async () => {
  const world = new World();
  const { service: counting, ask } = await counter();
  const other = new World();
  other.env.XDG_CACHE_HOME = world.env.XDG_CACHE_HOME = `${world.root}/cache`;
  const checks = [counting, check(`sleep 0.5; ${ask}`)];
  const results = await Promise.all([world.run({ checks }), other.run({ checks })]);
  expect(results.map((result) => [...statuses(result), result.checks[1].output])).toEqual([
    ['passed', 'passed', '1\n'],
    ['passed', 'passed', '1\n'],
  ]);
});

test.each([
  ['exits', service('echo "no data folder"; exit 3', 'false'), /exited\.[^]*no data folder[^]*code 3/],
  ['goes into the background', service('sleep 60 &', 'false'), /must stay in the foreground/],
  ['is not installed', service('no-such-database'), /program no-such-database is missing/],
  [
    'never becomes ready',
    service('echo recovering; sleep 60', 'echo not yet; false'),
    /never became ready[^]*recovering[^]*not yet/,
  ],
])('a service that %s on the base calls no agent', async (_, broken, words) => {
  const world = new World({ 'app.js': '' });
  const result = await world.run({
    checks: [broken],
    onRed: 'continue',
    untouched: untouched(world, [broken], { examine: 'first' }),
    commandMinutes: 0.03,
    agent: world.agent('builder', answering()),
  });
  expect(result).toMatchObject({ ending: 'environment', costUsd: 0, detail: expect.stringMatching(words) });
  expect(result.detail).toContain('"db" in `services`');
});

test('a service that the work broke is red, even if it dies after it was ready', async () => {
  const world = new World({ 'db.sh': 'touch ~/up; sleep 60' });
  const checks = [service('sh db.sh', 'test -e ~/up'), check('touch ~/asked; sleep 0.5')];
  const terms = untouched(world, checks);
  const judged = (script) => {
    world.commit({ 'db.sh': script });
    return world.run({ checks, untouched: terms, agent: world.agent('evaluator', answering()) });
  };
  const early = await judged('echo typo; exit 1');
  expect([early.ending, early.costUsd, ...statuses(early)]).toEqual(['complete', 0, 'failed', 'not-run']);
  const late = await judged('touch ~/up; until test -e ~/asked; do sleep 0.05; done; echo crashed; exit 1');
  expect([late.ending, late.costUsd, ...statuses(late)]).toEqual(['complete', 0, 'failed', 'passed']);
  expect(late.checks[0].output).toContain('crashed');
});

describe.skipIf(!hasSandbox())('in the sandbox', () => {
  test("Claude Code's commands reach a service and a listed port", async () => {
    const world = new World();
    const { service: counting, ask } = await counter();
    const listed = await serve((_request, response) => response.end('listed'));
    const script = inTurns(bash('bash ask.sh'), bash(`bash ask.sh; curl -s --noproxy '*' ${listed}`), answer({}));
    world.commit({ 'ask.sh': ask });
    const { agent, requests } = await withClaude(world, script);
    await world.run({ sandbox: { ...SANDBOXED, network: [listed] }, checks: [counting], agent: agent('builder') });
    expect(requests.at(-1).results.map((text) => text.trim())).toEqual(['1', '2\nlisted']);
  });

  test('a service reaches the one before it', async () => {
    const { service: counting, ask } = await counter();
    const checks = [counting, service(`${ask} > ~/seen; sleep 60`, 'test -s ~/seen'), check('cat ~/seen')];
    expect((await new World().run({ sandbox: SANDBOXED, checks })).checks[2].output).toBe('1\n');
  });

  test("listing a loopback port does not send a test's own server through the proxy", async () => {
    const own = `node -e 'const server = http.createServer((_, reply) => reply.end("own")).listen(0, "127.0.0.1", () => child_process.exec("curl -s 127.0.0.1:" + server.address().port, (_, text) => { console.log(text); server.close(); }))'`;
    const sandbox = { ...SANDBOXED, network: [`127.0.0.1:${await freePort()}`] };
    expect((await new World().run({ sandbox, checks: [check(own)] })).checks[0].output).toBe('own\n');
  });
});
