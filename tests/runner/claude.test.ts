import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, bash, hang, inTurns, refuse, say, useTool } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { serve } from './action-process.ts';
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
  ['an outage', refuse(500, 'api_error', { headers: { 'x-should-retry': 'false' } }), { ending: 'outage' }],
  [
    'a distant retry-after',
    refuse(529, 'overloaded_error', { headers: { 'retry-after': '3600' } }),
    { ending: 'outage', resetsAt: expect.any(String) },
  ],
  [
    'any other refusal',
    invalid('Output blocked by content filtering policy'),
    { ending: 'refused', detail: expect.stringContaining('Output blocked by content filtering policy') },
  ],
  [
    'a safety refusal',
    { ...say('I cannot help with that.'), stopReason: 'refusal' },
    { ending: 'refused', detail: expect.stringContaining('The model provider said:\nAPI Error') },
  ],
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

test('an outage from the first request on costs nothing', async () => {
  const world = new World();
  const { agent } = await withClaude(world, () =>
    refuse(529, 'overloaded_error', { headers: { 'retry-after': '3600' } }),
  );
  expect(await world.run({ agent: agent('builder', { effort: 'high' }) })).toMatchObject({
    ending: 'outage',
    costUsd: 0,
  });
});

test('an answer that crosses the allowance is kept', async () => {
  const world = new World();
  const dear = { ...answer({ status: 'ready' }), usage: { output_tokens: 5_000_000 } };
  const { agent } = await withClaude(world, inTurns(dear));
  const result = await world.run({ agent: agent('builder') });
  expect(result).toMatchObject({ ending: 'complete', answer: { status: 'ready' } });
  expect(result.costUsd).toBeGreaterThan(5);
});

test('overload and a short rate limit are ridden out in the same run', async () => {
  const world = new World();
  const replies = [
    bash('touch work'),
    refuse(529, 'overloaded_error'),
    refuse(429, 'rate_limit_error', { headers: { 'retry-after': '1' } }),
  ];
  const { agent, requests } = await withClaude(world, () => replies.shift() ?? answer({}));
  expect(await world.run({ agent: agent('builder') })).toMatchObject({ ending: 'complete', changes: ['A work'] });
  expect(requests.map(({ turn }) => turn)).toEqual([0, 1, 1, 1]);
});

test('a placeholder that follows a long, unfit answer is no answer', async () => {
  const world = new World();
  const schema = { type: 'object', required: ['summary'] };
  const script = inTurns(answer({ text: 'A grave fault. '.repeat(100) }), answer({ summary: 'test' }));
  const { agent } = await withClaude(world, script);
  const result = await world.run({ agent: agent('reviewer', { schema }) });
  expect([result.ending, result.answer]).toEqual(['malformed', undefined]);
});

test("the model gets the role's effort, and commands get the checks' time", async () => {
  const world = new World();
  const { agent, requests } = await withClaude(world, inTurns(answer({})));
  const result = await world.run({
    timeoutMinutes: 45,
    commandMinutes: 30,
    agent: agent('builder', { effort: 'xhigh' }),
  });
  expect([result.ending, requests[0].body.output_config.effort]).toEqual(['complete', 'xhigh']);
  const tool = JSON.stringify(requests[0].body.tools.find(({ name }) => name === 'Bash'));
  expect(tool).toContain('1800000');
  expect(tool).not.toMatch(/\b(120000|600000)/);
});

test.each([
  ['an effort that the model lacks', { model: 'claude-sonnet-4-6', effort: 'xhigh' }, {}, 'roles.planner.effort'],
  ['Bedrock', {}, { CLAUDE_CODE_USE_BEDROCK: '1' }, 'CLAUDE_CODE_USE_BEDROCK'],
])('%s is refused before any spend', async (_name, settings, env, named) => {
  const world = new World();
  const { agent, requests } = await withClaude(world, inTurns(answer({})));
  Object.assign(world.env, env);
  const result = await world.run({ agent: agent('planner', settings) });
  expect(result).toMatchObject({ ending: 'unequipped', costUsd: 0, detail: expect.stringContaining(named) });
  expect(requests).toEqual([]);
});

test('without a credential, no model is called', async () => {
  const world = new World();
  const { agent, requests } = await withClaude(world, inTurns());
  world.inputs = {};
  expect(await world.run({ agent: agent('planner') })).toMatchObject({ ending: 'credential', costUsd: 0 });
  expect(requests).toEqual([]);
});

describe.skipIf(!hasSandbox())('in the sandbox', () => {
  const write = (file_path) => useTool('Write', { file_path, content: 'new' });

  test("a builder writes tools' settings and its temporary folder, and nothing else", async () => {
    const world = new World({ '.yarnrc': 'old', 'lefthook.yml': 'old' });
    writeFiles(world.home, { '.npmrc': 'old' });
    symlinkSync(world.home, join(world.repo, 'out'));
    world.commit({});
    const allowed = ['.cargo/config.toml', '.husky/pre-commit', '.npmrc', '.vscode/settings.json'];
    const refused = ['.git/config.x', '.claude/settings.json', 'out/.envrc', '../.npmrc', '~/.npmrc'];
    const { agent, requests } = await withClaude(
      world,
      ({ turn, results: [tmp] }) =>
        [
          bash('printf %s "$TMPDIR"'),
          write(`${tmp}/note`),
          ...[...allowed, ...refused].map(write),
          useTool('Read', { file_path: '.yarnrc' }),
          useTool('Edit', { file_path: '.yarnrc', old_string: 'old', new_string: 'new' }),
          bash('rm lefthook.yml; echo new > .git/config'),
          bash(`rm lefthook.yml; node -e 'fs.writeFileSync("out/.envrc", "")'`),
          bash('chmod +x .husky/pre-commit; cat "$TMPDIR/note" .vscode/settings.json'),
          answer({}),
        ][turn],
    );
    const result = await world.run({ sandbox: SANDBOXED, agent: agent('builder') });
    expect(result.changes).toEqual([...allowed.map((path) => `A ${path}`), 'M .yarnrc', 'D lefthook.yml']);
    expect(result.denials).toHaveLength(refused.length + 1);
    expect(requests.at(-1).results.at(-1)).toBe('newnew');
    expect([existsSync(join(world.home, '.envrc')), readFileSync(join(world.home, '.npmrc'), 'utf8')]).toEqual([
      false,
      'old',
    ]);
  });

  test('a judge reads its temporary folder, and its commands reach only the allowed hosts', async () => {
    const world = new World();
    const visits = [];
    const host = await serve((request, response) => response.end(String(visits.push(request.url))));
    const allowed = await serve((_request, response) => response.end('reached'));
    const command = `curl -sm 5 --noproxy '' http://${host}/`;
    const { agent, requests } = await withClaude(
      world,
      ({ turn, results: [tmp] }) =>
        [
          bash('echo seen > "$TMPDIR/note"; printf %s "$TMPDIR"'),
          useTool('Read', { file_path: `${tmp}/note` }),
          bash(command.replace(host, allowed)),
          bash('test -e "$CLAUDE_CODE_MESSAGING_SOCKET" || echo hidden'),
          bash(command),
          useTool('Bash', { command, allowed_domains: [host, '127.0.0.1'] }),
          useTool('Bash', { command, dangerouslyDisableSandbox: true }),
          answer({}),
        ][turn],
    );
    const sandbox = { ...SANDBOXED, network: [allowed] };
    expect((await world.run({ sandbox, agent: agent('evaluator') })).ending).toBe('complete');
    const [, note, reply, socket] = requests.at(-1).results;
    expect([note, reply]).toEqual([expect.stringContaining('seen'), 'reached']);
    if (process.platform === 'linux') expect(socket).toBe('hidden');
    expect(visits).toEqual([]);
  });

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
