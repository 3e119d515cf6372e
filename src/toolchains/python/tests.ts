import { anyOf, quoted, tripled, type Dialect } from '../common/dialect.ts';
import { fieldsOf, parseToml, wholeText } from '../common/manifests.ts';
import { pathsNamed } from '../common/names.ts';
import { eachMatch, outOf, phrases, type CountReader } from '../common/test-counts.ts';
import type { Toolchain } from '../toolchain.ts';

const dialect: Dialect = {
  files: /\.py$/,
  noise: anyOf('(#.*)', tripled('"'), tripled("'"), quoted("'"), quoted('"')),
  declaration: /\b(?:async )?def (test[\p{L}\p{N}_]*)/dgu,
  disables:
    /@?(?:\bpytest\.)?\bmark\.(?:skip|xfail)\b|@(?:unittest\.)?(?:skip|expectedFailure)\b|\b__test__\s*=\s*False|\b(?:os\._exit|sys\.exit)\(0?\)|\bpytest\.exit\(/g,
  mayDisable:
    /@?(?:\bpytest\.)?\bmark\.skipif\b|@(?:unittest\.)?skip(?:If|Unless)\b|\bpytest\.(?:skip|xfail|importorskip)\(|\b[sS]kipTest\b/g,
};

const pytest = phrases(/^(?:=+ )?(?:\d+ [a-z ]+(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/gm);

const unittest: CountReader = (output) =>
  eachMatch(output, /^Ran (\d+) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(.*)/gm, ([, total, notes = '']) => {
    const noted = (label: RegExp) => Number(label.exec(notes)?.[1] ?? 0);
    const failed = noted(/(?<!expected )failures=(\d+)/) + noted(/errors=(\d+)/) + noted(/successes=(\d+)/);
    return outOf(Number(total), failed, noted(/skipped=(\d+)/) + noted(/expected failures=(\d+)/));
  });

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

const setupSections = (text: string) =>
  blocks(text, /^(?=\[)/m).filter((block) => /^\[(tool:pytest|coverage:|tox:)/.test(block));

export const pythonTests: Toolchain['tests'] = {
  names: ['test_*.py'],
  sharedFixtures: ['conftest.py'],
  dialect,
  settings: [
    // `python -m pytest` would run these instead of the real thing.
    [/^(pytest|unittest)(\.py$|\/)/, wholeText],
    [
      pathsNamed(['{pytest,.pytest,tox}.{ini,toml}', '.coveragerc*', 'noxfile.py', '{site,user}customize.py']),
      wholeText,
    ],
    [pathsNamed(['conftest.py']), pytestHooks],
    [
      pathsNamed(['pyproject.toml']),
      fieldsOf(parseToml, ['tool.pytest', 'tool.coverage', 'tool.tox', 'project.entry-points.pytest11']),
    ],
    [pathsNamed(['setup.cfg']), setupSections],
  ],
  counts: [pytest, unittest],
};
