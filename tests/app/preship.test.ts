import { expect, test } from 'vitest';
import { inspectPreship } from '../../src/app/operations/preship.ts';
import { World } from '../simulation/world.ts';
import { testApp } from './harness.ts';

test('a sign-off lapses when the files that it covers change, and only then', async () => {
  const { git, main, passNow } = await testApp();
  const job = new World({ gates: { signoff: [{ paths: ['site'], by: ['reader'] }] } }).start();
  job.ledger.base = main;
  async function signoffsAfter(files) {
    job.ledger.head.commit = await git.publish(files);
    const inspected = await inspectPreship(passNow(), job);
    return inspected.signoffs.map(({ key }) => key);
  }

  expect(await signoffsAfter({ 'src/list.js': 'list' })).toEqual([]);
  const [signed] = await signoffsAfter({ 'site/a.css': 'blue' });
  expect(await signoffsAfter({ 'src/list.js': 'another list' })).toEqual([signed]);
  expect(await signoffsAfter({ 'site/a.css': 'red' })).toEqual([expect.not.stringContaining(signed)]);
});
