import { posix } from 'node:path';
import { commandLine } from '../../terminal.ts';
import type { Detector } from './toolchain.ts';

export const go: Detector = (tree) => {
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
