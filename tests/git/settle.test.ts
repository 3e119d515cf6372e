import { expect, test } from 'vitest';
import { mergeSettling } from '../../src/app/operations/settle.ts';
import { atVersion } from '../../src/app/operations/versions.ts';
import { sandbox } from './sandbox.ts';

const job = { ledger: {} };

async function repository() {
  const { mirror } = await sandbox();
  const tree = (files) => mirror.edit(undefined, new Map(Object.entries(files)));
  const read = async (at, path) => (await mirror.read(at, path)).toString();
  return { pass: { mirror }, tree, read };
}

const OLD = '## 1.0.0\n\n- First.\n';
const under = (entries) => `# Changelog\n\n${entries}${OLD}`;

test.each([
  [
    'lines under one heading',
    [
      under('## Unreleased\n\n- A.\n\n'),
      under('## Unreleased\n\n- Own.\n- A.\n\n'),
      under('## Unreleased\n\n- Other.\n- A.\n\n'),
    ],
    under('## Unreleased\n\n- Own.\n- Other.\n- A.\n\n'),
  ],
  [
    'the same new heading',
    [under(''), under('## Unreleased\n\n- Own.\n\n'), under('## Unreleased\n\n- Other.\n\n')],
    under('## Unreleased\n\n- Own.\n- Other.\n\n'),
  ],
  [
    'two sections of the same new heading',
    [under(''), under('## Unreleased\n\n### Added\n\n- Own.\n\n'), under('## Unreleased\n\n### Fixed\n\n- Other.\n\n')],
    under('## Unreleased\n\n### Added\n\n- Own.\n\n### Fixed\n\n- Other.\n\n'),
  ],
  [
    'two releases that share lines',
    [under(''), under('## 1.2.0\n\n### Added\n\n- Own.\n\n'), under('## 1.1.0\n\n### Added\n\n- Other.\n\n')],
    under('## 1.2.0\n\n### Added\n\n- Own.\n\n## 1.1.0\n\n### Added\n\n- Other.\n\n'),
  ],
  [
    'a release and an unreleased section',
    [under(''), under('## 1.1.0\n\n- Own.\n\n'), under('## Unreleased\n\n- Other.\n\n')],
    under('## Unreleased\n\n- Other.\n\n## 1.1.0\n\n- Own.\n\n'),
  ],
  [
    'two releases, oldest first',
    [OLD, `${OLD}\n## 1.2.0\n\n- Own.\n`, `${OLD}\n## 1.1.0\n\n- Other.\n`],
    `${OLD}\n## 1.1.0\n\n- Other.\n\n## 1.2.0\n\n- Own.\n`,
  ],
  [
    'Windows line ends',
    ['Log\r\n\r\n- Á.\r\n', 'Log\r\n\r\n- Öwn.\r\n- Á.\r\n', 'Log\r\n\r\n- Other.\r\n- Á.\r\n'],
    'Log\r\n\r\n- Öwn.\r\n- Other.\r\n- Á.\r\n',
  ],
  [
    'a line that belongs to no release',
    [under(''), under('## 1.1.0\n\n- Own.\n\n'), under('- Other.\n\n')],
    under('- Other.\n\n## 1.1.0\n\n- Own.\n\n'),
  ],
  [
    'a section that only one side goes on from',
    [under(''), under('### Added\n\n- X.\n\n### Removed\n\n- Y.\n\n'), under('### Added\n\n- Z.\n\n')],
    under('### Added\n\n- Z.\n- X.\n\n### Removed\n\n- Y.\n\n'),
  ],
  ['an entry that the other side has too', [under(''), under('- A.\n'), under('- A.\n- B.\n')], under('- A.\n- B.\n')],
  [
    'an entry that would end up in a release that lacks it',
    ['## Unreleased\n\n- A.\n- B.\n', '## Unreleased\n\n- A.\n- B.\n- Own.\n', '## 1.1.0\n\n- A.\n- B.\n- Other.\n'],
    undefined,
  ],
  ['an entry that both sides reworded', [under('- A.\n'), under('- Own.\n'), under('- Other.\n')], undefined],
])('a changelog conflict: %s', async (_, texts, expected) => {
  const { pass, tree, read } = await repository();
  const [base, theirs, ours] = await Promise.all(texts.map((text) => tree({ 'CHANGELOG.md': text })));
  const merged = await mergeSettling(pass, job, { ours, theirs, base }, 'theirs');
  expect(merged.conflicts.length > 0 ? undefined : await read(merged.tree, 'CHANGELOG.md')).toBe(expected);
});

/** `@` is the project's version. Every 1.0.0 is something else's. */
const PROJECTS = {
  npm: {
    'package.json': '\uFEFF{\r\n\t"engines": { "x": "1.0.0" },\r\n\t"name": "tally",\r\n\t"version": "@"\r\n}\r\n',
    'package-lock.json':
      '{\n "version": "@",\n "packages": {\n  "node_modules/a": {\n   "version": "1.0.0"\n  },\n  "": {\n   "version": "@"\n  }\n }\n}\n',
    'src/version.js': "export const VERSION = '@';\n",
    'README.md': '# Tally\n\nCurrent version: @\n\nIt needs a 1.0.0 or later.\n',
  },
  'npm, on one line': {
    'package.json': '{"dependencies":{"a":"1.0.0"},"version":"@"}',
    'package-lock.json': '{"version":"@","packages":{"node_modules/a":{"version":"1.0.0"},"":{"version":"@"}}}',
  },
  'a README with a history': {
    VERSION: '@\n',
    'README.md': '# Tally\n\nVersion: @\n\n### v1.0.0\n\n### v0.9.0\n\n- Version 0.1.0: first\n',
  },
  'packages with versions of their own': {
    'pyproject.toml': '[project]\nname = "tally"\nversion = "@"\n',
    'src/six/__init__.py': '__version__ = "1.16.0"\n',
    'package.json': '{ "private": true, "version": "0.0.1" }',
    'package-lock.json': '{ "version": "0.0.1" }',
  },
  Cargo: {
    'Cargo.toml': '[workspace.dependencies]\nserde = "1.0.0"\n\n[workspace.package]\nversion = "@"\n',
    'core/Cargo.toml': '[package]\nname = "core"\nversion.workspace = true\n',
    'tool/Cargo.toml': '[package]\nname = "tool"\nversion = "1.0.0"\n',
    'Cargo.lock': [
      'core"\nversion = "@"',
      'core"\nversion = "1.0.0"\nsource = "registry+x"',
      'tool"\nversion = "1.0.0"',
    ]
      .map((entry) => `[[package]]\nname = "${entry}\n\n`)
      .join(''),
  },
  uv: {
    'pyproject.toml':
      '[build-system]\nrequires = ["hatchling>=1.0.0"]\n\n[project]\nname = "My_Tally"\nversion = "@"\n',
    'tally/__init__.py': '# Since 1.0.0.\n__version__ = "@"\n',
    'uv.lock':
      '[[package]]\nname = "a"\nversion = "1.0.0"\nsource = { registry = "x" }\n\n[[package]]\nname = "my-tally"\nversion = "@"\nsource = { editable = "." }\n',
  },
};

test.each(Object.entries(PROJECTS))('the version is set, and nothing else changes: %s', async (_, files) => {
  const { pass, tree, read } = await repository();
  const at = (version) => Object.entries(files).map(([path, text]) => [path, text.replaceAll('@', version)]);
  const set = await atVersion(pass, job, await tree(Object.fromEntries(at('1.0.0'))), '1.1.0');
  for (const [path, text] of at('1.1.0')) expect(await read(set, path)).toBe(text);
});

test("the job's own heading and docs follow its version, and earlier ones stay", async () => {
  const { pass, tree, read } = await repository();
  const before = { VERSION: '1.0.0\n', 'CHANGELOG.md': under(''), 'README.md': 'Adds since 1.0.0.\n' };
  const after = (version) => ({
    VERSION: `${version}\n`,
    'CHANGELOG.md': under(
      `## [${version}](/tags/v${version})\n\n- Needs left-pad 1.1.0.\n\n[${version}]: /tags/v${version}\n\n`,
    ),
    'README.md': `Adds since 1.0.0.\nGreets since ${version}.\n`,
  });
  const set = await atVersion(pass, job, await tree(after('1.1.0')), '1.2.0', await tree(before));
  for (const [path, text] of Object.entries(after('1.2.0'))) expect(await read(set, path)).toBe(text);
});
