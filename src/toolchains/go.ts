import { posix } from 'node:path';
import { commandLine } from '../schema/shell.ts';
import { anyOf, quoted, type Dialect } from './common/dialect.ts';
import { eachMatch, tally, type CountReader } from './common/test-counts.ts';
import { versionFile } from './common/versions.ts';
import type { Detector, Registry, Toolchain } from './toolchain.ts';

const detect: Detector = (tree) => {
  const source = ['go.work', 'go.mod'].find(tree.has);
  if (!source) return undefined;
  // `./...` stops at the edge of a module.
  const modules = modulesOf(tree.text('go.work')).map((folder) => `./${posix.join(folder, '...')}`);
  const packages = commandLine(modules.length > 0 ? modules : ['./...']);
  return {
    source,
    commands: {
      setup: 'go mod download',
      build: `go build ${packages}`,
      format: 'gofmt -w .',
      lint: `go vet ${packages}`,
      // Only then does it count its tests.
      test: `go test -v ${packages}`,
    },
    provides: /^go (run|tool|mod verify)\b/,
    replaces: /^go (mod download|get|build|vet|test)\b/,
  };
};

const modulesOf = (work: string) =>
  [...work.replaceAll(/\/\/.*/g, '').matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm)]
    .flatMap(([, block, line]) => (block ?? line ?? '').split('\n'))
    .map((folder) => folder.trim().replaceAll('"', ''))
    .filter((folder) => folder && !/^(\.\.|\/)/.test(folder));

const dialect: Dialect = {
  files: /_test\.go$/,
  // Build constraints are comments that decide whether the file is compiled.
  noise: anyOf(String.raw`(\/\/(?!go:build).*|\/\*[^]*?(?:\*\/|$))`, quoted('"'), quoted("'"), '`[^`]*`?'),
  declaration: /\bfunc (?:\([^()]*\) )?((?:Test(?!Main\b)|Example|Fuzz)\w*)/dg,
  disables: /\/\/go:build ignore|\bos\.Exit\(0\)/g,
  mayDisable: /\/\/go:build (?!ignore).*|\.Skip(?:f|Now)?\(/g,
};

/** Without `-v` or `-json`, Go names failures only, so the count is unknown. A test's own output may share the line. */
const goTest: CountReader = (output) =>
  output.includes('=== RUN ') ? eachMatch(output, /--- (PASS|FAIL|SKIP): /g, ([, word]) => tally(word)) : [];

const goRegistry: Registry = {
  variables: ['GOPROXY'],
  async find(ask) {
    const [proxy = '', sums = ''] = await ask('go', 'env', 'GOPROXY', 'GOSUMDB');
    const sumsUrl = sums.includes('.') ? `https://${sums.split(/[+ ]/)[0]}` : '';
    return { urls: [...proxy.split(/[,|]/), sumsUrl], env: { GOPROXY: proxy, GOSUMDB: sums } };
  },
};

export const go: Toolchain = {
  extensions: ['go'],
  manifests: ['go.mod', 'go.work'],
  lockfiles: ['go.sum'],
  detect,
  versions: { sources: [versionFile('go')] },
  tests: { dialect, counts: [goTest] },
  downloads: { folders: ['go/pkg/mod'] },
  clutter: undefined,
  sandbox: {
    installation: { program: 'go', holds: 'pkg/tool' },
    registries: [goRegistry],
    trials: [{ name: 'Go download', installed: ['go', 'version'], script: 'go mod download golang.org/x/sync@v0.1.0' }],
  },
  missing: undefined,
};
