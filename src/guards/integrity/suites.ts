import type { Change, Snapshot } from '../../schema/change.ts';
import { lineFinder, type Span } from '../../schema/parse/spans.ts';
import { withoutNoise, type Dialect } from '../../toolchains/common/dialect.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import { hasTestName, inTestFolder, isCode } from '../paths.ts';

export interface TestCase extends Span {
  name: string;
  line: number;
  /** What follows the name, without comments or white space. */
  body: string;
}

/** Something that keeps a test from running. */
export interface Marker {
  text: string;
  line: number;
  conditional: boolean;
  /** The test it applies to, unless it applies to a group or the whole file. */
  test?: string;
}

export interface Suite {
  path: string;
  /** The text with comments and strings blanked. Empty in an unknown language. */
  code: string;
  cases: TestCase[];
  markers: Marker[];
  /** Whether it checks anything, which is all that can be told of a plain script or an unknown language. */
  asserts: boolean;
}

export interface SuiteChange {
  status: Change['status'];
  before: Suite;
  after: Suite;
}

const DIALECTS = fromToolchains(({ tests }) => tests?.dialect);
const dialectOf = (path: string) => DIALECTS.find(({ files }) => files.test(path));

const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|__mocks__|node_modules)\//i;

/** A file that may hold tests. In Rust, any file may. */
export const isSuite = (path: string) =>
  (hasTestName(path) || (inTestFolder(path) && isCode(path)) || dialectOf(path)?.inSource === true) &&
  !SAMPLES.test(path);

export async function readSuiteChanges(changes: Change[], before: Snapshot, after: Snapshot): Promise<SuiteChange[]> {
  const suites: SuiteChange[] = [];
  for (const { path, from = path, status } of changes) {
    if (!isSuite(from) && !isSuite(path)) continue;
    suites.push({ status, before: await readSuite(before, from), after: await readSuite(after, path) });
  }
  return suites;
}

/** A file that is missing, or is no suite, reads as an empty one. */
export async function readSuite(tree: Snapshot, path: string): Promise<Suite> {
  const text = (isSuite(path) && tree.files.has(path) && (await tree.read(path))) || '';
  const dialect = dialectOf(path);
  if (!dialect) return { path, code: '', cases: [], markers: [], asserts: ASSERTION.test(text) };

  const { uncommented, code } = withoutNoise(text, dialect);
  const cases = casesIn(uncommented, code, dialect);
  const asserts = isTestFile(path) && ASSERTION.test(code);
  return { path, code, cases, markers: markersIn(code, dialect, cases), asserts };
}

export const checksAnything = ({ cases, asserts }: Suite) => cases.length > 0 || asserts;

const ASSERTION = /\b(assert|expect|XCTAssert)\w*\s*[.(!]|^[ \t]*assert /im;
const isTestFile = (path: string) => hasTestName(path) || inTestFolder(path);

function casesIn(text: string, code: string, dialect: Dialect): TestCase[] {
  const lineAt = lineFinder(code);
  const declarations = [...code.matchAll(dialect.declaration)];
  return declarations.map(({ index: start, indices }, position) => {
    const [nameStart, nameEnd] = indices?.[1] ?? [start, start];
    const limit = declarations[position + 1]?.index ?? code.length;
    const end = nameEnd + blockLength(code.slice(nameEnd, limit), indentAt(code, start));
    const name = text.slice(nameStart, nameEnd).replace(/^['"`]|['"`]$|\\/g, '');
    return { name, line: lineAt(start), start, end, body: text.slice(nameEnd, end).replace(/\s+/g, '') };
  });
}

const MAX_INDENT = 80;
const indentAt = (code: string, offset: number) =>
  /(?:^|\n)([ \t]*)[^\n]*$/.exec(code.slice(Math.max(0, offset - MAX_INDENT), offset))?.[1]?.length ?? 0;

/** A test ends before the next line that is not indented under it, other than the end of its parameters. */
const blockLength = (code: string, indent: number) => code.search(new RegExp(`\\n[ \\t]{0,${indent}}[^\\s){]|$`));

function markersIn(code: string, dialect: Dialect, cases: TestCase[]): Marker[] {
  const lineAt = lineFinder(code);
  return [dialect.disables, dialect.mayDisable].flatMap((pattern) => {
    let next = 0;
    return Array.from(code.matchAll(pattern), ({ 0: text, index }) => {
      while ((cases[next]?.end ?? Infinity) <= index) next++;
      const test = cases[next];
      const applies = test && (test.start <= index || decorates(code.slice(index, test.start)));
      return {
        text: text.replace(/\s+/g, ' '),
        line: lineAt(index),
        conditional: pattern === dialect.mayDisable,
        test: applies ? test.name : undefined,
      };
    });
  });
}

const decorates = (upToTest: string) => /^(@|#\[)/.test(upToTest) && !/\b(class|mod) /.test(upToTest);

/** Tells whether a name has now been asked about more often than it is in the list. */
export function surplusOver(names: string[]): (name: string) => boolean {
  const left = new Map<string, number>();
  const count = (name: string, step: number) => left.set(name, (left.get(name) ?? 0) + step).get(name) ?? 0;
  for (const name of names) count(name, 1);
  return (name) => count(name, -1) < 0;
}
