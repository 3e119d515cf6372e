import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { keepResult } from '../../src/runner/result/kept-results.ts';
import { registriesOf } from '../../src/runner/sandbox/registries.ts';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { World } from './world.ts';

test('the old goes, then the least recently used, but nothing that may be in use', async () => {
  const world = new World();
  const cache = new Cache({ HOME: world.home });
  for (const [shelf, name, hours] of [
    ['results', 'fresh', 1],
    ['results', 'stale', 2],
    ['results', 'oldest', 3],
    ['mirrors', 'busy', 1],
    ['mirrors', 'ancient', 999],
  ]) {
    const usedAt = new Date(Date.now() - hours * 3_600_000);
    utimesSync(await cache.put(shelf, name, async () => {}), usedAt, usedAt);
  }
  await cache.find('results', 'oldest');
  world.install('du', 'case $2 in *mirrors*) echo 99000000;; *) echo 400000;; esac');
  vi.stubEnv('PATH', `${world.bin}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  await cache.prune();
  expect(readdirSync(join(cache.root, 'results')).toSorted()).toEqual(['fresh', 'oldest']);
  expect(readdirSync(join(cache.root, 'mirrors'))).toEqual(['busy']);
});

test('when two runners make the same entry, one whole entry stands', async () => {
  const cache = new Cache({ HOME: new World().home });
  const put = (name) => cache.put('results', 'key', (folder) => writeFile(join(folder, name), ''));
  const [entry] = await Promise.all([put('a'), put('b')]);
  expect(readdirSync(entry)).toHaveLength(1);
});

test('package managers are asked for their registries once, and their logins stay behind', async () => {
  const world = new World();
  world.install('npm', `echo asked >> ${world.root}/asked; echo https://me:secret@npm.test:8443/`);
  world.install('yarn', '[ $3 = registry ] && echo https://yarn.test || echo undefined');
  world.install('go', 'echo https://go.test,direct; echo off');
  const { env } = world.dispatch();
  await registriesOf(env, new Cache(env));
  const registries = await registriesOf(env, new Cache(env));
  expect(registries).toMatchObject({
    hosts: ['npm.test:8443', 'yarn.test', 'go.test'],
    env: { npm_config_registry: 'https://npm.test:8443/' },
  });
  expect(readFileSync(join(world.root, 'asked'), 'utf8')).toBe('asked\n');
});

test('a lost run is not kept, even with an answer', async () => {
  const world = new World();
  const cache = new Cache({ HOME: world.home });
  for (const ending of ['lost', 'complete']) {
    await keepResult(
      cache,
      { repository: 'app' },
      { id: ending, commit: world.head },
      { ending, answer: {} },
      world.repo,
    );
  }
  expect(readdirSync(join(cache.root, 'results'))).toHaveLength(1);
});
