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

describe('a version bump', () => {
  const lock = (version, dependency) =>
    json({ version, packages: { '': { version }, 'node_modules/b': { version: dependency } } });
  const uvLock = (version, dependency) =>
    `[[package]]\nversion = "${version}"\nsource = { editable = "." }\n[[package]]\nversion = '${dependency}'\nsource = { registry = "r" }\n`;
  const base = {
    'package.json': '{ "version": "1.0.0", "files": ["a"] }\n',
    'package-lock.json': lock('0.5.0', '1.0.0'),
    'uv.lock': uvLock('1.0.0', '1.0.0'),
    'poetry.lock': 'version = "1.0.0"\n',
    'src/protocol.js': "const version = '3.2';\nsend();\n",
    'src/cli.js': "const version = '1.0.0';\nrun();\n",
  };
  const bumped = { 'package.json': json({ version: '1.1.0', files: ['a'] }) };

  test.each([
    ['package-lock.json', lock('1.1.0', '1.0.0'), true],
    ['package-lock.json', lock('1.1.0', '1.1.0'), false],
    ['uv.lock', uvLock('1.1.0', '1.0.0'), true],
    ['uv.lock', uvLock('1.0.0', '1.1.0'), false],
    ['poetry.lock', 'version = "1.1.0"\n', false],
    ['package.json', json({ version: '1.1.0', files: ['a', 'b'] }), false],
    ['src/cli.js', "const version = '1.1.0';\nrun();\n", true],
    ['src/cli.js', "const version = '7.0.0';\nrun();\n", false],
    ['src/cli.js', 'run();\n', false],
    ['src/protocol.js', "const version = '1.1.0';\nsend();\n", false],
  ])('may make %s say %j: %s', async (path, text, isAllowed) => {
    const found = await faults(base, { ...bumped, [path]: text }, { docsOnly: true });
    expect(found).toEqual(isAllowed ? [] : [`${path}: Documentation work changed code`]);
  });

  test('goes one step on in a project that only tags its versions', async () => {
    const main = (version) => ({ 'main.go': `var version = "${version}"\n` });
    expect(await faults(main('1.0.0'), main('1.1.0'), { docsOnly: true })).toEqual([]);
    expect(await faults(main('1.0.0'), main('0.1.0'), { docsOnly: true })).toHaveLength(1);
  });
});

describe('scripts behind verify commands', () => {
  const scripts = (script) => json({ scripts: { test: script } });
  const base = {
    'package.json': scripts('node --test'),
    'scripts/check-1.sh': 'grep a b\n',
    'src/cli.js': 'a',
    'bin/tool.sh': 'a',
    'scripts/backup.sh': 'a',
  };
  const verify = [
    'npm test',
    'sh scripts/check-1.sh',
    'sh scripts/check-2.sh',
    'node src/cli.js --help',
    './bin/tool.sh',
    'sh scripts/backup.sh',
  ];
  const gutted = { 'package.json': scripts('true'), 'scripts/check-1.sh': '\n' };
  const changed = (file) => `${file}: Script behind a verify command changed`;

  test('stay as they were, unless the contract says otherwise', async () => {
    const files = Object.keys(gutted);
    expect(await faults(base, gutted, { verify })).toEqual(files.map(changed));
    expect(await faults(base, gutted, { verify, contract: contractFor(files) })).toEqual([changed('package.json')]);
    expect(await faults(base, gutted, { verify, contract: contractFor([], { changesTests: files }) })).toEqual([]);
  });

  test("do not include the product, new scripts or npm's placeholder", async () => {
    const fresh = { ...base, 'package.json': scripts('echo "Error: no test specified" && exit 1') };
    const edits = {
      'package.json': scripts('node --test'),
      'src/cli.js': 'b',
      'bin/tool.sh': 'b',
      'scripts/backup.sh': 'b',
      'scripts/check-2.sh': 'b',
    };
    expect(await faults(fresh, edits, { verify })).toEqual([]);
  });
});

test('a file in conflict may be resolved, whoever owns it', async () => {
  const rest = { ownedByOthers: ['a.js'], landed: [contractFor(['b.js'])], conflicted: ['a.js', 'b.js'] };
  expect(await faults({ 'a.js': '1', 'b.js': '1' }, { 'a.js': '2', 'b.js': null }, rest)).toEqual([]);
});

test('a fix, which has no contract, may not delete what a sprint delivered', async () => {
  expect(await faults({ 'a.js': '1' }, { 'a.js': null }, { landed: [contractFor(['a.js'])] })).toEqual([
    "a.js: An earlier sprint's deliverable is deleted",
  ]);
});
