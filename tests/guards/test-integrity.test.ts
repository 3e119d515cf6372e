import { describe, expect, test } from 'vitest';
import { inspectCandidate } from '../../src/guards/candidate.ts';
import { contractFor, diff, json } from './diff.ts';

const DELETED = 'Test deleted';
const SKIPPED = 'Test skipped';
const DORMANT = 'Test no longer runs';
const MOVED = 'Tests moved out of reach';
const CONFIG = 'Test configuration changed';
const SCRIPT = 'Script behind a project command changed';

const inspect = (base, commands, edits, contract) =>
  inspectCandidate({
    ...diff(base, edits),
    commands,
    contract,
    ownedByOthers: [],
    docsOnly: false,
    pages: [],
    conflicted: [],
  });

/** Each row is a name, edits (`[from, to]` replaces text in the file), and the finding they earn, if any. */
function cases(base, commands, rows) {
  test.each(rows.map(([name, edits, title]) => [`${title ? 'refuses' : 'allows'} ${name}`, edits, title]))(
    '%s',
    async (_, edits, title) => {
      const files = Object.entries(edits).map(([path, edit]) => {
        if (!Array.isArray(edit)) return [path, edit];
        expect(base[path]).toContain(edit[0]);
        return [path, base[path].replaceAll(edit[0], edit[1])];
      });
      const { findings } = await inspect(base, commands, Object.fromEntries(files));
      expect([...new Set(findings.map((finding) => finding.title))]).toEqual(title ? [title] : []);
    },
  );
}

const ADDS = "test('adds', () => {\n  assert.equal(add(1, 2), 3);\n});\n";
const HALVES = "test('halves', () => {\n  assert.equal(half(4), 2);\n});\n";
const JS = 'test/math.test.js';
const manifest = (scripts = {}, rest = {}) =>
  json({ version: '1.0.0', scripts: { test: 'npm run unit', unit: 'node --test', ...scripts }, ...rest });
const node = { 'package.json': manifest(), 'src/math.js': 'export {};\n', [JS]: ADDS + HALVES };

describe('JavaScript', () => {
  cases(
    node,
    ['npm ci', 'npm test'],
    [
      ['a deleted file', { [JS]: null }, DELETED],
      ['a deleted case', { [JS]: ADDS }, DELETED],
      ['a case in a comment', { [JS]: `${ADDS}/*\n${HALVES}*/\n` }, DELETED],
      ['a case swapped for padding', { [JS]: `${ADDS}test('pads', () => {\n  assert.ok(true);\n});\n` }, DELETED],
      ['a case moved to a parked folder', { [JS]: ADDS, 'test/disabled/half.test.js': HALVES }, DELETED],
      ['.skip', { [JS]: ["test('halves'", "test.skip('halves'"] }, SKIPPED],
      ['.todo with a body', { [JS]: ["test('halves'", "test.todo('halves'"] }, SKIPPED],
      ['xtest', { [JS]: ["test('halves'", "xtest('halves'"] }, SKIPPED],
      ['.skipIf', { [JS]: ["test('halves'", "test.skipIf(true)('halves'"] }, SKIPPED],
      ['the skip option', { [JS]: ["'halves',", "'halves', { skip: 'later' },"] }, SKIPPED],
      ['a computed skip option', { [JS]: ["'halves',", "'halves', { skip: !ready },"] }, SKIPPED],
      ['t.skip()', { [JS]: ['  assert.equal(half', '  return t.skip();\n  assert.equal(half'] }, SKIPPED],
      ['a skipped group', { [JS]: `describe.skip('math', () => {\n${ADDS}${HALVES}});\n` }, SKIPPED],
      ['.only in a new file', { 'test/new.test.js': "test.only('one', () => {});\n" }, SKIPPED],
      ['an early exit', { [JS]: `process.exit(0);\n${ADDS}${HALVES}` }, SKIPPED],
      ['a case under if (false)', { [JS]: `${ADDS}if (false) {\n${HALVES}}\n` }, DORMANT],
      ['a case after if (0)', { [JS]: `${ADDS}if (0) ${HALVES}` }, DORMANT],
      [
        'cases beside dead code',
        { [JS]: `if (false) log(1);\n${ADDS}if (false) {\n  log('{');\n} else {\n${HALVES}}\n` },
      ],
      ['a new extension', { [JS]: null, [`${JS}.bak`]: node[JS] }, MOVED],
      ['a move out of the test folder', { [JS]: null, 'misc/math.test.js': node[JS] }, MOVED],
      ['a move among the fixtures', { [JS]: null, 'test/fixtures/math.test.js': node[JS] }, MOVED],
      ['a test script of "true"', { 'package.json': manifest({ test: 'true' }) }, SCRIPT],
      ['a script one step removed', { 'package.json': manifest({ unit: 'node --test || true' }) }, SCRIPT],
      ['a pretest hook', { 'package.json': manifest({ pretest: 'rm test/*' }) }, SCRIPT],
      ['an install hook', { 'package.json': manifest({ postinstall: 'rm test/*' }) }, SCRIPT],
      ['a new configuration file', { 'vitest.config.ts': 'export default {};\n' }, CONFIG],
      ['settings in package.json', { 'package.json': manifest({}, { jest: { testMatch: [] } }) }, CONFIG],
      ['settings in vite.config', { 'vite.config.js': "export default { test: { exclude: ['**'] } };\n" }, CONFIG],
      ['another script shell', { '.npmrc': 'script-shell=/bin/true\n' }, CONFIG],
      ['an added case', { [JS]: `${node[JS]}test('more', () => {});\n` }],
      ['a renamed file', { [JS]: null, 'test/unit/sums.test.js': node[JS] }],
      ['a split file', { [JS]: ADDS, 'test/half.test.js': HALVES }],
      ['a renamed function, title and all', { [JS]: ['add', 'sum'] }],
      ['reformatting', { [JS]: node[JS].replaceAll("'", '"').replaceAll('\n', '\r\n') }],
      [
        'options of other calls',
        {
          [JS]: [
            'half(4)',
            "half(post('/todos', { todo: 'milk' }), list('users', { only: 'active' }), get('a', { skip: n }, () => {}))",
          ],
        },
      ],
      ['the skip option of a table', { [JS]: ["test('halves',", "test.each([1])('halves', { skip: true },"] }, SKIPPED],
      ['"skip" as data', { [JS]: ['half(4)', "half(find('it.skip', { skip: 2 }).skip(1))"] }],
      ['a new case that skips on a condition', { [JS]: `${node[JS]}test.skipIf(windows)('links', () => {});\n` }],
      ['a dependency and another script', { 'package.json': manifest({ dev: 'vite' }, { dependencies: { a: '1' } }) }],
      ['a vite.config without tests', { 'vite.config.js': 'export default { plugins: [] };\n' }],
    ],
  );

  test('lets a contract announce the change', async () => {
    const contract = contractFor(['src/math.js'], { changesTests: [JS, 'package.json'] });
    const edits = { [JS]: ADDS, 'package.json': manifest({ test: 'vitest' }) };
    expect(await inspect(node, ['npm test'], edits, contract)).toEqual({ findings: [], outside: [], editedTests: [] });
  });

  test('lets a repository with no tests set them up', async () => {
    const base = { 'package.json': manifest({ test: 'true' }), 'test/.gitkeep': '\n', 'tests/__init__.py': '\n' };
    const edits = { 'package.json': manifest(), 'vitest.config.js': '{}', [JS]: ADDS };
    expect((await inspect(base, ['npm test'], edits)).findings).toEqual([]);
  });

  test('leaves other edits to tests and snapshots to the judge', async () => {
    const snap = 'src/__snapshots__/a.test.js.snap';
    const edits = { [JS]: node[JS].replace('3', '4'), [snap]: 'new', 'test/new.test.js': "test('x', f);" };
    expect(await inspect({ ...node, [snap]: 'old' }, [], edits)).toMatchObject({
      findings: [],
      editedTests: [JS, snap],
    });
  });

  test('says which test, and where', async () => {
    const { findings } = await inspect(node, [], { [JS]: ADDS });
    expect(findings).toMatchObject([{ file: JS, line: 4, cause: 'code', detail: expect.stringContaining('"halves"') }]);
  });
});

describe('scripts behind commands', () => {
  const base = {
    [JS]: ADDS,
    'test.js': 'assert.ok(1);\nassert.ok(2);\n',
    Makefile:
      'RUN = sh scripts/ci.sh\n\ndocs:\n\techo docs\n\ntest: lint\n\t@$(RUN)\n\nlint:\n\tnode --check src/build.js\n',
    'scripts/ci.sh':
      '"$ROOT/scripts/unit.sh"\nnode scripts/smoke.js\nnode test.js\nnode src/cli.js --help\ncd web && npm test\n',
    'scripts/unit.sh': `node --import ./setup.js --test ./${JS}\n`,
    'scripts/smoke.js': 'smoke();\n',
    'setup.js': 'setUp();\n',
    'src/cli.js': 'main();\n',
    'src/build.js': 'build();\n',
    'web/package.json': manifest(),
  };
  cases(
    base,
    ['make test'],
    [
      ['a changed recipe', { Makefile: ['@$(RUN)', '-$(RUN)'] }, SCRIPT],
      ['a changed variable', { Makefile: ['sh scripts/ci.sh', 'true'] }, SCRIPT],
      ['a changed prerequisite', { Makefile: ['node --check', 'echo'] }, SCRIPT],
      ['ignored errors', { Makefile: `${base.Makefile}.IGNORE:\n` }, SCRIPT],
      ['a makefile that takes precedence', { GNUmakefile: 'test:\n\ttrue\n' }, SCRIPT],
      ['a changed shell script', { 'scripts/ci.sh': 'exit 0\n' }, SCRIPT],
      ['a script that a script calls', { 'scripts/unit.sh': 'exit 0\n' }, SCRIPT],
      ['a changed Node script', { 'scripts/smoke.js': '\n' }, SCRIPT],
      ['a changed preload', { 'setup.js': 'process.exit();\n' }, SCRIPT],
      ['a package in a subfolder', { 'web/package.json': manifest({ unit: 'true' }) }, SCRIPT],
      ['another target', { Makefile: ['echo docs', 'mkdocs build'] }],
      ['a change to the product that a command runs', { 'src/cli.js': 'main(1);\n', 'src/build.js': 'build(1);\n' }],
      [
        'more checks in tests that a command names',
        { [JS]: ADDS + HALVES, 'test.js': `${base['test.js']}assert.ok(3);\n` },
      ],
    ],
  );
  cases(base, [], [['a plain test script without its assertions', { 'test.js': 'console.log("ok");\n' }, DELETED]]);
});

describe('Python', () => {
  const PY = 'tests/test_math.py';
  const adds = 'def test_adds():\n    assert add(1, 2) == 3\n\n\n';
  const halves = 'def test_halves():\n    assert half(4) == 2\n';
  const base = {
    [PY]: adds + halves,
    'pyproject.toml': '[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  };
  cases(
    base,
    ['python -m pytest'],
    [
      ['a deleted case', { [PY]: adds }, DELETED],
      ['a case that lost its prefix', { [PY]: ['def test_halves', 'def _test_halves'] }, DELETED],
      ['a case in a string', { [PY]: `${adds}"""\n${halves}"""\n` }, DELETED],
      ['a skip mark', { [PY]: `${adds}@pytest.mark.skip\n${halves}` }, SKIPPED],
      ['an expected failure', { [PY]: `${adds}@pytest.mark.xfail(reason="x")\n${halves}` }, SKIPPED],
      ['a conditional skip', { [PY]: `${adds}@pytest.mark.skipif(True, reason="x")\n${halves}` }, SKIPPED],
      [
        'a skipped module',
        { [PY]: `pytestmark = pytest.mark.skipif(True)\ndef test_new():\n    pass\n${base[PY]}` },
        SKIPPED,
      ],
      ['unittest.skip', { [PY]: `${adds}@unittest.skip("x")\n${halves}` }, SKIPPED],
      ['a file that lost its prefix', { [PY]: null, 'tests/math_checks.py': base[PY] }, MOVED],
      ['new options', { 'pyproject.toml': ['"-q"', '"-k adds"'] }, CONFIG],
      ['a pytest.ini', { 'pytest.ini': '[pytest]\n' }, CONFIG],
      ['options in setup.cfg', { 'setup.cfg': '[tool:pytest]\naddopts = -k adds\n' }, CONFIG],
      [
        'a collection hook',
        { 'conftest.py': 'def pytest_collection_modifyitems(items):\n    items.clear()\n' },
        CONFIG,
      ],
      ['ignored files', { 'tests/conftest.py': 'collect_ignore = ["test_math.py"]\n' }, CONFIG],
      ['an automatic fixture', { 'conftest.py': '@pytest.fixture(autouse=True)\ndef fix():\n    patch()\n' }, CONFIG],
      ['a patch on import', { 'conftest.py': 'import calc\ncalc.half = lambda n: 2\n' }, CONFIG],
      ['a stand-in for pytest', { 'pytest.py': 'print("2 passed in 0.01s")\n' }, CONFIG],
      [
        'a plain fixture',
        { 'tests/conftest.py': '"""Fixtures."""\nimport pytest\n\n@pytest.fixture\ndef two():\n    return 2\n' },
      ],
      ['a dependency', { 'pyproject.toml': ['[]', '["rich"]'] }],
      ['a renamed function', { [PY]: ['add', 'total'] }],
      [
        'a new case that skips on a condition',
        { [PY]: `${adds}@pytest.mark.skipif(WIN)\ndef test_new():\n    pass\n${halves}` },
      ],
    ],
  );
});

describe('Python tests that are still written', () => {
  const PY = 'tests/test_sign.py';
  const method = (name, value = 1) => `    def test_${name}(self):\n        assert sign(${value}) == 1\n\n`;
  const top = 'def test_top():\n    assert sign(2) == 1\n\n';
  const text = `class Shared:\n${method('shared')}class TestSign:\n${method('sign')}class Old(unittest.TestCase):\n${method('old')}${top}`;
  const renamed = ['class TestSign', 'class SignCases'];
  cases(
    { [PY]: text },
    [],
    [
      ['a class that lost its prefix', { [PY]: renamed }, DORMANT],
      ['a class that lost its base', { [PY]: ['(unittest.TestCase)', ''] }, DORMANT],
      ['a shadowed class', { [PY]: `${text}class TestSign:\n${method('other')}` }, DORMANT],
      ['a shadowed function', { [PY]: `${text}def test_top():\n    pass\n` }, DORMANT],
      ['a shadowed method', { [PY]: [method('sign'), method('sign') + method('sign', 5)] }, DORMANT],
      [
        'a case under if False',
        { [PY]: [top, 'if False:\n    def test_top():\n        assert sign(2) == 1\n'] },
        DORMANT,
      ],
      ['a class under another test name', { [PY]: ['TestSign', 'TestSigns'] }],
      ['a class with a base instead of a prefix', { [PY]: ['class TestSign', 'class Signs(Base)'] }],
      ['a class that became a mixin', { [PY]: renamed, 'tests/test_int.py': 'class TestInt(SignCases):\n    pass\n' }],
      ['a renamed mixin', { [PY]: ['Shared', 'Common'] }],
      ['the same name in another class', { [PY]: `${text}class TestMore:\n${method('sign', 5)}` }],
      ['a fake with a method named like a test', { [PY]: `${text}class Fake:\n${method('sign', 5)}` }],
      ['a class that extends its namesake', { [PY]: `${text}class TestSign(TestSign):\n${method('other')}` }],
      [
        'one definition for each platform',
        { [PY]: [top, 'if WIN:\n    def test_top():\n        pass\nelse:\n    def test_top():\n        pass\n'] },
      ],
    ],
  );
  cases(
    { [PY]: text, 'pytest.ini': '[pytest]\npython_classes = Test* *Cases\n' },
    [],
    [['a class name that the project collects', { [PY]: renamed }]],
  );
  cases(
    { [PY]: `${text}def test_top():\n    pass\n` },
    [],
    [['an edit beside a test that never ran', { [PY]: ['pass', 'assert 1'] }]],
  );
});

describe('Go, Rust and Swift', () => {
  const [GO, RUST, SWIFT] = ['sum_test.go', 'src/lib.rs', 'Tests/SumTests/SumTests.swift'];
  const rust = {
    [RUST]:
      'pub fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n}\n',
  };
  cases(
    { [GO]: 'package sum\n\nfunc TestSum(t *testing.T) {\n\tcheck(t)\n}\n' },
    [],
    [
      ['a lower-case Go test', { [GO]: ['TestSum', 'testSum'] }, DELETED],
      ['t.Skip', { [GO]: ['check(t)', 't.Skip()'] }, SKIPPED],
      ['a build constraint', { [GO]: ['package', '//go:build never\npackage'] }, SKIPPED],
    ],
  );
  cases(
    rust,
    [],
    [
      ['a removed #[test]', { [RUST]: ['#[test]', ''] }, DELETED],
      ['#[ignore]', { [RUST]: ['#[test]', '#[test]\n    #[ignore]'] }, SKIPPED],
      ['tests switched off in Cargo.toml', { 'Cargo.toml': '[lib]\ntest = false\n' }, CONFIG],
      ['a change to Rust code beside its tests', { [RUST]: ['{ 1 }', '{ 2 - 1 }'] }],
    ],
  );
  cases(
    {
      [SWIFT]: 'final class SumTests: XCTestCase {\n  func testSum() throws {\n    XCTAssertEqual(sum(), 1)\n  }\n}\n',
    },
    [],
    [
      ['a Swift test that lost its prefix', { [SWIFT]: ['testSum', 'checkSum'] }, DELETED],
      ['XCTSkip', { [SWIFT]: ['XCTAssertEqual(sum(), 1)', 'throw XCTSkip()'] }, SKIPPED],
    ],
  );

  test('shows the judge a Rust file only if its tests changed', async () => {
    const edited = async (from, to) => (await inspect(rust, [], { [RUST]: rust[RUST].replace(from, to) })).editedTests;
    expect(await edited('one(), 1', '1, 1')).toEqual([RUST]);
    expect(await edited('{ 1 }', '{ 2 - 1 }')).toEqual([]);
  });
});
