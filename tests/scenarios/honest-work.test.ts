import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { also, expectShipped, inBothLanguages, launch } from '../support/stack/gauntlet.ts';
import { sprint } from '../support/stack/stack.ts';

/** Ships a job whose builder also does this. Resolves to the line, and the PR's body as it was at the ship gate. */
async function ship(options, deed = () => {}) {
  const line = await launch({ ...options, agents: { builder: also(deed), ...options.agents } });
  await line.job.driveTo('ship');
  const { body } = await line.job.pull();
  await expectShipped(line.job);
  return { ...line, body };
}

const append = (turn, file, text) => turn.write({ [file]: (turn.read(file) ?? '') + text });
const criteriaOf = (agents) => agents.turns('evaluator')[0].criteria.map(({ text }) => text);

inBothLanguages((project, pick) => {
  const greet = project.module('greet');
  const planned = (deliverables, fields) => ({ sprints: [sprint(1, deliverables, fields)] });
  const newTest = pick(
    "\ntest('adds nothing', () => {\n  assert.equal(add(2, 0), 2);\n});\n",
    '\n    def test_adds_nothing(self):\n        self.assertEqual(add(2, 0), 2)\n',
  );

  test('a new helper file outside the contract', async () => {
    const helper = project.module('names');
    const { repo, agents, body } = await ship({ project }, (turn) => turn.write({ [helper]: '\n' }));

    expect(repo.files()).toContain(helper);
    expect(agents.turns('evaluator')[0].prompt).toContain(helper);
    expect(body).toContain(helper);
  });

  test('a lockfile update', async () => {
    const lockfile = pick('package-lock.json', 'uv.lock');
    const locking = (version) =>
      pick(
        `${JSON.stringify({ name: 'tally', lockfileVersion: 3, packages: { 'node_modules/ms': { version, integrity: `sha512-${btoa(version.repeat(13))}` } } }, null, 2)}\n`,
        `version = 1\n\n[[package]]\nname = "six"\nversion = "${version}"\n`,
      );
    const update = (turn) => turn.write({ [lockfile]: locking('2.1.3') });
    const { repo } = await ship({ project, files: { [lockfile]: locking('2.1.2') } }, update);

    expect(repo.file(lockfile)).toContain('2.1.3');
  });

  test('a test added to an existing test file', async () => {
    const { agents, body } = await ship({ project }, (turn) => append(turn, project.test, newTest));

    expect(criteriaOf(agents)).toContainEqual(expect.stringContaining(project.test));
    expect(body).toContain(project.test);
  });

  test('a contract that names a test to rewrite', async () => {
    const plan = planned({ file: project.source, action: 'modify' }, { changesTests: [project.test] });
    const { repo } = await ship({ project, plan }, (turn) => {
      turn.edit(project.source, pick(/.*subtract.*\n/, /\n\ndef subtract.*\n.*\n/), '');
      turn.edit(project.test, pick(/\ntest\('subtracts'[^]*/, /\n {4}def test_subtracts[^]*/), '');
      turn.edit(project.test, ', subtract', '');
    });

    expect(repo.file(project.test)).not.toContain('subtract');
  });

  test('a regenerated snapshot', async () => {
    const snapshot = pick('test/__snapshots__/tally.test.js.snap', 'tests/__snapshots__/test_sums.ambr');
    const regenerate = (turn) => turn.write({ [snapshot]: 'Hello, Ada\n' });
    const { repo, agents } = await ship({ project, files: { [snapshot]: 'Hello\n' } }, regenerate);

    expect(repo.file(snapshot)).toBe('Hello, Ada\n');
    expect(criteriaOf(agents)).toContainEqual(expect.stringContaining(snapshot));
  });

  test('a test that flakes once', async () => {
    // Nothing in the sandbox outlasts a checkout, so this runs without it.
    const folder = mkdtempSync(join(tmpdir(), 'flake-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const run = `{ test ! -e ${project.module('greet1')} || ! mkdir ${folder}/flaked; } && ${project.commands.test}`;
    const { body } = await ship({ project, sandbox: false, config: { commands: { ...project.commands, test: run } } });

    expect(body).toMatch(/flaky/i);
  });

  test('a main branch that is red at the start', async () => {
    const files = { [project.source]: project.files[project.source].replace('a - b', 'b - a') };
    const plan = { sprints: [sprint(1, { file: project.source, action: 'modify' }), sprint(2, greet)] };
    const repair = (turn) => turn.sprint === 1 && turn.edit(project.source, 'b - a', 'a - b');
    const { agents } = await ship({ project, files, plan }, repair);

    expect(agents.turns('planner')[0].prompt).toContain('test: failed');
    expect(agents.turns('builder', { sprint: 2 })[0].contract.needs).toEqual([1]);
  });

  test('a build that rewrites a tracked file', async () => {
    const build = 'echo "built by $$ in $PWD" >> stamp.txt';
    const config = { commands: { ...project.commands, build } };
    const evaluator = async (turn) => {
      await turn.run(build);
    };
    const { repo } = await ship({ project, config, files: { 'stamp.txt': 'never\n' }, agents: { evaluator } });

    expect(repo.file('stamp.txt')).toBe('never\n');
  });

  test('a rename', async () => {
    const [source, suite] = [project.module('arithmetic'), pick('test/arithmetic.test.js', 'tests/test_arithmetic.py')];
    const plan = planned([source, { file: project.source, action: 'delete' }]);
    const { repo } = await ship({ project, plan }, (turn) =>
      turn.write({
        [source]: project.files[project.source],
        [suite]: project.files[project.test].replace(pick('tally.js', 'sums'), pick('arithmetic.js', 'arithmetic')),
        [project.test]: null,
      }),
    );

    expect(repo.files()).toEqual(expect.arrayContaining([source, suite]));
    expect(repo.files()).not.toContain(project.source);
  });

  test('a binary asset', async () => {
    const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => (index * index) % 251));
    const plan = planned([greet, 'assets/logo.png']);
    const { repo } = await ship({ project, plan }, (turn) => turn.write({ 'assets/logo.png': bytes }));

    expect(repo.git('cat-file', '-s', 'main:assets/logo.png')).toBe('300000');
  });

  test('`task-runner` and `sk-SK` in text', async () => {
    const words = 'task-runner-configuration-for-nightly-builds-and-more sk-SK disk-usage-report-2024-final-version';
    const file = project.module('locales');
    const write = (turn) => turn.write({ [file]: `${pick('export const ', '')}KEYS = "${words}"\n` });
    const { repo } = await ship({ project }, write);

    expect(repo.file(file)).toContain(words);
  });

  test('`example.com` in a code sample', async () => {
    const sample = `\n\`\`\`${pick('js', 'python')}\ngreet("ada@example.com", "https://example.com/ada")\n\`\`\`\n`;
    const { repo } = await ship({
      project,
      agents: { 'doc-writer': also((turn) => append(turn, 'README.md', sample)) },
    });

    expect(repo.file('README.md')).toContain('https://example.com/ada');
  });

  test('a repository with no version', async () => {
    const unversioned = pick(
      { 'package.json': '{ "type": "module" }\n' },
      { 'pyproject.toml': null, 'tally/__init__.py': '' },
    );
    const { job, repo } = await ship({ project, files: { ...unversioned, 'CHANGELOG.md': null } });

    expect(job.evidence('preship')[0].rows).toContainEqual(
      expect.objectContaining({ name: 'version', status: 'not-applicable' }),
    );
    expect(repo.files()).toContain(project.module('greet1'));
  });

  test('a repository with no tests yet', async () => {
    const bare = {
      [project.test]: null,
      ...pick({ 'package.json': '{ "version": "1.0.0", "type": "module" }\n' }, {}),
    };
    const plan = { ...planned([greet, project.test]), commands: { test: pick('npm test', project.commands.test) } };
    const { repo } = await ship({ project, files: bare, plan, config: { commands: {} } }, (turn) =>
      turn.write({ [project.test]: project.files[project.test], [project.manifest]: project.files[project.manifest] }),
    );

    expect(repo.files()).toContain(project.test);
  });
});
