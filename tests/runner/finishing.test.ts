import { describe, expect, test } from 'vitest';
import { contractFor } from '../guards/diff.ts';
import { untouched } from './untouched.ts';
import { answering, check, World } from './world.ts';

const GENERATE = check('tr a-z A-Z < schema > gen/types', 'build');
const STAMP = check('echo "$$ $RANDOM" > stamp', 'build');
const FIX = check(`for f in *.js; do tr '"' "'" < $f > ~/t; cat ~/t > $f; done`, 'lint');
const FILES = { schema: 'a\n', 'gen/types': 'A\n', stamp: 'never\n', 'old.js': '"x"\n1\n', 'app.js': '1\n' };

const show = (world, { work }, path) => world.git('show', `${work}:${path}`);

function build(world, script, checks, { role = 'builder', terms, agent, ...order } = {}) {
  return world.run({
    onRed: 'continue',
    checks: checks.filter(({ kind }) => kind === 'setup'),
    untouched: untouched(world, checks, terms),
    agent: world.agent(role, `set -e\n${script}\n${answering()}`, agent),
    ...order,
  });
}

describe('the formatter', () => {
  test('changes only the files that the agent changed, before the build sees them', async () => {
    const world = new World(FILES);
    const formatter = 'for f in schema *.js; do echo formatted >> $f; done; touch .format-cache';
    const bundle = check('cat app.js old.js > gen/types', 'build');
    world.commit({ 'gen/types': '1\n"x"\n1\n' });
    const result = await build(world, 'echo 2 > app.js; echo 3 > new.js', [bundle], { formatter });
    expect(result.changes).toEqual(['M app.js', 'M gen/types', 'A new.js']);
    expect(show(world, result, 'new.js')).toBe('3\nformatted');
    expect(show(world, result, 'gen/types')).toBe('2\nformatted\n"x"\n1');
  });

  test.each([
    ['fails half-way', ': > app.js; false'],
    ['is missing', 'no-such-formatter'],
    ['deletes files', 'rm app.js new.js'],
    ['hangs', ': > app.js; sleep 60'],
    ['writes too much', 'dd if=/dev/null of=huge bs=1 seek=8000000000'],
  ])('loses no work if it %s', async (_, formatter) => {
    const world = new World(FILES);
    const agent = world.agent('builder', `echo 2 | tee app.js new.js; ${answering()}`);
    const result = await world.run({ agent, formatter, timeoutMinutes: formatter.includes('sleep') ? 0.1 : 5 });
    expect(result).toMatchObject({ ending: 'complete', changes: ['M app.js', 'A new.js'], checks: [] });
    expect(show(world, result, 'app.js')).toBe('2');
  });
});

describe("an agent's work", () => {
  test('takes in what the commands regenerate from it, and the new files beside that', async () => {
    const world = new World({ ...FILES, 'gen/a': 'a\n' });
    const more = check('cp schema gen/$(tail -1 schema); touch build.log', 'lint');
    const result = await build(world, 'echo b >> schema', [GENERATE, more]);
    expect(result.changes).toEqual(['A gen/b', 'M gen/types', 'M schema']);
    expect(result.regenerated).toEqual(['gen/b', 'gen/types']);
    expect(show(world, result, 'gen/types')).toBe('A\nB');
  });

  test.each([
    ['does not run them', ''],
    ['runs them itself', `${STAMP.run}; ${FIX.run}`],
  ])('leaves out what they rewrite on the base too, if it %s', async (_, running) => {
    const world = new World({ ...FILES, lock: 'old\n' });
    const checks = [check('echo new > lock', 'setup'), STAMP, FIX];
    const result = await build(world, `echo '"2"' > app.js; ${running}`, checks, { terms: { examine: 'first' } });
    expect(result.changes).toEqual(['M app.js']);
    expect(show(world, result, 'app.js')).toBe("'2'");
  });

  test('keeps a small edit to such a file, and such a file that its contract names', async () => {
    const world = new World(FILES);
    const settings = { terms: { examine: 'first' }, agent: { contract: contractFor(['stamp']) } };
    const result = await build(world, `printf '"x"\\n2\\n' > old.js; ${STAMP.run}`, [STAMP, FIX], settings);
    expect(result.changes).toEqual(['M old.js', 'M stamp']);
    expect(show(world, result, 'old.js')).toBe("'x'\n2");
  });

  test('keeps an edit that is as small as the stamp in the same file', async () => {
    const stamp = check('echo "$$ $RANDOM" | cat - <(tail -n +2 old.js) > ~/t; cat ~/t > old.js', 'build');
    const world = new World(FILES);
    const result = await build(world, `printf '"x"\\n2\\n' > old.js`, [stamp], { terms: { examine: 'first' } });
    expect(result.changes).toEqual(['M old.js']);
    expect(show(world, result, 'old.js')).toMatch(/\n2$/);
  });

  test('takes in a stamped file once the work changes more than its stamp', async () => {
    const world = new World({ ...FILES, 'gen/types': 'never\na\n' });
    const checks = [check('(echo "$$ $RANDOM"; cat schema) > gen/types', 'build')];
    expect((await build(world, 'echo 2 > app.js', checks)).changes).toEqual(['M app.js']);
    expect((await build(world, 'echo b >> schema', checks)).changes).toEqual(['M gen/types', 'M schema']);
  });

  test.each(['git checkout . && git clean -fd', 'rm gen/types app.js; false', 'echo new.js > .gitignore'])(
    'survives `%s`',
    async (run) => {
      const result = await build(new World(FILES), 'echo 2 | tee app.js new.js', [check(run, 'build')]);
      expect(result.changes).toEqual(['M app.js', 'A new.js']);
    },
  );

  test("of a doc writer cannot pass an edit off as the commands' own", async () => {
    const world = new World(FILES);
    const order = { role: 'doc-writer', checks: [FIX] };
    const result = await world.run({
      onRed: 'continue',
      checks: order.checks,
      untouched: untouched(world, [FIX]),
      agent: world.agent(order.role, `seq 9 >> old.js; echo '"2"' > app.js; ${answering()}`),
    });
    expect([result.changes, result.regenerated]).toEqual([['M app.js'], undefined]);
  });
});

describe('machine checks', () => {
  async function judge(files, checks, onBase = checks) {
    const world = new World(FILES);
    const terms = untouched(world, onBase);
    world.commit(files);
    return world.run({ checks, untouched: terms, agent: world.agent('evaluator', answering()) });
  }

  test('are red for a stale file, and call no judge', async () => {
    const result = await judge({ schema: 'b\n' }, [GENERATE, STAMP, check('grep B gen/types')]);
    expect(result.checks.map(({ status }) => status)).toEqual(['failed', 'passed', 'passed']);
    expect(result.checks[0].output).toContain('rewrites gen/types, so');
    expect(result).toMatchObject({ ending: 'complete', costUsd: 0 });
  });

  test.each([
    ['is rewritten on the base too', { 'app.js': '2\n' }, [STAMP, FIX]],
    ['the work stamps anew on every run', { built: '0\n' }, [check('test ! -e built || date +%s > built', 'build')]],
    ['only a verify writes', { 'app.js': '2\n' }, [check('echo b > schema', 'verify')], []],
  ])('are green for a file that %s', async (_, files, checks, onBase = checks) => {
    expect((await judge(files, checks, onBase)).answer).toEqual({ status: 'ready' });
  });
});

test('new generated files ship, in a new folder too, unless the commands leave such files on the base', async () => {
  const world = new World({ 'schema/a': '', 'gen/a/index': '', 'src/a.ts': '' });
  const generate = check('for f in schema/*; do mkdir -p gen/${f#*/}; touch gen/${f#*/}/index; done', 'build');
  const compile = check('for f in src/*.ts; do touch ${f%ts}js; done; mkdir -p out; touch out/$RANDOM', 'lint');
  const { changes } = await build(world, 'touch schema/b src/b.ts', [generate, compile]);
  expect(changes).toEqual(['A gen/b/index', 'A schema/b', 'A src/b.ts']);
});

test.each(['gen/', 'gen/*'])('a stale file is repaired by a contract that delivers %s', async (deliverable) => {
  const world = new World({ schema: 'b\n', 'gen/types': 'A\n' });
  const options = { terms: { examine: 'first' }, agent: { contract: contractFor([deliverable]) } };
  expect((await build(world, GENERATE.run, [GENERATE], options)).changes).toEqual(['M gen/types']);
});

test('a file that was stale on the base is red once the job has committed it and left it stale again', async () => {
  const world = new World({ schema: 'a\nb\nc\n', 'gen/types': 'A\n' });
  const terms = untouched(world, [GENERATE]);
  world.commit({ schema: 'a\nb\nd\n', 'gen/types': 'A\nB\nC\n' });
  expect((await world.run({ checks: [GENERATE], untouched: terms })).checks[0].status).toBe('failed');
});
