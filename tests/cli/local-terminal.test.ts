import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { holdPage } from '../../src/cli/local/hold.ts';
import { renderMarkdown } from '../../src/cli/local/render-markdown.ts';
import { hintFor, readReply } from '../../src/cli/local/replies.ts';
import { requireCredentials, runnerSettings } from '../../src/cli/local/runner-settings.ts';
import { Config } from '../../src/schema/config.ts';
import { HoldRule } from '../../src/schema/wait.ts';
import { World } from '../simulation/world.ts';
import { contextOf } from '../views/stage.ts';

test.each([
  ['gate', 'Yes', { approve: true }],
  ['gate', 'revise Add due dates', { comment: '/slipway revise Add due dates' }],
  ['gate', '/slipway replan', { comment: '/slipway replan' }],
  ['gate', '', undefined],
  ['gate', 'no', undefined],
  ['gate', 'yes but add due dates', undefined],
  ['gate', 'revise', undefined],
  ['hold', 'yes', undefined],
  ['hold', 'retry 2 use a queue', { comment: '/slipway retry 2 use a queue' }],
  ['hold', 'budget 40', { comment: '/slipway budget 40' }],
  ['decision', 'yes', { comment: '/slipway answer d1 yes' }],
  ['decision', 'retry on failure', { comment: '/slipway answer d1 retry on failure' }],
  ['decision', '', undefined],
])('at a %s, typing "%s" gives %j', (kind, line, reply) => {
  expect(readReply({ kind, id: 'd1' } as never, line)).toEqual(reply);
});

test.each(HoldRule.options)('a %s hold asks for nothing that needs GitHub, and only for replies that work', (rule) => {
  const hold = { kind: 'hold', id: 'h1', rule, task: 'sprint:2' } as const;
  const context = contextOf(new World().start());
  const hint = hintFor(context.ledger, hold);
  expect(holdPage(context, hold) + hint).not.toMatch(/comment|pull request|Actions|\/slipway /i);
  for (const [, typed] of hint.matchAll(/"(.*?)"/g)) expect(readReply(hold, `${typed} 40`)).toBeDefined();
});

test('Markdown reads plainly, within the width', () => {
  const markdown = `## Plan\n\n**Bump** [minor](http://127.0.0.1/x)<br>a &lt; b\n\n- [x] one two three four five six seven\n\n| A | B |\n| - | - |\n| 1 | 2 |`;
  expect(stripVTControlCharacters(renderMarkdown(markdown, 28))).toBe(
    'Plan\n\nBump minor\na < b\n\n[x] one two three four five\n    six seven\n\nA · B\n1 · 2',
  );
});

test("an agent's text cannot drive the terminal", () => {
  const shown = renderMarkdown('a \u001b[2J b &#13; c \u202e d\n\n```\n\u001b]0;title\u0007\n```\n\n<p>\u009b1A</p>');
  expect(shown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});

test("the runner gets the account's toolchains and registries, and its keys only as secrets", () => {
  const account = {
    HOME: '/home/ada',
    npm_config_registry: 'http://127.0.0.1:1',
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:2',
  };
  const secrets = { ANTHROPIC_API_KEY: 'dummy', DATABASE_URL: 'dummy' };
  const env = { ...account, ...secrets, OPENAI_API_KEY: '', GITHUB_TOKEN: 'dummy', INPUT_ORDER: '1-1' };
  const settings = runnerSettings(env, Config.parse({ sandbox: { env: ['DATABASE_URL'] } }), '/state');

  expect(settings.secrets).toEqual(secrets);
  expect(settings.runnerEnv).toMatchObject({
    ...account,
    XDG_CACHE_HOME: '/state/runner-cache',
    SLIPWAY_STATE_DIR: '/state',
  });
  expect(Object.values(settings.runnerEnv)).not.toContain('dummy');
  expect(settings.runnerEnv).not.toHaveProperty('INPUT_ORDER');
});

test('every engine in use needs its credential', () => {
  const config = Config.parse({ roles: { evaluator: { engine: 'codex' } } });
  expect(() => requireCredentials({}, config)).toThrow('ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN');
  expect(() => requireCredentials({ CLAUDE_CODE_OAUTH_TOKEN: 'dummy' }, config)).toThrow('OPENAI_API_KEY');
  expect(() => requireCredentials({}, Config.parse({ engine: { command: ['agent'] } }))).not.toThrow();
});
