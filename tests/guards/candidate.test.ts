import { describe, expect, test } from 'vitest';
import { inspectCandidate } from '../../src/guards/candidate.ts';
import { contractFor, diff, json } from './diff.ts';

const inspect = (base, edits, rest = {}) =>
  inspectCandidate({
    ...diff(base, edits),
    commands: [],
    ownedByOthers: [],
    docsOnly: false,
    pages: [],
    conflicted: [],
    ...rest,
  });
const faults = async (...input) => (await inspect(...input)).findings.map(({ file, title }) => `${file}: ${title}`);
const link = (text) => ({ mode: '120000', text });

test('deliverables must exist, or be gone', async () => {
  const contract = contractFor(['a.js', 'lib/', 'ui/*.css', 'b.js', { file: 'old.js', action: 'delete' }]);
  expect(await faults({ 'old.js': 'x' }, { 'a.js': 'a', 'lib/x.js': 'b', 'ui/x.css': 'c' }, { contract })).toEqual([
    'b.js: Deliverable is missing',
    'old.js: Deliverable was not deleted',
  ]);
});

test('a missing page goes to whoever makes it', async () => {
  const { findings } = await inspect({}, {}, { contract: contractFor(['a.js', 'a.html']), pages: ['docs/terms.html'] });
  expect(findings.map(({ cause }) => cause)).toEqual(['code', 'ui', 'docs']);
});

test('symlinks stay in the tree, even through one another', async () => {
  const links = { 'a/ok': link('../b'), here: link('.'), abs: link('/tmp'), up: link('../x'), both: link('here/..') };
  const found = await faults({ b: 'b' }, { ...links, git: link('.git/config'), loop: link('loop') });
  expect(found).toEqual(['abs', 'up', 'both', 'git', 'loop'].map((file) => `${file}: Symlink points out of the tree`));
});

test('a submodule is refused', async () => {
  expect(await faults({}, { lib: { mode: '160000', text: 'abc' } })).toEqual(['lib: Submodule added or moved']);
});

test("only another sprint's own files are off limits", async () => {
  const edits = { 'mine.js': '1', 'shared.js': '2', 'theirs/x.js': '3', 'package.json': '{}', 'helper.js': '4' };
  const rest = {
    contract: contractFor(['mine.js', 'shared.js']),
    ownedByOthers: ['theirs', 'shared.js', 'package.json'],
  };
  expect(await inspect({}, edits, rest)).toMatchObject({
    findings: [{ file: 'theirs/x.js', title: 'File belongs to another sprint' }],
    outside: ['theirs/x.js', 'package.json', 'helper.js'],
  });
  expect(
    await faults({ 'theirs/x.js': 'x' }, { 'theirs/x.js': null, 'mine.js': 'x', 'shared.js': '' }, rest),
  ).toHaveLength(1);
});

test('conflict markers must be gone', async () => {
  const edits = { 'a.js': 'ok\r\n<<<<<<< HEAD\r\n', 'b.md': 'Title\n=======\n' };
  const { findings } = await inspect({}, edits, { conflicted: ['a.js', 'b.md', 'deleted.js'] });
  expect(findings).toMatchObject([{ file: 'a.js', line: 2, title: 'Conflict is not resolved' }]);
});

describe('the doc writer', () => {
  const manifest = (version, dependency = '1.0.0') => json({ name: 'a', version, dependencies: { b: dependency } });
  const base = {
    'package.json': manifest('1.0.0'),
    'a/__init__.py': '__version__ = "0.9"\n',
    'src/cli.js': "program.version('1.0.0');\nconst rate = 1.5;\n",
    'src/app.css': 'a {}\n',
    'test/cli.test.js': "test('prints', () => equal(run(), '1.0.0'));\n",
    'site/index.html': '<script src="../src/cli.js"></script>\n',
  };
  const written = (edits) => faults(base, edits, { docsOnly: true, pages: ['site/index.html'] });

  test('may write docs, pages, their assets and the version', async () => {
    const edits = {
      'README.md': '# A\n',
      'screenshot.png': 'PNG',
      'site/index.html': '<link href="site.css"><script src="site.js"></script>\n',
      'site/site.css': 'b {}\n',
      'site/site.js': 'go();\n',
      'package.json': manifest('1.1.0'),
      'a/__init__.py': '__version__ = "1.1.0"\n',
      'src/cli.js': base['src/cli.js'].replace('1.0.0', '1.1.0'),
      'test/cli.test.js': base['test/cli.test.js'].replace('1.0.0', '1.1.0'),
    };
    expect(await written(edits)).toEqual([]);
  });

  test.each([
    ['src/cli.js', base['src/cli.js'].replace('1.5', '2.5')],
    ['src/cli.js', `${base['src/cli.js']}throw 1;\n`],
    ['src/cli.js', { mode: '100755', text: base['src/cli.js'] }],
    ['src/app.css', 'b {}\n'],
    ['a/__init__.py', '__version__ = "1.0.0"; import os\n'],
    ['package.json', manifest('1.1.0', '1.1.0')],
    ['docs/conf.py', 'import os\n'],
    ['requirements.txt', 'rich\n'],
    ['test/cli.test.js', null],
  ])('may not otherwise change %s', async (path, text) => {
    expect(await written({ [path]: text })).toEqual([`${path}: Documentation work changed code`]);
  });
});
