import type { TestCount } from '../schema/result.ts';
import { anyOf, quoted, SLASH_COMMENT, tripled, type Dialect } from './common/dialect.ts';
import { wholeText } from './common/manifests.ts';
import { pathsNamed } from './common/names.ts';
import { eachMatch, outOf, sumCounts, tally, type CountReader } from './common/test-counts.ts';
import { versionFile } from './common/versions.ts';
import type { Detector, Toolchain } from './toolchain.ts';

/** The sandboxes that SwiftPM has for manifests, and the compiler for macros, cannot start inside another. */
const FLAGS = '--disable-sandbox -Xswiftc -disable-sandbox';

const detect: Detector = (tree) => {
  if (!tree.has('Package.swift')) return undefined;
  const downloads = /\.package\([^)]*url:/.test(tree.text('Package.swift'));
  return {
    source: 'Package.swift',
    commands: {
      setup: downloads ? 'swift package --disable-sandbox resolve' : undefined,
      build: `swift build ${FLAGS}`,
      test: `swift test ${FLAGS}`,
    },
    replaces: /^swift (build|test)\b/,
    advice: downloads ? "List the hosts of Package.swift's dependencies under sandbox.network." : undefined,
  };
};

const dialect: Dialect = {
  files: /\.swift$/,
  noise: anyOf(SLASH_COMMENT, tripled('"'), quoted('"')),
  declaration: /(?:@Test\b[^{}]{0,500}?\bfunc |(?<!private )\bfunc (?=test))(\w+)/dg,
  disables: /\.disabled\((?!if:)|\bXCTExpectFailure\b|\bwithKnownIssue\b|#if false/g,
  mayDisable: /\bXCTSkip\w*|\.(?:enabled|disabled)\(if:/g,
};

/** XCTest repeats its summary for each nested suite, and counts failed assertions rather than failed tests. */
const xctest: CountReader = (output) =>
  eachMatch(
    output,
    /^Test Suite '(?:All|Selected) tests' (?:passed|failed).*\n\s*Executed (\d+) tests?, with (?:(\d+) tests? skipped and )?(\d+) failure/gm,
    ([, total, skipped, failures]) =>
      outOf(Number(total), Math.min(Number(total), Number(failures)), Number(skipped ?? 0)),
  );

function swiftTesting(output: string): TestCount[] {
  const totals = Array.from(output.matchAll(/^\S+ +Test run with (\d+) tests?\b/gm), ([, total]) => Number(total));
  if (totals.length === 0) return [];
  const { failed, skipped } = sumCounts(
    eachMatch(output, /^\S+ +Test (?!run with ).*? (failed(?= after)|skipped)\b/gm, ([, word]) => tally(word)),
  );
  const total = totals.reduce((a, b) => a + b);
  return [outOf(total, failed, skipped)];
}

export const swift: Toolchain = {
  extensions: ['swift'],
  manifests: ['Package.swift'],
  lockfiles: ['Package.resolved'],
  detect,
  versions: { sources: [versionFile('swift')] },
  tests: {
    names: ['*Test{,s}.swift'],
    dialect,
    settings: [[pathsNamed(['*.xctestplan']), wholeText]],
    counts: [xctest, swiftTesting],
  },
  downloads: { folders: [] },
  clutter: { usually: ['.build'] },
  sandbox: {
    variables: ['DEVELOPER_DIR', 'SDKROOT'],
    trials: [
      {
        name: 'Swift package',
        installed: ['swift', '--version'],
        script: `swift package --disable-sandbox init --name Trial; swift build ${FLAGS}`,
      },
    ],
  },
  missing: undefined,
};
