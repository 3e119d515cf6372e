import type { Toolchain } from './toolchain.ts';

/** The shell, Make, tools that serve any language, and languages that are known only by their file names. */
export const others: Toolchain = {
  extensions: [
    'scala',
    'cs',
    'c',
    'cc',
    'cpp',
    'h',
    'hpp',
    'm',
    'mm',
    'ex',
    'exs',
    'dart',
    'lua',
    'zig',
    'sh',
    'bash',
    'zsh',
    'sql',
  ],
  manifests: [],
  lockfiles: ['*.lock', '*.lockb'],
  detect: undefined,
  versions: { sources: [{ path: /^version(\.txt)?$/i, rank: 6, read: (text) => /^v?(\d\S*)\s*$/.exec(text)?.[1] }] },
  tests: { names: ['test_*.sh', '*Test{,s}.cs'] },
  downloads: undefined,
  clutter: { always: ['.DS_Store'], usually: ['.cache'], beside: { 'build.sbt': 'target' } },
  sandbox: {
    paths: {
      ASDF_DATA_DIR: '.asdf',
      MISE_DATA_DIR: '.local/share/mise',
      SSL_CERT_FILE: undefined,
      SSL_CERT_DIR: undefined,
    },
  },
  missing: {
    script: /No rule to make target [`'](?=[^'\s]+'\.)(?<name>[^"'\s]+)/,
    file: /: cannot open (?<name>[^'\s:]+)/,
    manifest: /no (?<name>makefile) found/i,
    program: /\] Error 12[67]$/m,
  },
};
