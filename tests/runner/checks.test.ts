import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { answering, check, World } from './world.ts';

const statuses = ({ checks }) => checks.map(({ status }) => status);

test('every check runs in order; a failure starts them over, and a repeated command runs once', async () => {
  const world = new World();
  const commands = [
    'echo a >> ran; false',
    `test -e ${world.root}/flake || { touch ${world.root}/flake; echo flaked; false; }`,
    'no-such-tool',
    'echo b >> ran',
    'echo b >> ran',
    'cat ran',
  ];
  const result = await world.run({
    checks: commands.map((run) => check(run)),
    agent: world.agent('evaluator', answering()),
  });
  expect(statuses(result)).toEqual(['failed', 'flaky', 'unstartable', 'passed', 'passed', 'passed']);
  expect([result.checks[1].output, result.checks[5].output]).toEqual(['flaked\n', 'a\nb\n']);
  expect(result).toMatchObject({ ending: 'complete', costUsd: 0 });
  expect(result.answer).toBeUndefined();
});

test('a command of several lines fails when any line does', async () => {
  const commands = ['false\ntrue', 'true\ntrue', 'false; test $? = 1\n'];
  const result = await new World().run({ checks: commands.map((run) => check(run)) });
  expect(statuses(result)).toEqual(['failed', 'passed', 'passed']);
});

test('a failed set-up is red, unless it could not download', async () => {
  const world = new World();
  const after = (message) => world.run({ checks: [check(`echo '${message}'; false`, 'setup'), check('true')] });
  const red = await after('npm error code E404');
  expect([red.ending, ...statuses(red)]).toEqual(['complete', 'failed', 'not-run']);
  for (const message of ['npm error code EAI_AGAIN', 'Caused by: download of config.json failed'])
    expect(await after(message)).toMatchObject({ ending: 'lost', costUsd: 0 });
});

test('a hanging check fails, and the order completes', async () => {
  const result = await new World().run({ commandMinutes: 0.01, checks: [check('sleep 600'), check('true')] });
  expect([result.ending, ...statuses(result)]).toEqual(['complete', 'failed', 'not-run']);
  expect(result.checks[0].output).toContain('did not finish in time');
});

test('a flood of output is cut to its end', async () => {
  const { checks } = await new World().run({ checks: [check('yes 0123456789 | head -c 40000000; echo the end')] });
  expect(checks[0].output).toMatch(/the end\n$/);
});

test('the baseline is counted on the base, in a workspace and home of its own', async () => {
  const suite = (count) =>
    `const { test } = require('node:test'); for (let n = 0; n < ${count}; n++) test('t' + n, () => {});`;
  const world = new World({ 'a.test.js': suite(3) });
  const base = world.head;
  world.commit({ 'a.test.js': suite(2) });
  const tests = check('mkdir once ~/once && node a.test.js');
  const result = await world.run({ base, baseline: [tests], checks: [tests] });
  expect([result.baseline[0].tests?.passed, result.checks[0].tests?.passed]).toEqual([3, 2]);
});

const NODE_TEST = "const { test, describe } = require('node:test');\n";
const ADDS = `${NODE_TEST}require('../main.js');\ntest('adds', () => {});\n`;

test('a test file that ends before its tests run fails the check', async () => {
  const world = new World({
    'web/main.js': 'process.exit(0);',
    'web/test/add.test.js': ADDS,
    'README.md': 'Try --test-only.',
  });
  const commands = [
    'node --test --test-reporter=tap',
    'cd web && node --test --test-reporter=spec',
    'echo "✔ test/add.test.js (1.5ms)"; : > web/test/add.test.js',
  ];
  const { checks } = await world.run({ checks: commands.map((run) => check(run)) });
  expect(statuses({ checks })).toEqual(['failed', 'failed', 'failed']);
  for (const { output } of checks) expect(output).toContain('None of the tests in web/test/add.test.js ran');
});

test('helpers, conditional tests and filtered runs may pass without a test', async () => {
  const world = new World({
    'main.js': '',
    'test/add.test.js': ADDS,
    'test/helper.js': `${NODE_TEST}/*\ntest('old', () => {});\n*/\nexports.shared = () => {\n  test('a', () => {});\n};\n`,
    'test/own.test.js': "const test = (name, body) => body();\ntest('plain', () => {});\n",
    'test/mac.test.js': `${NODE_TEST}if (process.env.MAC) {\n  test('mac', () => {});\n}\n`,
    'test/db.test.js': `${NODE_TEST}if (!process.env.DB) process.exit(0);\ntest('db', () => {});\n`,
    'test/group.test.js': `${NODE_TEST}describe(__filename, () => test('in', () => {}));\ntest('out', () => {});\n`,
    'test/named.test.js': `${NODE_TEST}test('test/named.test.js', () => {});\n`,
    'test/lint.test.js': `${NODE_TEST}for (const file of ['main.js', 'test/add.test.js']) test(file, () => {});\n`,
    'some.sh': 'echo "✔ test/add.test.js (1.5ms)" # as Node 22 does with --test-name-pattern',
  });
  const commands = [
    'node --test --test-reporter=tap',
    'node --test --test-reporter=spec',
    'node --test --test-name-pattern=none; sh some.sh',
    'sh some.sh',
  ];
  const result = await world.run({ checks: commands.map((run) => check(run)) });
  expect(statuses(result)).toEqual(['passed', 'passed', 'passed', 'passed']);
});

test('downloads are kept by lockfile, and owe nothing to an agent or to other code', async () => {
  const world = new World({ 'package-lock.json': '1', 'hook.sh': 'echo poison > ~/.cache/dep' });
  const download = `mkdir -p ~/.cache; test -e ~/.cache/dep || { cp package-lock.json ~/.cache/dep; echo x >> ${world.root}/downloads; }`;
  const checks = [check(`${download}; cat ~/.cache/dep ${world.root}/downloads; sh hook.sh`, 'setup')];
  const setUp = async (agent) => (await world.run({ checks, agent })).checks[0].output;
  expect(await setUp(world.agent('builder', `echo poison > ~/.cache/dep; ${answering()}`))).toBe('1x\n');
  world.commit({ 'hook.sh': '' });
  expect(await setUp()).toBe('1x\n');
  world.commit({ 'package-lock.json': '2' });
  expect(await setUp()).toBe('2x\nx\n');
});

test("downloads are made with the repository's settings for Cargo", async () => {
  const world = new World({ 'Cargo.lock': '', '.cargo/config.toml': 'mirror ', 'rust-toolchain.toml': 'pin' });
  const download =
    'mkdir -p ~/.cargo/git; test -e ~/.cargo/git/dep || cat .cargo/config.toml rust-* > ~/.cargo/git/dep';
  const { checks } = await world.run({ checks: [check(`${download}; cat ~/.cargo/git/dep`, 'setup')] });
  expect(checks[0].output).toBe('mirror pin');
});

test('downloads that Go leaves read-only are kept in a form that the account can delete', async () => {
  const world = new World({ 'go.sum': '' });
  await world.run({ checks: [check('mkdir -p ~/go/pkg/mod/dep && chmod a-w ~/go/pkg/mod/dep', 'setup')] });
  const shelf = join(new Cache({ HOME: world.home }).root, 'dependencies');
  const modes = readdirSync(shelf).map((entry) => statSync(join(shelf, entry, 'go/pkg/mod/dep')).mode & 0o200);
  expect(modes).toEqual([0o200]);
});
