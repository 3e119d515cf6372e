import { expect, test } from 'vitest';
import { observeDrift } from '../../src/app/observe/drift.ts';
import { merges } from '../../src/app/operations/merges.ts';
import { World } from '../simulation/world.ts';
import { testApp } from './harness.ts';

const WORKFLOW = '.github/workflows/build.yml';
const TEXT = 'name: Build\non: push\njobs:\n  build:\n    runs-on: ubuntu-latest\n';

test("a job's edit does not follow a file that the default branch has moved to a protected path", async () => {
  const { git, main, passNow } = await testApp({ files: { 'ci/build.yml': TEXT } });
  const head = await git.publish({ 'ci/build.yml': `${TEXT}    steps: []\n` });
  git.git('reset', '--hard', main);
  const defaultHead = await git.publish({ 'ci/build.yml': null, [WORKFLOW]: TEXT });
  const job = new World().start();
  job.ledger.base = main;
  job.ledger.head.commit = head;
  const pass = passNow({ defaultHead });

  const { commit, conflicted } = await merges(pass).seed(job, { seed: defaultHead });
  expect([String(await git.mirror.read(commit, WORKFLOW)), conflicted]).toEqual([TEXT, [WORKFLOW]]);
  await observeDrift(pass, job);
  expect(job.ledger.drift).toMatchObject({ urgent: true });
});
