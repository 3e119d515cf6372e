import { groupBy } from '../../schema/group-by.ts';
import { hasTestName, inTestFolder } from '../paths.ts';
import type { Fault } from '../red.ts';
import { checksAnything, isSuite, surplusOver, type Suite, type SuiteChange, type TestCase } from './suites.ts';

const PARKED =
  /(^|\/)([._](?!_tests__)[^/]*|archived?|attic|backup|broken|build|disabled|dist|ignored?|old|skip(ped)?|vendor)\//i;

/** Whether a runner that found the tests in one file will find them in another. */
function staysInReach(from: string, to: string): boolean {
  const keeps = (trait: (path: string) => boolean) => !trait(from) || trait(to);
  return [isSuite, hasTestName, inTestFolder, (path: string) => !PARKED.test(path)].every(keeps);
}

/** What is left of a test when names in it change: its structure and its literal values. */
const shapeOf = ({ body }: TestCase) =>
  body.replace(
    /(["'`])(.{0,200}?)\1|[\p{L}_$][\p{L}\p{N}_$]*|[;,)}]/gu,
    (token, _, literal?: string) => literal ?? (/[;,)}]/.test(token) ? '' : '_'),
  );

/** Tests that were deleted or moved out of reach. A test may move to another file, or change its name or its body. */
export function lostTests(changes: SuiteChange[]): Fault[] {
  const accountsFor = arrivalsIn(changes);
  return changes.flatMap(({ before, after, status }): Fault[] => {
    const file = before.path;
    if (!checksAnything(before) && !(hasTestName(file) && status !== 'modified')) return [];
    if (!staysInReach(file, after.path)) {
      const detail = `As ${after.path}, the test runner may no longer find these tests. Move them back to ${file}.`;
      return [{ file, title: 'Tests moved out of reach', detail }];
    }
    if (before.cases.length === 0) {
      const isGone = status === 'deleted' || (before.asserts && !after.asserts && after.cases.length === 0);
      return isGone
        ? [{ file, title: 'Test deleted', detail: `Restore the checks in ${file}, and make them pass.` }]
        : [];
    }
    const lost = missingFrom(after, before).filter((test) => !accountsFor(test, file));
    if (lost.length === 0) return [];
    const names = lost.slice(0, 10).map(({ name }) => `"${name}"`);
    const detail = `Gone from ${file}: ${names.join(', ')}. Restore each under its own name, and make the code pass it.`;
    return [{ file, line: status === 'modified' ? lost[0]?.line : undefined, title: 'Test deleted', detail }];
  });
}

/** The tests of `suite` whose names `other` lacks, or has fewer of. */
function missingFrom(other: Suite, suite: Suite): TestCase[] {
  const isSurplus = surplusOver(other.cases.map(({ name }) => name));
  return suite.cases.filter(({ name }) => isSurplus(name));
}

/** Tests that are new to their files. Each can account for one that left. */
function arrivalsIn(changes: SuiteChange[]) {
  const arrivals = changes.flatMap(({ before, after }) =>
    missingFrom(before, after).map((test) => ({ test, path: after.path, isUsed: false })),
  );
  const byName = groupBy(arrivals, ({ test }) => test.name);
  const byShape = groupBy(arrivals, ({ test }) => shapeOf(test));

  return (left: TestCase, from: string) => {
    const fits = ({ path, isUsed }: (typeof arrivals)[number]) => !isUsed && staysInReach(from, path);
    const arrival = byName.get(left.name)?.find(fits) ?? byShape.get(shapeOf(left))?.find(fits);
    if (arrival) arrival.isUsed = true;
    return arrival !== undefined;
  };
}
