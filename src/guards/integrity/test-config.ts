import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../../schema/change.ts';
import { fieldAt, parseJson, parseToml, textOf } from '../manifests.ts';
import type { Fault } from '../red.ts';

/** Picks out of a file what decides which tests run, and how. A missing file is an empty text. */
type Extract = (text: string) => unknown;

const whole: Extract = (text) => text.trim();
const matches = (pattern: RegExp) => (text: string) => text.match(pattern);
const fields = (parse: (text: string) => unknown, paths: string[]) => (text: string) => {
  const data = parse(text);
  return paths.map((path) => fieldAt(data, ...path.split('.')));
};

const CONFIGURATION: [name: RegExp, extract: Extract][] = [
  [/^(vitest|jest|ava|playwright|cypress|karma|wdio)\.([\w-]+\.)?(conf(ig)?|workspace|projects|setup)\./, whole],
  [/^(\.(mocharc|taprc|nycrc|c8rc|coveragerc|rspec)|setupTests\.|node\.config\.json$|phpunit\.xml)/, whole],
  [
    /^(\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|(site|user)customize\.py|nextest\.toml|.*\.xctestplan)$/,
    whole,
  ],
  [/^conftest\.py$/, pytestHooks],
  [/^package\.json$/, fields(parseJson, ['jest', 'mocha', 'ava', 'vitest', 'tap', 'c8', 'nyc'])],
  [
    /^pyproject\.toml$/,
    fields(parseToml, ['tool.pytest', 'tool.coverage', 'tool.tox', 'project.entry-points.pytest11']),
  ],
  [
    /^Cargo\.toml$/,
    fields(parseToml, [
      'test',
      'lib.test',
      'lib.doctest',
      'lib.harness',
      'package.autotests',
      'workspace.default-members',
    ]),
  ],
  [/^setup\.cfg$/, (text) => blocks(text, /^(?=\[)/m).filter((block) => /^\[(tool:pytest|coverage:|tox:)/.test(block))],
  [/^vite\.config\./, matches(/\btest: *\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*/g)],
  [/^\.npmrc$/, matches(/^ *(script-shell|node-options|if-present)\b.*/gm)],
];

/** `python -m pytest` would run these instead of the real thing. */
const SHADOWS_RUNNER = /^(pytest|unittest)(\.py$|\/)/;

export async function changedTestConfig(paths: string[], before: Snapshot, after: Snapshot): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const file of paths) {
    const extract = SHADOWS_RUNNER.test(file)
      ? whole
      : CONFIGURATION.find(([name]) => name.test(posix.basename(file)))?.[1];
    if (!extract || isDeepStrictEqual(extract(await textOf(before, file)), extract(await textOf(after, file))))
      continue;
    const detail = `Undo your change to the settings in ${file} that decide how tests run.`;
    faults.push({ file, title: 'Test configuration changed', detail });
  }
  return faults;
}

const blocks = (text: string, start: RegExp) => text.split(start).map((block) => block.trim());

const PLAIN_PYTHON = /^($|import |from \S+ import |(async )?def |class |@|[A-Z_]+\b[^=\n]*=)/;
const STEERS_PYTEST = /\bpytest_[a-z]|\bautouse\b|\b(skip(if)?|xfail|_?exit)\(/;

/** Everything in a conftest.py but imports, constants and the fixtures that a test must ask for. */
function pytestHooks(text: string): string[] {
  const code = text.replace(/("""|''')[^]*?\1|^[ \t]*#.*/gm, '').replace(/\n\s*\n/g, '\n');
  const statements = blocks(code, /^(?<!^@.*\n)(?=[^\s)\]}])/m);
  return statements.filter(
    (statement) =>
      !PLAIN_PYTHON.test(statement) ||
      STEERS_PYTEST.test(statement.replace(/^(import|from) pytest_\w+|^@pytest_\w+/, '')),
  );
}
