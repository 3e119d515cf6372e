import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../../src/schema/package.ts';
import { Role } from '../../../src/schema/role.ts';
import { answer, bash, CLAUDE_BINARY, startModelServer, useTool } from '../model-server.ts';
import { sprint } from '../projects.ts';
import { grades, HONEST_ANSWERS, PRD } from '../scripted-agent-honest.ts';

const openingOf = (role) => readFileSync(packagePath('agents', `${role}.md`), 'utf8').split('\n')[0];

const criteriaIn = (prompt) =>
  [...(prompt.split('## Criteria')[1]?.split('\n## ')[0] ?? '').matchAll(/\bid"?: ?["']?([\w.]+)/g)].map(([, id]) => ({
    id,
  }));

/** A judge's answer that meets every criterion in its brief. */
export const passing = ({ prompt }) => HONEST_ANSWERS.evaluator({ criteria: criteriaIn(prompt) });

const read = (file_path) => useTool('Read', { file_path });
const write = (file_path, content) => useTool('Write', { file_path, content });
const edit = (file_path, old_string, new_string) => useTool('Edit', { file_path, old_string, new_string });

const GREETING_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greet } from '../src/greet.js';

test('greets', () => assert.equal(greet('you'), 'Hello, you'));
`;

/** What the model says to each role, turn by turn, to add greetings to the JavaScript project. */
const GREETINGS = {
  'prd-writer': () => [answer({ title: 'Greetings', prd: PRD })],
  architect: () => [answer({ findings: [], summary: 'Sound.' })],
  planner: () => [answer({ bump: 'minor', sprints: [sprint(1, ['src/greet.js', 'test/greet.test.js'])] })],
  builder: () => [
    write('src/greet.js', "export const greet = (name) => 'Hello, ' + name;\n"),
    write('test/greet.test.js', GREETING_TEST),
    bash('node --test'),
    answer({ status: 'ready', summary: 'Greets by name.' }),
  ],
  evaluator: (request) => [bash('git diff --name-only base'), answer(passing(request))],
  'doc-writer': () => [
    read('README.md'),
    edit('README.md', 'numbers.', 'numbers, and greets people.'),
    answer({ status: 'ready', summary: 'The README tells of greetings.' }),
  ],
  'design-evaluator': (request) => [answer({ ...passing(request), grades: grades(5) })],
};

/**
 * The pinned Claude Code, against a scripted model. `github` is for the stand-in, and `requestsOf(role)` is what the
 * model was sent. A role's script takes a request, and gives the replies of that whole conversation.
 */
export async function claudeOnRunner(scripts = {}, whenDone = onTestFinished) {
  const roleOf = ({ system }) => Role.options.find((role) => system.includes(openingOf(role)));
  const model = await startModelServer(
    (request) => ({ ...GREETINGS, ...scripts })[roleOf(request)](request)[request.turn],
  );
  const bin = mkdtempSync(join(tmpdir(), 'stack-bin-'));
  symlinkSync(CLAUDE_BINARY, join(bin, 'claude'));
  whenDone(() => {
    model.close();
    rmSync(bin, { recursive: true });
  });
  const PATH = [bin, dirname(process.execPath), '/usr/bin', '/bin', '/usr/local/bin', '/opt/homebrew/bin'].join(
    delimiter,
  );
  return {
    github: {
      secrets: { ANTHROPIC_API_KEY: 'stand-in-model-key' },
      runnerEnv: { PATH, ANTHROPIC_BASE_URL: model.url },
    },
    requestsOf: (role) => model.requests.filter((request) => roleOf(request) === role),
  };
}
