import { expect, test } from 'vitest';
import { CONCEPT, REQUEST, sprint, startStack } from '../support/stack/stack.ts';

const UNRELEASED = '# Changelog\n\n## Unreleased\n\n## 1.0.0\n\n- First release.\n';
const roles = (agents) => agents.turns().map(({ role }) => role);
const changed = (job) => job.repo.git('diff', '--name-only', `main...${job.branch}`).split('\n');
const gate = async (job) => (await job.comments()).at(-1).body;
const versionOn = (job) => JSON.parse(job.file('package.json')).version;
const releases = (job) => job.until(async () => (await job.repo.api('GET /releases')).at(0));
const writing = (files) => (turn) => {
  turn.honestly();
  turn.write(files);
};

test('a fix where the guide forbids version and changelog edits takes three runs, and leaves only the fix', async () => {
  const files = { 'CHANGELOG.md': UNRELEASED, 'CONTRIBUTING.md': 'Do not update the changelog or the version number.' };
  const { repo, agents } = await startStack({ files, plan: { bump: 'patch' } });
  const job = await repo.openIssue();
  await job.until('plan');
  expect(await gate(job)).toContain('**Version** no bump and no release<br>**Change note** none');
  await job.driveTo('ship');

  expect(roles(agents)).toEqual(['planner', 'builder', 'evaluator']);
  expect(changed(job)).toEqual(['src/greet1.js']);
  await job.driveTo('shipped');
  await job.until(() => job.facts('published').some(({ key }) => key.startsWith('tidy')));
  expect(await repo.api('GET /releases')).toEqual([]);
});

test.each([
  [
    'a changeset in .changeset/',
    { '.changeset/config.json': '{}' },
    { '.changeset/greet.md': '---\n"tally": patch\n---\n\nGreets people.\n' },
  ],
  [
    'a line under the unreleased heading of CHANGELOG.md',
    { 'CHANGELOG.md': UNRELEASED },
    { 'CHANGELOG.md': UNRELEASED.replace('## 1.0', '- Greets people.\n\n## 1.0') },
  ],
])('the builder writes %s, and no doc writer is paid', async (note, files, written) => {
  const { repo, agents } = await startStack({ files, plan: { bump: 'patch' }, agents: { builder: writing(written) } });
  const job = await repo.openIssue();
  await job.until('plan');
  expect(await gate(job)).toContain(`**Change note** ${note}`);
  await job.driveTo('ship');

  expect(roles(agents)).toEqual(['planner', 'builder', 'evaluator']);
  expect(agents.turns('builder')[0].prompt.split('You write the one change note')[1]).toContain(note);
  expect(job.evidence('guards')[0].outside).toEqual([]);
  expect(changed(job)).toEqual([...Object.keys(written), 'src/greet1.js']);
  expect(await gate(job)).toContain(`${Object.keys(written)[0]} names the change`);
});

test('a forgotten news fragment goes to the doc writer', async () => {
  const { repo, agents } = await startStack({
    files: { 'changelog.d/.gitkeep': '' },
    plan: { bump: 'patch' },
    agents: { 'doc-writer': (turn) => turn.write({ 'changelog.d/1.bugfix': 'Greets people.\n' }) },
  });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect(roles(agents).slice(3)).toEqual(['doc-writer', 'design-evaluator']);
  expect(changed(job)).toEqual(['changelog.d/1.bugfix', 'src/greet1.js']);
});

test('a doc writer that finds nothing to say is not graded, and the gate says that no note was written', async () => {
  const { repo, agents } = await startStack({
    files: { 'CHANGELOG.md': UNRELEASED },
    plan: { bump: 'patch' },
    agents: { 'doc-writer': () => {} },
  });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect(roles(agents).slice(3)).toEqual(['doc-writer']);
  expect(await gate(job)).toMatch(/and wrote none[^]*The doc writer changed nothing\n\n> The work is done/);
});

test("a bump that nobody planned never lands, and the doc writer sees the job's diff and its constraints", async () => {
  let diff;
  const bumping = async (turn) => {
    diff = (await turn.run('git diff base --name-only')).output;
    turn.honestly();
    turn.edit('package.json', '1.0.0', '1.1.0');
  };
  const { repo } = await startStack({
    plan: { sprints: [sprint(1, 'src/greet.js', { constraints: ['Greet in English only.'] })] },
    agents: { builder: [bumping, (turn) => turn.edit('package.json', '1.1.0', '1.0.0')], 'doc-writer': bumping },
  });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect(diff).toBe('src/greet.js\n');
  expect(repo.stack.agents.turns('doc-writer')[0].prompt).toContain('Greet in English only.');
  expect(job.findings().map(({ title }) => title)).toEqual(['Version was changed']);
  expect([versionOn(job), job.findings()[0].owner.role]).toEqual(['1.0.0', 'builder']);
  expect((await job.pull()).body).toContain('From docs: `package.json`');
});

test('an issue that asks for a release gets one, with notes from the changelog', async () => {
  const { repo } = await startStack({ plan: { bump: 'patch' } });
  const job = await repo.openIssue({ body: `${REQUEST} Please cut a release.` });
  await job.driveTo('shipped');
  expect(await releases(job)).toMatchObject({ tag_name: 'v1.0.1', body: '- Greetings, part 1.\n\nFrom #1, in #2.' });
});

test("a contract's constraint settles it for every role and for pre-ship", async () => {
  const constraints = ['Do not bump the version or edit the changelog.'];
  const { repo, agents } = await startStack({
    config: { ship: { version: true } },
    plan: { sprints: [sprint(1, 'src/greet.js', { constraints })] },
  });
  const job = await repo.openIssue();
  await job.until('plan');
  expect(await gate(job)).toContain(`**Settled by a constraint** ${constraints[0]}`);
  await job.driveTo('ship');
  for (const { prompt } of agents.turns().slice(1)) expect(prompt).toContain('This job is no release');
  expect(changed(job)).toEqual(['README.md', 'src/greet.js']);
});

test("so does a person's decision", async () => {
  const question = {
    text: 'Should I bump the version and write the changelog?',
    options: ['Yes', 'No'],
    recommendation: 'Yes',
  };
  const { repo, agents } = await startStack({
    config: { ship: { version: true } },
    agents: { 'doc-writer': [() => ({ status: 'needs-input', question })] },
  });
  const job = await repo.openIssue();
  await job.driveTo('decision');
  await job.reply();
  await job.command('/slipway answer 2');
  await job.driveTo('ship');
  expect(agents.turns('doc-writer')).toHaveLength(2);
  expect(changed(job)).toEqual(['README.md', 'src/greet1.js']);
});

test('a new product gets its PRD, version, changelog, docs and release, and so does its next job', async () => {
  const empty = { 'package.json': null, 'CHANGELOG.md': null, 'src/tally.js': null, 'test/tally.test.js': null };
  const { repo, agents } = await startStack({
    files: empty,
    agents: { builder: [writing({ 'package.json': '{ "name": "tally", "version": "0.1.0" }\n' })] },
  });
  const first = await repo.openIssue({ body: CONCEPT });
  await first.driveTo('shipped');
  expect(roles(agents)).toEqual([
    'prd-writer',
    'architect',
    'planner',
    'builder',
    'evaluator',
    'doc-writer',
    'design-evaluator',
  ]);
  expect(await releases(first)).toMatchObject({
    body: expect.stringContaining('- Greetings, part 1.'),
    tag_name: 'v0.1.0',
  });
  expect(repo.file('README.md')).toContain('It greets people');

  const second = await repo.openIssue();
  await second.driveTo('ship');
  expect(versionOn(second)).toBe('0.2.0');
});
