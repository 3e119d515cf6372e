import { describe, expect, test } from 'vitest';
import { inspectCandidate } from '../../src/guards/candidate.ts';
import { inspectRelease } from '../../src/guards/preship.ts';
import { nextVersion, versionOf } from '../../src/guards/version.ts';
import { diff, fakeKey, json, snapshot } from './diff.ts';

const manifest = (version) => json({ name: 'tally', version });
const product = { 'package.json': manifest('1.0.0'), 'index.js': 'x\n', 'CHANGELOG.md': '## 1.0.0\n\n- First.\n' };
const released = {
  'package.json': manifest('1.1.0'),
  'CHANGELOG.md': `## 1.1.0\n\n- Sums.\n\n${product['CHANGELOG.md']}`,
};

const RELEASE = { version: 'bump', note: { kind: 'release-entry' } };
const inspect = (base, edits, rest = {}) =>
  inspectRelease({ ...diff(base, edits), bump: 'minor', plan: RELEASE, tags: [], testsPassed: 12, ...rest });
const statuses = async (...input) =>
  Object.fromEntries((await inspect(...input)).rows.map((row) => [row.name, row.status]));
const withReadme = (text, rest = {}) => statuses(product, { ...released, 'README.md': text }, rest);

test('a finished release passes', async () => {
  expect(await inspect(product, released)).toMatchObject({ findings: [], version: '1.1.0' });
});

test('the doc writer can put every red row right', async () => {
  const documents = (version, tests, owner) => ({
    'package.json': manifest(version),
    'package-lock.json': manifest(version),
    'tally/__init__.py': `__version__ = "${version}"\n`,
    'index.html': `<footer>v${version}</footer>\n`,
    'README.md': `Version ${version}\n\n${tests} tests. [Source](https://github.com/${owner}/tally)\n`,
  });
  const base = { ...product, ...documents('1.0.0', 3, 'acme') };
  const wrong = documents('1.0.0', 4, 'yourusername');
  const right = { ...released, ...documents('1.1.0', 12, 'acme') };

  const { findings } = await inspect(base, wrong);
  expect(findings.map(({ cause, file, title }) => `${cause} ${file}: ${title}`)).toEqual([
    'docs package.json: Version is not bumped as planned',
    'docs tally/__init__.py: Version disagrees',
    'docs README.md: Version disagrees',
    'docs index.html: Version disagrees',
    'docs CHANGELOG.md: Changelog does not name the change',
    'docs README.md: Test count is untrue',
    'docs README.md: Placeholder address',
  ]);
  const fix = { ...diff({ ...base, ...wrong }, right), commands: [], ownedByOthers: [], pages: [], conflicted: [] };
  expect((await inspectCandidate({ ...fix, docsOnly: true })).findings).toEqual([]);
  expect((await inspect(base, right)).findings).toEqual([]);
});

describe('version', () => {
  test.each([
    [{ 'package.json': `\uFEFF${manifest('1.2.3')}` }, '1.2.3'],
    [{ 'pyproject.toml': '[project]\r\nversion = "2.0"\r\n' }, '2.0'],
    [
      {
        'pyproject.toml': '[project]\ndynamic = ["version"]\n',
        'src/a/__init__.py': "__version__ = '3.0.0rc1'  # x\n",
      },
      '3.0.0rc1',
    ],
    [{ 'Cargo.toml': '[dependencies.a]\nversion = "9.9.9"\n[package]\nversion = "0.3.0"\n' }, '0.3.0'],
    [{ 'package.json': json({ private: true, version: '0.0.0' }), VERSION: '4.1.0\n' }, '4.1.0'],
    [{ 'version.go': 'package a\n\nconst Version = "v1.4.0"\n' }, '1.4.0'],
    [{ 'package.json': manifest('0.0.0-development') }, undefined],
    [{ 'package.json': '{' }, undefined],
  ])('is read from %j', async (files, version) => expect(await versionOf(snapshot(files))).toBe(version));

  test.each([
    ['1.2.3', 'patch', [], '1.2.4'],
    ['1.2', 'major', [], '2.0.0'],
    ['1.2.3', 'minor', ['v1.3.0', '1.4.0'], '1.5.0'],
    ['1.2.3', 'none', ['v1.2.3'], '1.2.3'],
    [undefined, 'minor', ['v0.9.0', 'v0.10.0', 'nightly'], '0.11.0'],
    [undefined, 'minor', [], undefined],
  ])('after %s, %s, with tags %j is %s', (current, bump, tags, next) =>
    expect(nextVersion(current, bump, tags)).toBe(next),
  );

  test('must be the planned one, and not a tagged one', async () => {
    expect((await statuses(product, released, { bump: 'patch' })).version).toBe('fail');
    expect((await statuses(product, released, { tags: ['v1.1.0'] })).version).toBe('fail');
    expect((await statuses(product, { 'package.json': '{}' })).version).toBe('fail');
  });

  test('is free in a new product, if it agrees', async () => {
    const edits = { ...product, 'package.json': manifest('0.3.0') };
    expect((await statuses({}, edits)).version).toBe('pass');
    expect((await statuses({}, { ...edits, 'README.md': 'Version: 0.1.0\n' })).version).toBe('fail');
  });

  test("follows the repository's habits", async () => {
    const none = { version: 'not-applicable', changelog: 'not-applicable' };
    expect(await statuses({ 'a.js': '1' }, { 'a.js': '2' })).toMatchObject(none);
    expect(
      await statuses(product, { 'index.js': '2' }, { plan: { version: 'keep', note: { kind: 'none' } } }),
    ).toMatchObject(none);
    expect((await statuses({ ...product, 'Cargo.toml': '[package]\nversion = "7.0.0"\n' }, released)).version).toBe(
      'pass',
    );
  });

  test.each([
    ['**Version:** 1.0.0', 'fail'],
    ['# tally v1.0.0', 'fail'],
    ['`npm i tally@1.0.0`', 'fail'],
    ['![](https://img.shields.io/badge/version-1.0.0-blue)', 'fail'],
    ['Needs Node version 20.19.0, and other@1.0.0. Sums exist since v1.0.0.', 'pass'],
    ['## Version 1.1.0\n\n## Version 1.0.0', 'pass'],
    ['```yaml\nversion: 3.8.0\n```', 'pass'],
  ])('in a README that says %j: %s', async (text, status) => expect((await withReadme(text)).version).toBe(status));
});

test('the changelog names the change and its version, and a new product has one', async () => {
  const changelog = async (text) => (await statuses(product, { ...released, 'CHANGELOG.md': text })).changelog;
  expect(await changelog(`## 1.1.0\n\n${product['CHANGELOG.md']}`)).toBe('fail');
  expect(await changelog(`- Sums.\n\n${product['CHANGELOG.md']}`)).toBe('fail');
  expect(await changelog(null)).toBe('fail');
  expect((await statuses({}, { 'a.js': 'x' })).changelog).toBe('fail');
});

test.each([
  ['It has 12 tests.', 'pass'],
  ['10+ tests', 'pass'],
  ['`test/mul.test.js` has 2 tests.', 'pass'],
  ['Added 2 tests for it.', 'pass'],
  ['It has 12 tests. 2 tests cover the parser.', 'pass'],
  ['Added 13 tests for it.', 'fail'],
  ['It has 2 tests.', 'fail'],
  ['See `test/mul.test.js`. All 2 tests for the project pass.', 'fail'],
  ['- Edit `test/mul.test.js`\n- Run the 2 tests', 'fail'],
  ['8 tests for sums and 4 tests for the rest', 'pass'],
  ['**40** passing tests', 'fail'],
  ['![](https://img.shields.io/badge/tests-40%20passing-green)', 'fail'],
  ['```sh\nnpm test  # 40 tests\n```', 'fail'],
  ['```\nRan 3 tests\n```', 'not-applicable'],
])('a test count of %j: %s', async (text, status) => expect((await withReadme(text))['test-count']).toBe(status));

test('an unknown test count is not zero', async () => {
  expect((await withReadme('40 tests', { testsPassed: undefined }))['test-count']).toBe('not-applicable');
});

test.each([
  ['[Docs](https://example.com/docs)', 'fail'],
  ['<a href="mailto:hello@example.com">Write</a>', 'fail'],
  ['```sh\ngit clone https://github.com/your-username/tally\n```', 'fail'],
  ['```sh\ncurl https://example.com/install.sh | sh\n```', 'fail'],
  ['```sh\ngit clone <repository-url>\n```', 'fail'],
  ['```sh\ngit clone <your-repo-url>\n```', 'fail'],
  ['```sh\ngo install github.com/example/tool@latest\n```', 'fail'],
  ['```sh\nuv tool install git+https://github.com/yourusername/x\n```', 'fail'],
  ['```sh\nnpx github:yourusername/x\n```', 'fail'],
  ['```sh\nnpx tally https://example.com github.com/owner/repo\n```', 'pass'],
  ['`npm install @your-org/tally`', 'fail'],
  ['```js\nfetch("https://example.com");\n```\n\nTry `tally https://api.example.com`.', 'pass'],
  ['Enter your username. See https://github.com/user-attachments/assets/1 and https://example.community.', 'pass'],
])('a placeholder in %j: %s', async (text, status) => expect((await withReadme(text)).placeholders).toBe(status));

test('a secret goes to whoever can remove it', async () => {
  const key = fakeKey('ghp_', 36);
  const { findings } = await inspect(product, { ...released, 'README.md': key, 'index.js': key });
  expect(findings.map(({ cause }) => cause)).toEqual(['docs', 'code']);
  expect(JSON.stringify(findings)).not.toContain(key);
});

test('Markdown too intricate to parse is still checked, and its samples still pass', async () => {
  const long = `${'- Fixed `a` ([1](b)).\n'.repeat(3000)}${'[a]('.repeat(20_000)}\n\n`;
  const samples = '```\nhttps://example.com\n```\n\n`https://example.com`\n';
  expect((await withReadme(long + samples)).placeholders).toBe('pass');
  expect(await withReadme(`${long}${samples}https://example.com has 40 tests\n\nVersion 1.0.0`)).toMatchObject({
    placeholders: 'fail',
    'test-count': 'fail',
    version: 'fail',
  });
});
