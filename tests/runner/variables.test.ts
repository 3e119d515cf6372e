import { expect, test } from 'vitest';
import { answer, bash, inTurns } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { withClaude } from './with-claude.ts';
import { check, SANDBOXED, World } from './world.ts';

const variablesIn = (output) =>
  Object.fromEntries([...output.matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1)));
/** What the shell sets, and what leads to the sandbox's proxy. */
const UNAVOIDABLE =
  /^(_|PWD|OLDPWD|SHLVL|SLIPWAY_LAUNCH|SANDBOX_RUNTIME|GIT_CONFIG_PARAMETERS|GIT_SSH_COMMAND)$|proxy/i;
/** What leads Java and Apple's programs to the order's folders and the proxy. */
const FOR_TOOLS = /^(JAVA_TOOL_OPTIONS|GRADLE_OPTS|DIRHELPER_\w+|CFFIXED_\w+|CLANG_\w+|MAC_\w+|xcrun_db)$/;

test("commands get CI=true and the runner's own settings, and Claude Code's get the same", async () => {
  const world = new World();
  const own = { SHELL: '/bin/sh', LC_COLLATE: 'C' };
  Object.assign(world.env, own, { NO_COLOR: '1', JAVA_TOOL_OPTIONS: '-Xmx1g' });
  const { agent, requests } = await withClaude(world, inTurns(bash('env'), answer({})));
  const sandbox = { ...SANDBOXED, enabled: hasSandbox(), env: ['JAVA_TOOL_OPTIONS'] };
  const { checks } = await world.run({ sandbox, checks: [check('env')], agent: agent('builder') });

  const seen = Object.fromEntries(
    Object.entries(variablesIn(checks[0].output)).filter(([name]) => !UNAVOIDABLE.test(name) && !FOR_TOOLS.test(name)),
  );
  const folder = expect.any(String);
  expect(seen).toEqual({
    ...own,
    CI: 'true',
    PATH: folder,
    HOME: folder,
    TMPDIR: folder,
    PORT: expect.stringMatching(/^\d+$/),
  });

  const agents = variablesIn(requests.at(-1).results[0]);
  expect(agents).toMatchObject(seen);
  expect(agents.JAVA_TOOL_OPTIONS).toMatch(/-Xmx1g$/);
  expect(agents.JAVA_TOOL_OPTIONS).toBe(variablesIn(checks[0].output).JAVA_TOOL_OPTIONS);
  for (const name of ['NO_COLOR', 'AI_AGENT', 'CLAUDECODE', 'ANTHROPIC_BASE_URL'])
    expect(agents).not.toHaveProperty(name);
});
