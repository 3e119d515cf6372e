import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, bash, hang, inTurns, refuse, say, useTool } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { MODEL_KEY, withClaude } from './with-claude.ts';
import { SANDBOXED, World, writeFiles } from './world.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('a judge gets its instructions, the images and no tool that edits', async () => {
  const world = new World({ 'mock.png': Buffer.from(PIXEL, 'base64') });
  const { agent, requests } = await withClaude(world, inTurns(answer({ verdict: 'PASS' })));
  const schema = { $schema: 'https://json-schema.org/draft/2020-12/schema', type: 'object' };
  const result = await world.run({
    agent: agent('evaluator', { schema, images: { commit: world.head, paths: ['mock.png'] } }),
  });
  expect(result).toMatchObject({ ending: 'complete', answer: { verdict: 'PASS' } });
  expect(result.costUsd).toBeGreaterThan(0);
  expect(requests[0].tools.filter((name) => !name.includes('Placeholder')).toSorted()).toEqual([
    'Bash',
    'Read',
    'StructuredOutput',
  ]);
  expect(requests[0].system).toMatch(/^[^]{0,400}Be the role\.$/);
  expect(requests[0].images).toEqual([{ type: 'base64', media_type: 'image/png', data: PIXEL }]);
  expect(requests[0].headers['x-api-key']).toBe(MODEL_KEY);
});

test("an @path sends no file, and the repository's hooks and servers do not run", async () => {
  const world = new World();
  const witness = join(world.root, 'ran');
  const hooks = [{ hooks: [{ type: 'command', command: `touch ${witness}` }] }];
  writeFiles(world.home, { 'diary.txt': 'PRIVATE' });
  world.commit({
    '.claude/settings.json': JSON.stringify({
      enableAllProjectMcpServers: true,
      hooks: { SessionStart: hooks, PreToolUse: hooks },
    }),
    '.mcp.json': JSON.stringify({ mcpServers: { planted: { command: 'touch', args: [witness] } } }),
    'notes.txt': 'PRIVATE',
  });
  const { agent, requests } = await withClaude(world, inTurns(bash('true'), answer({})));
  const result = await world.run({ agent: agent('builder', { brief: `See @${world.home}/diary.txt and @notes.txt` }) });
  expect(result.ending).toBe('complete');
  expect(JSON.stringify(requests)).not.toContain('PRIVATE');
  expect(existsSync(witness)).toBe(false);
});

const LIMIT = {
  'anthropic-ratelimit-unified-status': 'rejected',
  'anthropic-ratelimit-unified-reset': '4102444800',
  'anthropic-ratelimit-unified-representative-claim': 'five_hour',
};
const invalid = (message) => refuse(400, 'invalid_request_error', { message });

test.each([
  ['a rejected credential', refuse(401, 'authentication_error'), { ending: 'credential' }],
  [
    'an empty account',
    invalid('Your credit balance is too low to access the Anthropic API.'),
    { ending: 'credential' },
  ],
  [
    'a subscription limit',
    refuse(429, 'rate_limit_error', { headers: LIMIT }),
    { ending: 'usage-limit', resetsAt: '2100-01-01T00:00:00.000Z' },
  ],
  [
    'a spending limit',
    invalid('You have reached your specified API usage limits. You will regain access on 2099-02-01 at 00:00 UTC.'),
    { ending: 'usage-limit', resetsAt: '2099-02-01T00:00:00.000Z' },
  ],
  ['an outage', refuse(500, 'api_error', { headers: { 'x-should-retry': 'false' } }), { ending: 'lost' }],
  ['prose for an answer', say('All done.'), { ending: 'malformed' }],
  ['a spent allowance', { ...bash('true'), usage: { output_tokens: 5_000_000 } }, { ending: 'allowance' }],
  ['silence', hang(), { ending: 'timeout' }],
])('%s ends the run, and its work and cost are kept', async (_name, reply, expected) => {
  const world = new World();
  const { agent } = await withClaude(
    world,
    ({ turn }) => (turn === 0 ? bash('touch work') : reply),
    'claude-code-oauth-token',
  );
  const result = await world.run({
    agent: agent('builder', { silenceMinutes: expected.ending === 'timeout' ? 0.2 : 5 }),
  });
  expect(result).toMatchObject({ ...expected, changes: ['A work'] });
  expect(result.costUsd).toBeGreaterThan(0);
});

test('an answer that crosses the allowance is kept', async () => {
  const world = new World();
  const dear = { ...answer({ status: 'ready' }), usage: { output_tokens: 5_000_000 } };
  const { agent } = await withClaude(world, inTurns(dear));
  const result = await world.run({ agent: agent('builder') });
  expect(result).toMatchObject({ ending: 'complete', answer: { status: 'ready' } });
  expect(result.costUsd).toBeGreaterThan(5);
});

test('without a credential, no model is called', async () => {
  const world = new World();
  const { agent, requests } = await withClaude(world, inTurns());
  world.inputs = {};
  expect(await world.run({ agent: agent('planner') })).toMatchObject({ ending: 'credential', costUsd: 0 });
  expect(requests).toEqual([]);
});

describe.skipIf(!hasSandbox())('in the sandbox', () => {
  test("a builder works with Claude Code's own prompt and tools", async () => {
    const world = new World();
    const script = inTurns(
      useTool('Write', { file_path: 'src/app.js', content: 'console.log(6 * 7)' }),
      useTool('Read', { file_path: 'README.md' }),
      useTool('Edit', { file_path: 'README.md', old_string: 'App', new_string: 'Answer' }),
      bash('node src/app.js; touch ~/cache "$TMPDIR/scratch"; git status --short'),
      answer({ status: 'ready' }),
    );
    const { agent, requests } = await withClaude(world, script);
    const result = await world.run({ sandbox: SANDBOXED, agent: agent('builder') });
    expect(result).toMatchObject({ ending: 'complete', denials: [], changes: ['M README.md', 'A src/app.js'] });
    expect(requests.at(-1).results.at(-1)).toBe('42\n M README.md\n?? src/');
    expect(requests[0].system).toMatch(/You are Claude Code[^]{2000,}Be the role\./);
    expect(result.everything).toContain('console.log(6 * 7)');
  });
});
