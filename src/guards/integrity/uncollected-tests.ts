import type { Snapshot } from '../../schema/change.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import type { Fault } from '../red.ts';
import { pythonBlocks, type Block } from './python-blocks.ts';
import type { Suite, SuiteChange, TestCase } from './suites.ts';

/** A test with neither an obstacle nor `runs` may run or not, like one in a mixin. */
interface Reachability extends TestCase {
  file: string;
  runs: boolean;
  obstacle?: string;
}

const NEVER = 'it is under a condition that is always false';
const PYTEST_SETTINGS = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'];

const identityOf = ({ name, body }: TestCase) => `${name} ${body}`;

/** Tests that ran on the base and are still written, but where no runner will find them. */
export async function uncollectedTests(changes: SuiteChange[], tree: Snapshot): Promise<Fault[]> {
  const settings = await Promise.all(PYTEST_SETTINGS.map((file) => textOf(tree, file)));
  const namesOwnClasses = settings.some((text) => text.includes('python_classes'));
  const reachabilityOn = (side: 'before' | 'after') => {
    const suites = changes.map((change) => change[side]);
    const used = new Set(suites.flatMap(({ code }) => code.match(/(?<!class |[\p{L}\p{N}_])[\p{L}\p{N}_]+/gu) ?? []));
    const mayBeFound = (name: string) => namesOwnClasses || used.has(name);
    return suites.flatMap((suite) => (suite.path.endsWith('.py') ? inPython(suite, mayBeFound) : inBraces(suite)));
  };
  const [before, after] = [reachabilityOn('before'), reachabilityOn('after')];

  const kept = new Set(after.filter(({ obstacle }) => !obstacle).map(identityOf));
  const gone = new Set(before.filter((test) => test.runs && !kept.has(identityOf(test))).map(({ name }) => name));
  const neverRan = new Set(before.filter(({ obstacle }) => obstacle).map(identityOf));
  return after
    .filter((test) => test.obstacle && gone.has(test.name) && !neverRan.has(identityOf(test)))
    .map(({ file, line, name, obstacle }) => ({
      file,
      line,
      title: 'Test no longer runs',
      detail: `"${name}" ran before, but now ${obstacle}. Let it run again, and make the code pass it.`,
    }));
}

function inPython({ path, code, cases }: Suite, mayBeFound: (className: string) => boolean): Reachability[] {
  const blocks = pythonBlocks(code);
  const isCollected = ({ keyword, name = '', head }: Block) =>
    keyword !== 'class' || name.startsWith('Test') || head.includes('TestCase');
  const optsIn = /\b__test__\s*=\s*True/.test(code);
  const obstacleIn = (block: Block) => {
    const { keyword, name = '', head, isShadowed } = block;
    if (isShadowed) return `a later definition of ${name} replaces this one`;
    if (keyword === 'if' && /^\(?(False|0)\)?$/.test(head)) return NEVER;
    const isOrphan = !isCollected(block) && /^(\((object)?\))?$/.test(head) && !optsIn && !mayBeFound(name);
    return isOrphan ? `its class ${name} has no "Test" prefix and no base class` : undefined;
  };
  return cases.map((test) => {
    const around: Block[] = [];
    for (let block = blocks.get(test.start); block; block = block.parent) around.push(block);
    const obstacle = around.map(obstacleIn).find(Boolean);
    return { ...test, file: path, obstacle, runs: !obstacle && around.every(isCollected) };
  });
}

function inBraces({ path, code, cases }: Suite): Reachability[] {
  const dead = new Uint8Array(code.length);
  for (const { 0: opening, index } of code.matchAll(/\bif\s*\(\s*(?:false|0)\s*\)\s*(?:\{|(?:await )?[\w.]+\()/g)) {
    if (!dead[index]) dead.fill(1, index, closingOf(code, index + opening.length));
  }
  return cases.map((test) => ({
    ...test,
    file: path,
    runs: !dead[test.start],
    obstacle: dead[test.start] ? NEVER : undefined,
  }));
}

/** Where the bracket that is open at `offset` closes. */
function closingOf(code: string, offset: number): number {
  for (let depth = 1; depth > 0 && offset < code.length; offset++) {
    if ('({'.includes(code.charAt(offset))) depth++;
    else if (')}'.includes(code.charAt(offset))) depth--;
  }
  return offset;
}
