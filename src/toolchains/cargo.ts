import type { Snapshot } from '../schema/change.ts';
import { anyOf, quoted, SLASH_COMMENT, type Dialect } from './common/dialect.ts';
import { fieldAt, fieldsOf, parseToml, textAt, textOf, wholeText } from './common/manifests.ts';
import { pathsNamed } from './common/names.ts';
import { phrases } from './common/test-counts.ts';
import { inTomlLock, tomlVersion } from './common/versions.ts';
import type { Detector, Toolchain } from './toolchain.ts';

const REGISTRY = ['index.crates.io', 'static.crates.io'];

const detect: Detector = (tree, ci) => {
  if (!tree.has('Cargo.toml')) return undefined;
  // A member that CI leaves out may not build with the rest.
  const excluded = ci.find((run) => /^cargo test .*--exclude/.test(run))?.match(/ --exclude[ =]\S+/g) ?? [];
  const all = /^\[workspace[\].]/m.test(tree.text('Cargo.toml')) ? ` --workspace${excluded.join('')}` : '';
  const formats = ['rustfmt.toml', '.rustfmt.toml'].some(tree.has) || ci.some((run) => run.includes('cargo fmt'));
  const hasMirror = tree.text('.cargo/config.toml').includes('replace-with');
  return {
    source: 'Cargo.toml',
    commands: {
      setup: 'cargo fetch',
      build: `cargo build${all}`,
      format: formats ? 'cargo fmt --all' : undefined,
      test: `cargo test${all}`,
    },
    provides: /^cargo (clippy|fmt|doc)(\s|$)/,
    replaces: /^cargo (fetch|build|check|test)(\s|$)/,
    network: hasMirror ? [] : REGISTRY,
    advice: hasMirror ? 'List the hosts of the registry in .cargo/config.toml under sandbox.network.' : undefined,
  };
};

const dialect: Dialect = {
  files: /\.rs$/,
  inSource: true,
  noise: anyOf(SLASH_COMMENT, quoted('"', ''), String.raw`'\\?"'`),
  declaration: /#\[(?:\w+::)?(?:rs)?test\b[^\]]{0,200}\][^{};]{0,500}?\bfn (\w+)/dg,
  disables: /#\[ignore\b|#!?\[cfg\((?:any\(\)|false|not\(test\)\)\]\s*mod tests)/g,
  mayDisable: /#\[cfg_attr\([^\]]{0,200}\bignore\b|#\[cfg\(all\(test\b/g,
};

const cargoTest = phrases(/^test result: (?:ok|FAILED)\. \d+ passed;.*$/gm);

/** Cargo reads no manifest whose sources are missing. */
const EMPTY_CRATES = `find . -name Cargo.toml -exec sh -c 'mkdir -p "\${1%/*}/src" && touch "\${1%/*}/src/lib.rs"' - {} ';'`;

/** The root crate, and the members that take their version from the workspace. */
async function cratesOf(tree: Snapshot): Promise<(string | undefined)[]> {
  const paths = [...tree.files.keys()].filter((path) => /(^|\/)Cargo\.toml$/.test(path));
  const crates = await Promise.all(paths.map(async (path) => fieldAt(parseToml(await textOf(tree, path)), 'package')));
  const hasOwn = textAt(crates[paths.indexOf('Cargo.toml')], 'version') !== undefined;
  return crates
    .filter((crate, index) => (hasOwn ? paths[index] === 'Cargo.toml' : fieldAt(crate, 'version', 'workspace')))
    .map((crate) => textAt(crate, 'name'));
}

const TEST_FIELDS = [
  'test',
  'lib.test',
  'lib.doctest',
  'lib.harness',
  'package.autotests',
  'workspace.default-members',
];

export const cargo: Toolchain = {
  extensions: ['rs'],
  manifests: ['Cargo.toml'],
  lockfiles: ['Cargo.lock'],
  detect,
  versions: {
    sources: [
      {
        path: /^Cargo\.toml$/,
        rank: 3,
        read: tomlVersion(['package'], ['workspace', 'package']),
        locked: async (tree) => inTomlLock(tree, 'Cargo.lock', await cratesOf(tree)),
      },
    ],
    reflowed: { 'Cargo.toml': parseToml, 'Cargo.lock': parseToml },
  },
  tests: {
    dialect,
    settings: [
      [pathsNamed(['nextest.toml']), wholeText],
      [pathsNamed(['Cargo.toml']), fieldsOf(parseToml, TEST_FIELDS)],
    ],
    counts: [cargoTest],
  },
  downloads: {
    folders: ['.cargo/registry', '.cargo/git'],
    settings: ['.cargo/config.toml', 'rust-toolchain{,.toml}'],
    prepare: EMPTY_CRATES,
  },
  clutter: { beside: { 'Cargo.toml': 'target' } },
  sandbox: {
    paths: { RUSTUP_HOME: '.rustup' },
    trials: [
      {
        name: 'Cargo download',
        installed: ['cargo', '--version'],
        hosts: REGISTRY,
        script: `cargo init --name trial --vcs none; echo 'itoa = "=1.0.9"' >> Cargo.toml; cargo build`,
      },
    ],
  },
  missing: { program: /no such command: `(?<name>[^`]+)`/ },
};
