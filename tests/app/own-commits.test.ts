import { expect, test } from 'vitest';
import { ownCommits } from '../../src/app/operations/own-commits.ts';
import { recordKeeping } from '../../src/app/operations/records.ts';
import { fold } from '../../src/pipeline/fold/fold.ts';
import { testApp } from './harness.ts';

const BOT = 'slipway[bot] <41+slipway[bot]@users.noreply.github.com>';

test("commits are the bot's, and an earlier release's are still Slipway's own", async () => {
  const { git, main, settle, passNow } = await testApp();
  const commitOn = (parent) => git.mirror.commit({ tree: parent, parents: [parent], message: 'Ours' });
  const old = await commitOn(await git.publish({ theirs: '1' }));
  await settle();
  const own = await ownCommits(passNow(), await commitOn(old), main);
  expect(own.map(({ author }) => author)).toEqual(['Slipway <slipway@noreply.invalid>', BOT]);
});

test("where signatures are required, a person's marked commit keeps its id, and a signed one starts CI", async () => {
  const { git, main, passNow } = await testApp();
  git.git('commit', '--allow-empty', '-m', 'Mine [skip ci]');
  git.git('push', git.remote.url, 'HEAD:refs/heads/theirs');
  const theirs = git.git('rev-parse', 'HEAD');
  await git.mirror.fetchCommits(git.remote, [theirs]);

  const asked = [];
  const client = {
    info: { defaultBranch: 'main' },
    branchRules: async () => [],
    hasClassicProtection: async () => true,
    createSignedCommit: async (commit) => asked.push(commit) && main,
  };
  const ledger = Object.assign(fold(1, []), { base: main, head: { commit: theirs } });
  await recordKeeping(passNow({ client, unforceable: new Set() })).removeMarkers({ ledger } as never);
  expect(asked).toMatchObject([{ parents: [theirs], message: expect.stringMatching(/^Start CI/) }]);
});
