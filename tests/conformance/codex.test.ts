import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../runner/action-process.ts';
import { counter } from '../runner/counter.ts';
import { SANDBOXED, World, writeFiles } from '../runner/world.ts';
import { hasSandbox } from '../support/needs.ts';
import { startStack } from '../support/stack/stack.ts';

const CODEX = join(import.meta.dirname, 'node_modules/@openai/codex/bin/codex.js');
const KEY = 'stand-in-openai-key-2210';
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const PRICE = { input: 2, cachedInput: 1, output: 10 };
const USAGE = {
  input_tokens: 100_000,
  input_tokens_details: { cached_tokens: 50_000 },
  output_tokens: 10_000,
  total_tokens: 110_000,
};
const COST_OF_A_TURN = 0.25;

const run = (cmd) => ({ type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd }) });
const say = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
const refuse = (status, message = 'No.', seconds = 3600) => ({ status, message, seconds });
const failMidway = (code) => ({ error: { code, message: 'Not now.' } });

/** The real Codex against OpenAI's Responses API on loopback. The last reply repeats; one with a `status` is a refusal. */
async function withCodex(world, ...replies) {
  const requests = [];
  const host = await serve(async (request, response) => {
    const id = `turn_${requests.push({ headers: request.headers, body: await json(request) })}`;
    const reply = replies[requests.length - 1] ?? replies.at(-1);
    const { status, message, seconds, error } = reply;
    if (status)
      return response.writeHead(status, { 'retry-after': seconds }).end(JSON.stringify({ error: { message } }));
    const events = [
      { type: 'response.created', response: { id } },
      ...(error
        ? [{ type: 'response.failed', response: { id, error } }]
        : [
            { type: 'response.output_item.done', item: { ...reply, id, call_id: id } },
            { type: 'response.completed', response: { id, usage: USAGE } },
          ]),
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  symlinkSync(CODEX, join(world.bin, 'codex'));
  world.env.OPENAI_BASE_URL = `http://${host}/v1`;
  world.inputs['openai-api-key'] = KEY;
  const order = (settings) => ({
    sandbox: SANDBOXED,
    agent: world.agent('builder', '', { engine: 'codex', model: 'scripted', price: PRICE, ...settings }),
  });
  return { requests, order };
}

describe.skipIf(!hasSandbox())('Codex', () => {
  test('runs its commands beside the services, with the variables that the checks have', async () => {
    const world = new World();
    const { service, ask } = await counter();
    const { order } = await withCodex(world, run(`${ask} > seen; env > variables`), say('{"status":"ready"}'));
    const { work } = await world.run({ ...order(), checks: [service] });
    expect(world.git('show', `${work}:seen`)).toBe('1');
    expect(world.git('show', `${work}:variables`)).not.toMatch(/^(NO_COLOR|TERM|LC_ALL)=/m);
  });

  test('builds, sees images, is priced by the token, and holds neither the key nor private files', async () => {
    const world = new World({ 'mock.png': Buffer.from(PIXEL, 'base64'), 'AGENTS.md': 'PRIVATE conventions' });
    writeFiles(world.home, { 'diary.txt': 'PRIVATE' });
    const look = run(
      `touch work; cat ${world.home}/diary.txt; env; cat /proc/[0-9]*/environ | tr '\\0' '\\n' | sort -u | cut -c1-80`,
    );
    const { order, requests } = await withCodex(world, look, say('```json\n{"status":"ready"}\n```'));
    const result = await world.run(order({ images: { commit: world.head, paths: ['mock.png'] } }));
    expect(result).toMatchObject({
      ending: 'complete',
      answer: { status: 'ready' },
      costUsd: 2 * COST_OF_A_TURN,
      changes: ['A work'],
    });
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    const sent = JSON.stringify(requests[1].body);
    for (const text of ['Be the role.', 'Do the work.', 'data:image/png', 'CI=true']) expect(sent).toContain(text);
    for (const text of [KEY, 'PRIVATE']) expect(sent).not.toContain(text);
  });

  test.each([
    ['prose for an answer', say('All done.'), { ending: 'malformed' }],
    ['a rejected key', refuse(401), { ending: 'credential', costUsd: COST_OF_A_TURN }],
    ['a usage limit', refuse(429), { ending: 'usage-limit', resetsAt: expect.any(String) }],
    ['an empty account', refuse(429, 'insufficient_quota', 1), { ending: 'credential' }],
    ['a long outage', refuse(503), { ending: 'outage', resetsAt: expect.any(String) }],
    ['overload in mid-response', failMidway('server_is_overloaded'), { ending: 'outage' }],
    [
      'any other refusal',
      refuse(400, 'Not verified.'),
      { ending: 'refused', detail: expect.stringContaining('Not verified.') },
    ],
    ['a spent allowance', run('true'), { ending: 'allowance', costUsd: 3 * COST_OF_A_TURN }],
  ])('%s ends the run, and its work is kept', async (_name, reply, expected) => {
    const world = new World();
    const { order } = await withCodex(world, run('touch work'), reply);
    expect(await world.run(order({ allowanceUsd: 0.6 }))).toMatchObject({ ...expected, changes: ['A work'] });
  });

  test("rides out overload and a short rate limit, at the role's effort and through the runner's proxy", async () => {
    const world = new World();
    const tunnels = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      const onward = connect(Number(url.split(':')[1]), '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => {});
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    world.env.HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`;
    const { order, requests } = await withCodex(
      world,
      refuse(503, 'Busy.', 0),
      refuse(429, 'Slow down.', 1),
      say('{}'),
    );
    expect(await world.run(order({ effort: 'xhigh' }))).toMatchObject({ ending: 'complete', costUsd: COST_OF_A_TURN });
    expect(requests.map(({ body }) => body.reasoning.effort)).toEqual(['xhigh', 'xhigh', 'xhigh']);
    expect(tunnels).toContain(new URL(world.env.OPENAI_BASE_URL).host);
  });

  test('does not run a model at less effort than its role names', async () => {
    const world = new World();
    const { order, requests } = await withCodex(world, refuse(400, "Unsupported value: 'max'."));
    const { ending, costUsd } = await world.run(order({ model: 'gpt-5.5', effort: 'max' }));
    expect([ending, costUsd, requests.map(({ body }) => body.reasoning.effort)]).toEqual(['refused', 0, ['max']]);
  });

  test('refuses a model that has no price', async () => {
    const world = new World();
    const { order, requests } = await withCodex(world, say('{}'));
    expect(await world.run(order({ price: undefined }))).toMatchObject({
      ending: 'unequipped',
      costUsd: 0,
      detail: expect.stringContaining('prices'),
    });
    expect(requests).toEqual([]);
  });

  test("judges another engine's work in a real job", async () => {
    const runner = new World();
    const criteria = ['1.1', '1.2'].map((id) => ({ id, status: 'PASS', evidence: 'Read it.' }));
    const verdict = { verdict: 'PASS', criteria, findings: [], summary: 'Sound.' };
    const { requests } = await withCodex(runner, run('cat src/greet1.js'), say(JSON.stringify(verdict)));
    const { repo } = await startStack({
      sandbox: true,
      config: { roles: { evaluator: { engine: 'codex', model: 'scripted' } }, prices: { scripted: PRICE } },
      github: {
        secrets: { OPENAI_API_KEY: KEY },
        runnerEnv: {
          PATH: `${runner.bin}:${dirname(process.execPath)}:/usr/bin:/bin`,
          OPENAI_BASE_URL: runner.env.OPENAI_BASE_URL,
        },
      },
    });
    const job = await repo.openIssue();
    await job.driveTo(({ sprints }) => sprints[0]?.status === 'landed');

    expect(JSON.stringify(requests[1].body)).toContain('Attempt 1 for 1.');
    const [{ order, summary }] = job.evidence('evaluator');
    expect(summary).toBe('Sound.');
    expect(job.facts('closed').find((fact) => fact.order === order).costUsd).toBe(2 * COST_OF_A_TURN);
  });
});
