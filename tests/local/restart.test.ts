import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/local/state/database.ts';
import { startTestStandIn } from '../support/stand-in/stand-in.ts';
import { clientFor, eventually, hosted, scratch } from './harness.ts';

/** Starts the stand-in in a process that the test can kill. */
async function startApart(settings) {
  const outfile = join(scratch(), 'stand-in.mjs');
  const contents = `import { startTestStandIn } from './stand-in.ts';
    await startTestStandIn(${JSON.stringify(settings)});
    console.log('ready');`;
  const stdin = { contents, resolveDir: fileURLToPath(new URL('../support/stand-in', import.meta.url)) };
  const banner = { js: 'import{createRequire as cr}from"node:module";const require=cr(import.meta.url);' };
  const define = { 'import.meta.url': JSON.stringify(import.meta.url) };
  await build({ stdin, outfile, banner, define, bundle: true, platform: 'node', format: 'esm' });
  const child = spawn(process.execPath, [outfile], {
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

test('after a SIGKILL everything is still there: the running job has failed and the queued one runs', async () => {
  const { standIn, settings, tokens, owner, dispatch, runReaches } = await hosted({
    action: `import { writeFileSync } from 'node:fs';
      const say = (word) => writeFileSync(process.env.HOME + '/state', word);
      if (process.env.INPUT_ORDER === '1-1') {
        process.on('SIGTERM', () => { say('stopped'); process.exit(1); });
        say('started');
        setTimeout(() => {}, 60_000);
      }`,
  });
  const said = () => readFileSync(join(settings.stateDir, 'runner', 'home', 'state'), 'utf8');
  await expect(startTestStandIn(settings)).rejects.toThrow('Is another Slipway using');
  await standIn.close();

  const child = await startApart(settings);
  await owner('POST issues', { title: 'Kept' });
  const [running, queued] = [await dispatch('1-1'), await dispatch('1-2')];
  await eventually(() => expect(said()).toBe('started'));
  child.kill('SIGKILL');
  await once(child, 'exit');
  await eventually(() => expect(said()).toBe('stopped'));

  const again = await startTestStandIn(settings);
  onTestFinished(() => again.close());
  expect([again.apiUrl, again.app, again.tokens]).toEqual([standIn.apiUrl, standIn.app, standIn.tokens]);
  await again.addRepository({ name: 'demo', from: '/nowhere' });
  expect((await clientFor(again.apiUrl, tokens.app)('GET issues')).body).toMatchObject([{ title: 'Kept' }]);
  expect((await runReaches(running, 'completed')).conclusion).toBe('failure');
  expect((await runReaches(queued, 'completed')).conclusion).toBe('success');
});

test('a write appends only what changed, and one that was cut short is forgotten', async () => {
  const file = join(scratch(), 'state.jsonl');
  writeFileSync(file, '');
  const bytesToAdd = async ({ labels }) => {
    const before = statSync(file).size;
    labels.add({ name: 'x' });
    await Promise.resolve();
    return statSync(file).size - before;
  };
  const db = openDatabase(file);
  const first = await bytesToAdd(db);
  for (let count = 0; count < 2000; count++) db.labels.add({ name: 'y' });
  await Promise.resolve();
  expect(await bytesToAdd(db)).toBe(first);

  appendFileSync(file, '[["labels",1,{"na');
  await bytesToAdd(openDatabase(file));
  expect(openDatabase(file).labels.where('name', 'x')).toHaveLength(3);
});
