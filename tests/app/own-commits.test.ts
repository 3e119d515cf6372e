import { expect, test } from 'vitest';
import { ownCommits, signed } from '../../src/app/operations/own-commits.ts';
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

/** A job whose head is a person's marked commit, under a ruleset that requires signatures or under classic protection. */
async function protectedBy(kind, createSignedCommit) {
  const { git, main, passNow } = await testApp();
  git.git('commit', '--allow-empty', '-m', 'Mine [skip ci]');
  git.git('push', git.remote.url, 'HEAD:refs/heads/theirs');
  const theirs = git.git('rev-parse', 'HEAD');
  await git.mirror.fetchCommits(git.remote, [theirs]);

  const client = {
    info: { defaultBranch: 'main' },
    branchRules: async () => (kind === 'ruleset' ? [{ type: 'required_signatures' }] : []),
    hasClassicProtection: async () => kind === 'classic',
    createSignedCommit: (commit) => createSignedCommit(commit, main),
  };
  const ledger = Object.assign(fold(1, []), { base: main, head: { commit: theirs } });
  return { mirror: git.mirror, theirs, pass: passNow({ client, unforceable: new Set() }), job: { ledger } as never };
}

test("where signatures are required, a person's marked commit keeps its id, and a signed one starts CI", async () => {
  const asked = [];
  const { pass, job, theirs } = await protectedBy('ruleset', async (commit, made) => asked.push(commit) && made);
  await recordKeeping(pass).removeMarkers(job);
  expect(asked).toMatchObject([{ parents: [theirs], message: expect.stringMatching(/^Start CI/) }]);
});

test("under classic protection, a person's commit that has no signature to lose is unmarked", async () => {
  const { mirror, pass, job } = await protectedBy('classic', async (_, made) => made);
  const { commit } = await recordKeeping(pass).removeMarkers(job);
  expect(await mirror.log(commit, { most: 1, only: 'first-parent' })).toMatchObject([
    { message: expect.stringMatching(/^Mine\s*$/) },
  ]);
});

test.each([
  ['classic', 'GitHub did not sign', true],
  ['classic', 'fetch failed', false],
  ['ruleset', 'GitHub did not sign', false],
])('if signing under %s protection fails with "%s", going on unsigned is %s', async (kind, message, goesOn) => {
  const { mirror, pass, job, theirs } = await protectedBy(kind, () => Promise.reject(new Error(message)));
  const ours = await mirror.commit({ tree: theirs, parents: [theirs], message: 'Ours' });
  const outcome = await signed(pass, job, ours, theirs).catch((error) => error.message);
  expect(outcome).toBe(goesOn ? ours : message);
});
