import { describe, expect, test } from 'vitest';
import { releaseNotesOf } from '../../src/guards/release/notes.ts';
import { isUnstarted, styleOf } from '../../src/guards/style/style.ts';
import { asksForRelease, prohibitions, stanceOn } from '../../src/guards/style/wording.ts';
import { diff, snapshot } from './diff.ts';

const commit = (message, files = ['src/a.js'], author = 'A <a@people.invalid>') => ({
  message,
  files,
  author,
  parents: ['p'],
});
const read = (files, history = [commit('Add sums')]) => styleOf(snapshot({ 'src/a.js': '', ...files }), history, false);
const RELEASED = '# Changelog\n\n## 1.0.0\n\n- Removed the unreleased `sum` alias.\n';
const UNRELEASED = '# Changelog\n\n## [Unreleased]\n\n## 1.0.0\n';
const changelog = (file = 'CHANGELOG.md') => ({ kind: 'changelog', file });

describe('a change is recorded', () => {
  test.each([
    ['by a changeset', { '.changeset/config.json': '{}', 'CHANGELOG.md': UNRELEASED }, { kind: 'changeset' }],
    [
      "in towncrier's folder",
      { 'pyproject.toml': '[tool.towncrier]\ndirectory = "changes/"\n' },
      { kind: 'fragment', folder: 'changes' },
    ],
    ['in changelog.d', { 'changelog.d/.gitkeep': '' }, { kind: 'fragment', folder: 'changelog.d' }],
    ['under an unreleased heading', { 'CHANGELOG.md': UNRELEASED }, changelog()],
    ['so too with a BOM and CRLF', { 'CHANGELOG.md': '\uFEFF# Unreleased Changes\r\n\r\n- One.\r\n' }, changelog()],
    [
      'under a version that is marked unreleased',
      { 'CHANGES.rst': 'Version 2.1.0\n-------------\n\nUnreleased\n' },
      changelog('CHANGES.rst'),
    ],
    [
      'under one that says so in its heading',
      { 'History.md': '2.1.0 (unreleased)\n======\n' },
      changelog('History.md'),
    ],
    [
      'under one that links to its commits',
      { 'CHANGELOG.md': `## [Unreleased](https://example.com/${'a/'.repeat(30)}v1.0.0...HEAD)` },
      changelog(),
    ],
    [
      'nowhere, if a heading only speaks of it',
      { 'CHANGELOG.md': `# Do not edit. Unreleased changes are listed by a script.\n${RELEASED}` },
      { kind: 'none' },
    ],
    ['nowhere, if only releases are listed', { 'CHANGELOG.md': RELEASED }, { kind: 'none' }],
    [
      'nowhere, if the heading is commented out',
      { 'CHANGELOG.md': `<!--\n## Unreleased\n-->\n${RELEASED}` },
      { kind: 'none' },
    ],
    [
      'nowhere, if the guide says so',
      { 'CHANGELOG.md': UNRELEASED, 'CONTRIBUTING.md': 'Please do not\nedit `CHANGELOG.md`.' },
      { kind: 'none' },
    ],
    [
      'despite an exception in the guide',
      {
        'CHANGELOG.md': UNRELEASED,
        'CONTRIBUTING.md': "Don't add a changelog line for typos. Don't forget to update the changelog.",
      },
      changelog(),
    ],
    [
      'by its subject, if a tool writes the changelog',
      { 'CHANGELOG.md': UNRELEASED, 'release-please-config.json': '{}' },
      { kind: 'subject' },
    ],
  ])('%s', async (_name, files, note) => {
    expect((await read(files)).changeNote).toEqual(note);
  });

  test('in a changelog with no such heading, if contributors write it with their code', async () => {
    const noted = commit('Mend', ['src/a.js', 'CHANGELOG.md']);
    const release = commit('Release', ['package.json', 'CHANGELOG.md']);
    const files = { 'CHANGELOG.md': RELEASED };
    expect((await read(files, [noted, noted, noted, commit('Tidy')])).changeNote).toEqual(changelog());
    expect((await read(files, [release, release, release, commit('Tidy')])).changeNote).toEqual({ kind: 'none' });
  });
});

test("subjects and sign-offs follow the rules, or else most people's commits", async () => {
  const bump = commit('build(deps): bump a\n\nSigned-off-by: bot', [], 'dependabot[bot] <b@bots.invalid>');
  const signed = commit('fix(cli): mend\n\nSigned-off-by: A <a@people.invalid>');
  expect(await read({}, [bump, bump, commit('Add sums')])).toMatchObject({ subjects: 'capitalised', signsOff: false });
  expect(await read({}, [signed, signed, commit('Add sums')])).toMatchObject({
    subjects: 'conventional',
    signsOff: true,
  });
  expect(await read({}, [commit('add sums')])).toMatchObject({ subjects: 'lowercase' });
  expect(await read({ '.commitlintrc.json': '{"rules":{"signed-off-by":[2,"always"]}}' })).toMatchObject({
    subjects: 'conventional',
    signsOff: true,
  });
  expect(await read({ 'docs/contributing.md': 'Commit with `git commit -s`.' })).toMatchObject({ signsOff: true });
});

test('a product stops being released by Slipway once its guide or a tool takes that over', async () => {
  const isOwn = async (files) => (await styleOf(snapshot(files), [], true)).isOwn;
  expect(await isOwn({})).toBe(true);
  expect(await isOwn({ 'CONTRIBUTING.md': 'Never bump the version.' })).toBe(false);
  expect(await isOwn({ '.releaserc.json': '{}' })).toBe(false);
});

test.each([
  ['Fix the crash, and cut a release.', true],
  ['Please release this as a patch.', true],
  ['Release 2.4.1 with the fix.', true],
  ['Fix it and release it as v1.0.1', true],
  ['Bump the version too.', true],
  ['Take the lock and release it afterwards.', false],
  ['Since release 2.4.0 it crashes.', false],
  ['Make a release script.', false],
  ['Bump the version of eslint.', false],
  ["Don't cut a release yet.", false],
  ['Release 1.0.0 broke this.', false],
  ['As a release manager, I want a button.', false],
  ['When I make a release with this tool, it crashes', false],
  ['Steps:\n\n1. bump the version in package.json', false],
])('%j asks for a release: %s', (text, asks) => expect(asksForRelease(text)).toBe(asks));

test.each([
  ['Do not bump the version.', true, false],
  ['Don’t update the CHANGELOG or package version number.', true, true],
  ['No version bump, and no changelog entry.', true, true],
  ['No changes to CHANGELOG.md', false, true],
  ['Leave the version and the changelog alone', true, true],
  ['The version must not change.', true, false],
  ['Do not change the Node version.', false, false],
  ['Do not change the --version flag, or the version of any dependency.', false, false],
  ['No new dependencies.', false, false],
  ['Skip the changelog, please', false, true],
  ['Do not change the storage format or its version.', false, false],
  ['Do not change the schema version number.', false, false],
  ['Do not add dependencies or change the versions in the lockfile.', false, false],
  ['No PR is merged without a changelog entry.', false, false],
  ["Don't edit old entries in the changelog.", false, false],
])('%j rules out the version: %s, and the changelog: %s', (text, ...expected) => {
  expect(['version', 'changelog'].map((topic) => prohibitions(text, topic).length > 0)).toEqual(expected);
});

test.each([
  ['', "Don't bump the version.", 'against'],
  ['', 'Please cut a release.', 'for'],
  ['', 'Set the version to 2.0.0', 'other'],
  ['', 'Bump the timeout to 30 seconds.', undefined],
  ['', 'Print the version number in the footer.', undefined],
  ['Should I bump the version?', 'No', 'against'],
  ['Should I bump the version?', 'Yes, please', 'for'],
  ['Should I leave the version alone?', 'Yes', 'against'],
  ['Which version bump do you want?', 'Whatever you think', 'other'],
  ['Should the footer show the version number?', 'No', undefined],
])('asked %j, %j is %s the version bump', (question, text, stance) =>
  expect(stanceOn('version', text, question)).toBe(stance),
);

test.each([
  [{ 'README.md': '', LICENSE: '', 'docs/prices.csv': '', 'mock.html': '', '.github/ci.sh': '' }, true],
  [{ 'main.tf': '' }, false],
  [{ 'chart/values.yaml': '', 'CHANGELOG.md': RELEASED }, false],
])('in %j, the product is yet to be made: %s', async (files, expected) =>
  expect(await isUnstarted(snapshot(files))).toBe(expected),
);

test.each([
  [
    '## [1.1.0] - 2027-01-01\n\n### Added\n\n- Sums, as in 0.9.0.\n\n```sh\n# 1.0.1\n```\n\n## [1.0.0]\n\n- First.\n',
    '### Added\n\n- Sums, as in 0.9.0.\n\n```sh\n# 1.0.1\n```',
  ],
  ['Version 1.1.0\n-------------\n\n- Sums.\n\nVersion 1.0.0\n-------------\n\n- First.\n', '- Sums.'],
  ['- Sums.\n- First.\n', '- Sums.'],
])('release notes are taken from %j', async (text, notes) => {
  expect(await releaseNotesOf(diff({ 'CHANGELOG.md': '- First.\n' }, { 'CHANGELOG.md': text }), '1.1.0')).toBe(notes);
});
