import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { reservePort } from '../../src/runner/processes/own-port.ts';
import { killStrays } from '../../src/runner/processes/strays.ts';
import { refuseCaseCollisions, respellings } from '../../src/runner/workspace/letter-case.ts';
import { build } from './checkout.ts';
import { check, World, writeFiles } from './world.ts';

const dice = vi.hoisted(() => []);
vi.mock('node:crypto', async (original) => {
  const crypto = await original();
  return { ...crypto, randomInt: (limit) => dice.shift() ?? crypto.randomInt(limit) };
});

test('a port is not given twice, though nothing listens on it yet', async () => {
  const first = await reservePort();
  dice.push(first.port - 20_000);
  const second = await reservePort();
  for (const { release } of [first, second]) release();
  expect(dice).toEqual([]);
  expect(second.port).not.toBe(first.port);
});

test.each([
  ['no PORT', [], 'none'],
  ['the PORT that sandbox.env names', ['PORT'], '4567'],
])('a service and its `ready` both have %s', async (_name, env, port) => {
  const world = new World();
  world.env.PORT = '4567';
  const print = 'echo "${PORT:-none}"';
  const service = { ...check(`${print} > run; sleep 600`, 'service'), ready: `${print} > ready; test -s run` };
  const sandbox = { enabled: false, network: [], env };
  const { checks } = await world.run({ sandbox, checks: [service, check('cat run ready')] });
  expect(checks[1].output).toBe(`${port}\n${port}\n`);
});

test('a service leaves PORT to the commands', async () => {
  const service = { ...check('echo "${PORT:-none}" > seen; sleep 600', 'service'), ready: 'test -s seen' };
  const { checks } = await new World().run({ checks: [service, check('echo $(cat seen) $PORT')] });
  expect(checks[1].output).toMatch(/^none 2\d{4}$/m);
});

test('set-up that may not check a certificate holds at once, and blames no builder', async () => {
  const run = `echo "Max retries exceeded (SSLCertVerificationError('OSStatus -26276'))"; false`;
  expect(await new World().run({ checks: [check(run, 'setup')] })).toMatchObject({ ending: 'unequipped' });
});

test.skipIf(!['/usr/bin/lsof', '/usr/sbin/lsof'].some(existsSync))(
  'a stray with no mark is known by its folder, and a process with a parent is spared',
  async () => {
    const { home } = new World();
    const stray = String(execFileSync('sh', ['-c', 'sleep 600 >/dev/null 2>&1 & echo $!'], { cwd: home })).trim();
    const person = spawn('sleep', ['600'], { cwd: home });
    onTestFinished(() => void person.kill());
    await killStrays(home);
    const stateOf = (pid) => spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
    await vi.waitFor(() => expect(stateOf(stray)).toMatch(/^(Z.*)?$/));
    expect(stateOf(person.pid)).toMatch(/^[SR]/);
  },
);

test('the headless shell is preferred, by its real path, unless CHROME_PATH is set', () => {
  const { root } = new World();
  writeFiles(root, { '148/chrome-headless-shell': '', 'bin/chromium': '' });
  const link = join(root, 'chrome-headless-shell');
  symlinkSync('148/chrome-headless-shell', link);
  expect(findBrowser({ PATH: join(root, 'bin') }, link)).toBe(join(root, '148/chrome-headless-shell'));
  expect(findBrowser({ CHROME_PATH: join(root, 'bin/chromium') }, link)).toBe(join(root, 'bin/chromium'));
});

/** On a disk that heeds case, a second link makes two spellings lead to one file, as they do on a Mac. */
function alsoSpell(dir, path, other) {
  mkdirSync(dirname(join(dir, other)), { recursive: true });
  if (!existsSync(join(dir, other))) linkSync(join(dir, path), join(dir, other));
}

test('a rename that changes only case is part of the work', async () => {
  const script = 'mv README.md Readme.md; test -e README.md || ln Readme.md README.md';
  expect((await build(new World(), script)).changes).toEqual(['D README.md', 'A Readme.md']);
});

test('two tracked names for one file are refused, and two spellings of a folder are no rename', () => {
  const { home: dir } = new World();
  writeFiles(dir, { 'Docs/a': 'a', 'Docs/b': 'b' });
  alsoSpell(dir, 'Docs/b', 'docs/b');
  alsoSpell(dir, 'Docs/a', 'Docs/A');
  expect(() => refuseCaseCollisions({ dir }, ['Docs/A', 'Docs/a'])).toThrow('Docs/A and Docs/a are one file');
  expect(() => refuseCaseCollisions({ dir }, ['Docs/a', 'docs/b'])).not.toThrow();
  expect(respellings({ dir }, ['Docs/a', 'docs/b'], ['Docs/b'])).toEqual({ renamed: [], unchanged: ['Docs/b'] });
});
