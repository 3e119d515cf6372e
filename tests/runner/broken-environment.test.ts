import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasSandbox } from '../support/needs.ts';
import { serve } from './action-process.ts';
import { untouched } from './untouched.ts';
import { answering, check, SANDBOXED, World } from './world.ts';

const PROJECT = { 'test.sh': 'no-such-tool', 'src/app.js': '', 'test/app.test.js': '' };
/** A command that fails in the words of a tool which the test runner need not have. */
const saying = (run, words, kind) => check(`cat <<'END'\n${words}\nEND\nexit 1 # ${run}`, kind);

const NO_SCRIPT = saying('npm run lint', 'npm error Missing script: "lint"', 'lint');
const NO_MODULE = saying('python3 -m pytest', '/usr/bin/python3: No module named pytest');
const OFFLINE = saying('npm ci', 'npm error code EAI_AGAIN', 'setup');

function before(role, checks, { files = PROJECT, promised = { text: '', files: [] }, ...order } = {}) {
  const world = new World(files);
  const isPlanner = role === 'planner';
  return world.run({
    onRed: 'continue',
    checks: isPlanner ? checks : [],
    untouched: untouched(world, checks, { examine: isPlanner ? 'here' : 'first', promised }),
    agent: world.agent(role, answering()),
    ...order,
  });
}

test.each([
  [
    'a missing program',
    check('no-such-tool --all'),
    /`commands.test` cannot start: the program no-such-tool[^]*command not found/,
  ],
  ['a missing file', check('node scripts/lint.js', 'lint'), /`commands.lint` cannot start: the file scripts\/lint.js/],
  [
    'a missing check',
    { ...check('./audit.sh', 'check'), name: 'audit' },
    /"audit" in `checks` cannot start: the file .\/audit.sh/,
  ],
  [
    'no Docker',
    saying('', 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock.'),
    /could not connect.*Docker/,
  ],
  [
    'Xcode inside a script',
    saying('make test', 'xcodebuild[31:74] CoreSimulatorService connection became invalid.'),
    /`commands.test` uses something that the Mac's sandbox refuses: xcodebuild[^]*not supported/,
  ],
  [
    'a uv that crashes in the sandbox',
    saying('uv sync', 'panicked at dynamic_store.rs:154:1:\nAttempted to create a NULL object.', 'setup'),
    /`commands.setup` uses something that the Mac's sandbox refuses: Attempted[^]*update it/,
  ],
  ['a missing script', NO_SCRIPT, /`commands.lint` cannot start: the script lint/],
  ['a missing module', NO_MODULE, /`commands.test` cannot start: the module pytest/],
  [
    'a full disk',
    saying('npm ci', 'npm error ENOSPC: no space left on device', 'setup'),
    /`commands.setup` ran out of disk space/,
  ],
  [
    'a closed port',
    saying('', 'Error: connect ECONNREFUSED 127.0.0.1:5432'),
    /could not connect.*5432\n.*`sandbox.network`.*`services`/,
  ],
])('no builder is called after %s', async (_, broken, words) => {
  const result = await before('builder', [broken]);
  expect(result).toMatchObject({ ending: 'environment', costUsd: 0, detail: expect.stringMatching(words) });
});

test('a command that outlasts its time is found before the builder is called', async () => {
  const { ending, detail } = await before('builder', [check('echo waiting; sleep 60')], { commandMinutes: 0.01 });
  expect(ending).toBe('environment');
  expect(detail).toMatch(/`commands.test` timed out[^]*`commands.timeout`[^]*waiting/);
});

test.skipIf(!hasSandbox() || process.platform !== 'linux')('a refused host is named', async () => {
  const host = await serve((_request, response) => response.end());
  const { detail } = await before('builder', [check(`curl -sf --noproxy none ${host}`)], { sandbox: SANDBOXED });
  expect(detail).toContain('refused a connection to 127.0.0.1.\nAdd it to `sandbox.network`');
});

test('a registry that cannot be reached is tried again before it is a hold', async () => {
  expect((await before('builder', [OFFLINE], { resumes: ['1-8'] })).ending).toBe('lost');
  expect((await before('builder', [OFFLINE], { resumes: ['1-8', '1-9'] })).ending).toBe('environment');
});

test.each([
  [
    'a base that is only red',
    saying('', 'ok 1 - survives connect ECONNREFUSED\nnot ok 2 - gives 503 Service Unavailable'),
    {},
  ],
  ['a new product', check('no-such-tool'), { files: { 'README.md': '' } }],
  ['a script that a sprint delivers', NO_SCRIPT, { promised: { text: '', files: ['package.json'] } }],
  ['a file that a sprint delivers', check('./scripts/test.sh'), { promised: { text: '', files: ['scripts'] } }],
  ['a module that a sprint delivers', NO_MODULE, { promised: { text: '', files: ['src/pytest/__main__.py'] } }],
  [
    'a tool that a sprint adds',
    check('sh test.sh'),
    { promised: { text: 'Add no-such-tool', files: ['package.json'] } },
  ],
  ['the first tests', saying('npm test', 'Missing script: "test"'), { files: { 'app.js': '' } }],
])('the builder is called for %s', async (_, red, settings) => {
  const result = await before('builder', [red], settings);
  expect(result).toMatchObject({ ending: 'complete', costUsd: 0.25 });
  expect(result.untouched.checks[0].status).not.toBe('passed');
});

test('a planner is called only for what a plan could mend', async () => {
  const endingOf = async (checks, text = '') => (await before('planner', checks, { promised: { text } })).ending;
  const viaScript = check('sh test.sh');
  expect(await endingOf([check('no-such-tool')])).toBe('environment');
  expect(await endingOf([check('true', 'setup'), viaScript])).toBe('environment');
  expect(await endingOf([viaScript])).toBe('complete');
  expect(await endingOf([NO_SCRIPT])).toBe('complete');
  expect(await endingOf([check('true', 'setup'), viaScript], 'Test with no-such-tool.')).toBe('complete');
});

test("an obstacle in a candidate's checks is a hold only if the base meets it too", async () => {
  const world = new World({ 'run.sh': 'linter' });
  world.install('linter', 'true');
  const checks = [check('sh run.sh', 'lint')];
  const terms = untouched(world, checks);
  world.commit({ 'run.sh': 'lintr' });
  expect(await world.run({ checks, untouched: terms })).toMatchObject({
    ending: 'complete',
    checks: [{ status: 'unstartable' }],
  });
  world.commit({ 'run.sh': 'linter -q' });
  world.install('linter', 'echo "linter: engine: not found"; exit 127');
  expect((await world.run({ checks, untouched: terms })).ending).toBe('environment');
});

test('the failing lines of a long run are kept with its end', async () => {
  const { checks } = await new World().run({ checks: [check('echo "not ok 1 - adds"; seq -f "ok %g" 9000; false')] });
  expect(checks[0].output).toMatch(/^not ok 1 - adds\n…\n[^]*ok 9000\n$/);
});

test("a missing toolchain is no sprint's to deliver, though its files are named after it", async () => {
  const promised = { text: 'Let it go.', files: ['main.nolang', 'nolang.mod'] };
  expect((await before('builder', [check('nolang build', 'build')], { promised })).ending).toBe('environment');
  expect(
    (await before('planner', [check('nolang build', 'build')], { promised: { text: 'Use nolang.' } })).ending,
  ).toBe('environment');
});

test.each([
  ['environment', "test('asks', () => fetch('http://127.0.0.1:59871/'));"],
  [
    'complete',
    "test('retries', () => console.warn('connect ECONNREFUSED 127.0.0.1:59871'));\ntest('adds', () => assert(false));",
  ],
])('a refused connection counts only in a test that fails: %s', async (ending, tests) => {
  const files = { 'app.test.cjs': `const test = require('node:test'), assert = require('assert');\n${tests}` };
  expect((await before('builder', [check('node --test')], { files })).ending).toBe(ending);
});

test('a base that fails, and then hangs when it is tried again, is only red', async () => {
  const tried = join(new World().root, 'tried');
  const slow = check(`test -e ${tried} && sleep 60; touch ${tried}; echo "not ok 1 - adds"; false`);
  const { ending, untouched: base } = await before('builder', [slow], { commandMinutes: 0.02 });
  expect([ending, base.checks[0].output]).toEqual(['complete', 'not ok 1 - adds\n']);
});
