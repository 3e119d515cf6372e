import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasSandbox } from '../support/needs.ts';
import { untouched } from './untouched.ts';
import { answering, check, SANDBOXED, World } from './world.ts';

/** While this file exists, the disk is reported to be full. No test fills a real one. */
const disk = vi.hoisted(() => ({ fullIf: '' }));
vi.mock('node:fs/promises', async (original) => {
  const fs = await original<typeof import('node:fs/promises')>();
  const statfs = async (path) => Object.assign(await fs.statfs(path), existsSync(disk.fullIf) && { bavail: 0 });
  return { ...fs, statfs };
});

const statuses = ({ checks }) => checks.map(({ status }) => status);
/** Fails that many times, wherever it runs. */
const failing = (world, times) => `echo >> ${world.root}/tries; test $(wc -l < ${world.root}/tries) -gt ${times}`;

/** A judge's order for a change to `run.sh`. */
function judge(world, script, settings = {}) {
  const checks = [check('sh run.sh')];
  const terms = untouched(world, checks);
  world.commit({ 'run.sh': script });
  return world.run({ checks, untouched: terms, agent: world.agent('evaluator', answering()), ...settings });
}

describe('a failed check', () => {
  test.each(['warm', '~/warm', '$TMPDIR/warm'])('is red if it passes only with the %s that it left', async (mark) => {
    const result = await new World().run({ checks: [check(`test -e ${mark} || { touch ${mark}; false; }`)] });
    expect(statuses(result)).toEqual(['failed']);
  });

  test.skipIf(!hasSandbox())('finds a whole checkout again in the sandbox, whatever it did to the first', async () => {
    const spoil = 'git status --short; cat README.md; rm -r README.md .git; touch left; mkdir -m 500 locked; false';
    const result = await new World().run({ checks: [check(spoil)], sandbox: SANDBOXED });
    expect(result.everything.match(/^# App$/gm)).toHaveLength(3);
    expect(result.everything).not.toMatch(/\?\? left|fatal/);
    expect(statuses(result)).toEqual(['failed']);
  });

  test('is red if it passes only after a later command', async () => {
    const result = await new World().run({ checks: [check('test -e made'), check('touch made', 'verify')] });
    expect(statuses(result)).toEqual(['failed', 'passed']);
  });

  test('is red if it passed only while an earlier one failed', async () => {
    const world = new World();
    const checks = [check(`${failing(world, 1)} && touch built`, 'lint'), check('test ! -e built')];
    expect(statuses(await world.run({ checks }))).toEqual(['flaky', 'failed']);
  });

  test.each([1, 2])('that passes in a clean checkout after %i failures is flaky, and is judged', async (times) => {
    const world = new World();
    const checks = [check('mkdir built', 'setup'), check(`test -d built && { ${failing(world, times)}; }`)];
    const result = await world.run({ checks, agent: world.agent('evaluator', `test -d built && ${answering()}`) });
    expect([result.ending, result.costUsd, ...statuses(result)]).toEqual(['complete', 0.25, 'passed', 'flaky']);
  });
});

describe('time', () => {
  test("checks may outlast the agent's time, which starts after them", async () => {
    const world = new World();
    const agent = world.agent('evaluator', answering(), { timeoutMinutes: 0.05 });
    const result = await world.run({ checks: [check('sleep 3.2')], commandMinutes: 1, agent });
    expect([result.ending, result.costUsd]).toEqual(['complete', 0.25]);
  });

  test("an agent does not get the commands' time", async () => {
    const world = new World();
    const agent = world.agent('builder', 'sleep 60', { timeoutMinutes: 0.01 });
    expect(await world.run({ commandMinutes: 1, agent })).toMatchObject({ ending: 'timeout' });
  });

  test('a suite that is too slow on the base too is a hold that names the setting', async () => {
    const result = await judge(new World({ 'run.sh': 'sleep 60' }), 'sleep 61', { commandMinutes: 0.01 });
    expect(result).toMatchObject({ ending: 'environment', costUsd: 0 });
    expect(result.detail).toMatch(/`commands.test` timed out[^]*`commands.timeout`/);
  });

  test('so is one that only just finishes there', async () => {
    const result = await judge(new World({ 'run.sh': 'sleep 2.3' }), 'sleep 4', { commandMinutes: 0.05 });
    expect([result.ending, result.detail]).toEqual(['environment', expect.stringContaining('`commands.timeout`')]);
  });

  test('a hang that the change brought is red, for the builder', async () => {
    const result = await judge(new World({ 'run.sh': 'true' }), 'sleep 60', { commandMinutes: 0.02 });
    expect([result.ending, ...statuses(result)]).toEqual(['complete', 'failed']);
  });
});

describe('a full disk', () => {
  const NO_SPACE = 'echo "write: No space left on device"; false';
  const named = { ending: 'environment', detail: expect.stringMatching(/disk is full/) };
  function worldWithDisk() {
    const world = new World({ 'run.sh': 'true' });
    disk.fullIf = join(world.root, 'full');
    return world;
  }

  test('is charged for the agent that met it, and for no later one', async () => {
    const world = worldWithDisk();
    const agent = world.agent('builder', `touch ${disk.fullIf}; echo '{"costUsd":0.5}'; exit 1`);
    expect(await world.run({ agent })).toMatchObject({ ...named, costUsd: 0.5 });
    expect(await world.run({ agent })).toMatchObject({ ...named, costUsd: 0 });
  });

  test('is no fault of the work whose check met it, whatever that printed', async () => {
    const world = worldWithDisk();
    expect(await judge(world, `touch ${disk.fullIf}; false`)).toMatchObject({ ...named, costUsd: 0 });
  });

  test('is not believed from a check that only speaks of one', async () => {
    const result = await judge(worldWithDisk(), NO_SPACE);
    expect([result.ending, ...statuses(result)]).toEqual(['complete', 'failed']);
  });
});

describe('a port in use', () => {
  const binding = (port, then = 'server.close()') =>
    `node -e "const server = net.createServer().listen(${port}, '127.0.0.1', () => ${then})"`;
  async function takePort() {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    return { server, port: (server.address() as { port: number }).port };
  }

  test('is waited for, and the check is not flaky for it', async () => {
    const { server, port } = await takePort();
    const world = new World({ 'run.sh': 'true' });
    const running = judge(world, `echo >> ${world.root}/tries; ${binding(port)}`);
    await vi.waitUntil(() => world.log.includes('EADDRINUSE'), { timeout: 60_000 });
    setTimeout(() => server.close(), 1500);
    expect(statuses(await running)).toEqual(['passed']);
    expect(readFileSync(join(world.root, 'tries'), 'utf8')).toBe('\n\n');
  });

  test('by two other orders is had by each in turn', async () => {
    const { server, port } = await takePort();
    server.close();
    const worlds = [1, 2, 3].map(() => new World({ 'run.sh': 'true' }));
    for (const world of worlds) world.env.XDG_CACHE_HOME = join(worlds[0].root, 'cache');
    const script = binding(port, 'setTimeout(() => server.close(), 1000)');
    const results = await Promise.all(worlds.map((world) => judge(world, script)));
    expect(results.flatMap(statuses)).toEqual(['passed', 'passed', 'passed']);
  });

  test('by another program loses the run, and in the end is a hold that names it', async () => {
    const { port } = await takePort();
    const world = new World({ 'run.sh': 'true' });
    const settings = { commandMinutes: 0.04 };
    expect(await judge(world, binding(port), settings)).toMatchObject({ ending: 'lost', costUsd: 0 });
    const last = await judge(world, `${binding(port)} # again`, { ...settings, resumes: ['1-8', '1-9'] });
    expect([last.ending, last.detail]).toEqual(['environment', expect.stringContaining(`port ${port}`)]);
  });

  test('is not the cause if the command went on to another', async () => {
    const script = 'echo "Port 5173 is in use, trying another one..."; false';
    const result = await judge(new World({ 'run.sh': 'true' }), script);
    expect([result.ending, ...statuses(result)]).toEqual(['complete', 'failed']);
  });

  test('by the work itself is red', async () => {
    const { server, port } = await takePort();
    server.close();
    const twice = binding(port, `net.createServer().listen(${port}, '127.0.0.1')`);
    const result = await judge(new World({ 'run.sh': 'true' }), twice, { resumes: ['1-8', '1-9'] });
    expect([result.ending, ...statuses(result)]).toEqual(['complete', 'failed']);
  });
});
