import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/schema/hash.ts';
import { formatPointer, objectPath } from '../../src/schema/lfs.ts';
import { addSubmodules, gitmodules, library } from '../runner/checkout.ts';
import { has, hasSandbox } from '../support/needs.ts';
import { writeFiles } from '../support/scripted-agents.ts';
import { sprint, startStack } from '../support/stack/stack.ts';

const sandbox = hasSandbox();
const planWith = (...verify) => ({ sprints: [sprint(1, 'src/greet.js', { verify })] });

test('commands and agents have the history, tags and origin/main, and a judge hears nothing of the builder', async () => {
  const seen = [];
  const look = 'git diff --name-only origin/main...HEAD; git cat-file --batch-all-objects --batch | grep -ac HUSH';
  const { repo } = await startStack({
    sandbox,
    files: { '.slipway/7/prd.md': 'An older job.\n' },
    plan: planWith('git describe --tags | grep ^v1.0.0-', 'git log origin/main | grep "Change by hand"'),
    agents: { builder: { summary: 'HUSH' }, evaluator: async (turn) => void seen.push(await turn.run(look)) },
  });
  repo.git('tag', 'v1.0.0');
  await repo.push({ 'NOTES.md': 'Notes\n' });
  const job = await repo.openIssue();
  await job.driveTo('ship');

  expect(job.findings()).toEqual([]);
  expect(repo.git('log', '--patch', job.branch)).toContain('HUSH');
  expect(seen[0].output).toMatch(/^src\/greet\.js\n(test\/.*\n)?0\n$/);
});

test('an unreachable submodule holds before any agent, and the others are checked out once it is left out', async () => {
  const stack = await startStack({
    sandbox,
    plan: planWith('git submodule update --init --recursive', 'grep shared lib/lib.txt', 'git -C lib log -1'),
  });
  const { repo, agents, github, root } = stack;
  const { cwd, head } = await library(mkdtempSync(join(root, 'lib-')), 'lib', { 'lib.txt': 'shared' });
  for (const name of ['lib', 'secret']) await github.addRepository({ name, from: cwd });
  github.makePublic('lib');
  const modules = { lib: { url: '../lib.git', commit: head }, secret: { url: '../secret.git', commit: head } };
  const { dir, git } = await repo.clone();
  await addSubmodules(git, (files) => (writeFiles(dir, files), git('add', '--all')), modules);
  await git('push');

  const job = await repo.openIssue();
  expect((await job.held('environment')).comment).toMatch(/submodule secret[^]*update = none[^]*not found/);
  expect(agents.turns()).toEqual([]);

  await repo.push({ '.gitmodules': gitmodules({ ...modules, secret: { ...modules.secret, update: 'none' } }) });
  await job.command('/slipway retry');
  await job.driveTo('ship');
  expect(job.findings()).toEqual([]);
  expect(repo.git('rev-parse', `${job.branch}:lib`)).toBe(head);
});

describe.skipIf(!has('git-lfs'))('Git LFS', () => {
  const pointerTo = (content) => formatPointer({ oid: sha256(content), size: content.length });
  const MODEL = 'the weights of a model\n';
  const LOGO = Buffer.alloc(2_000_000, 'logo\0');

  async function withLfs(options) {
    const files = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'model.bin': pointerTo(MODEL) };
    const stack = await startStack({ sandbox, files, ...options });
    const storage = join(stack.repo.gitDir, 'lfs');
    writeFiles(storage, { [objectPath(sha256(MODEL))]: MODEL });
    return Object.assign(stack, { fileOf: (content) => join(storage, objectPath(sha256(content))) });
  }

  test('a builder reads one file and adds another, which outlasts a full quota and an outage', async () => {
    const seen = [];
    const { repo, agents, github, fileOf } = await withLfs({
      plan: planWith('test $(wc -c < logo.bin) -eq 2000000', 'test -z "$(git status --short)"'),
      agents: {
        async builder(turn) {
          seen.push(await turn.run('rm model.bin && git checkout -q model.bin && cat model.bin'));
          turn.honestly();
          turn.write({ 'logo.bin': LOGO });
        },
      },
      github: { faults: { lfsQuotaFull: true } },
    });
    const job = await repo.openIssue();
    expect((await job.held('environment')).comment).toMatch(/which is kept[^]*LFS budget/);
    expect(repo.git('log', '--all', '--format=%H', '--', 'logo.bin')).toBe('');

    const statuses = [];
    Object.assign(github.faults, { lfsQuotaFull: false, only: /^lfs upload/, failBefore: 1 });
    github.onExchange(({ route, status }) => {
      if (route === 'lfs upload' && statuses.push(status) === 6) github.faults.failBefore = 0;
    });
    await job.command('/slipway retry');
    await job.driveTo('ship');

    expect(statuses.slice(0, 7)).toEqual([502, 502, 502, 502, 502, 502, 200]);
    expect(seen).toEqual([{ code: 0, output: MODEL }]);
    expect(agents.turns('builder')).toHaveLength(1);
    expect([job.file('logo.bin'), job.file('model.bin')]).toEqual([pointerTo(LOGO), pointerTo(MODEL)]);
    expect(readFileSync(fileOf(LOGO)).equals(LOGO)).toBe(true);
  });

  test('a pointer to nothing never lands', async () => {
    const writing = (content) => (turn) => (turn.honestly(), turn.write({ 'copy.bin': pointerTo(content) }));
    const { repo, agents } = await withLfs({ agents: { builder: [writing('nothing'), writing(MODEL)] } });
    const job = await repo.openIssue();
    await job.driveTo(() => job.file('copy.bin'));
    expect(agents.turns('builder')[1].prompt).toContain('lead to nothing: copy.bin');
    expect(job.file('copy.bin')).toBe(pointerTo(MODEL));
  });
});
