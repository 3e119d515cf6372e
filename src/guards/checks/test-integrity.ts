import type { Snapshot } from '../../schema/change.ts';
import { changedScripts } from '../integrity/command-scripts.ts';
import { lostTests } from '../integrity/lost-tests.ts';
import { skippedTests } from '../integrity/skipped-tests.ts';
import { checksAnything, isSuite, readSuite, readSuiteChanges } from '../integrity/suites.ts';
import { changedTestConfig } from '../integrity/test-config.ts';
import { uncollectedTests } from '../integrity/uncollected-tests.ts';
import { changedVerifyScripts } from '../integrity/verify-scripts.ts';
import { hasTestName, holdsSharedFixtures, isTest } from '../paths.ts';
import type { Fault } from '../red.ts';
import { announcedBy, pathsOf, type GuardInput } from './check.ts';

const WAY_OUT = 'If the work truly needs this, answer "blocked": the contract must list the file under changesTests.';

/** The tests that the base has still run, in the same way. */
export async function testIntegrity(candidate: GuardInput): Promise<Fault[]> {
  const { changes, before, contract } = candidate;
  // The doc writer is held to a stricter rule, which allows a version number in any file.
  if (candidate.docsOnly) return [];
  const faults = (await hasTests(before)) ? await weakenedTests(candidate) : [];
  const atFault = new Set(faults.map(({ file }) => file));
  faults.push(...onePerFile(await changedVerifyScripts(candidate)).filter(({ file }) => !atFault.has(file)));
  const formerPath = new Map(changes.map(({ path, from = path }) => [path, from]));
  const isAnnounced = announcedBy(contract);
  return faults
    .filter(({ file = '' }) => ![file, formerPath.get(file) ?? file].some(isAnnounced))
    .map((fault) => ({ ...fault, detail: `${fault.detail} ${WAY_OUT}` }));
}

async function weakenedTests({ changes, before, after, commands }: GuardInput): Promise<Fault[]> {
  const suites = await readSuiteChanges(changes, before, after);
  return [
    ...lostTests(suites),
    ...skippedTests(suites),
    ...onePerFile(await uncollectedTests(suites, after)),
    ...(await changedTestConfig([...new Set(changes.flatMap(pathsOf))], before, after)),
    ...onePerFile(await changedScripts(commands, before, after)),
  ];
}

const onePerFile = (faults: Fault[]) => [...new Map(faults.map((fault) => [fault.file, fault])).values()];

async function hasTests(tree: Snapshot): Promise<boolean> {
  const suites = [...tree.files.keys()].filter(isSuite);
  if (suites.some(hasTestName)) return true;
  for (const path of suites) if (checksAnything(await readSuite(tree, path))) return true;
  return false;
}

/** Existing tests, fixtures and snapshots that changed, other than those the contract announced. */
export async function editedTests({ changes, before, after, contract }: GuardInput): Promise<string[]> {
  const isAnnounced = announcedBy(contract);
  const edited: string[] = [];
  for (const change of changes) {
    const { path, from = path, status } = change;
    if (pathsOf(change).some(isAnnounced)) continue;
    // A new conftest.py can replace the fixtures of tests that exist.
    if (status === 'added' && !holdsSharedFixtures(path)) continue;
    if (isTest(from) || (isSuite(from) && (await editsInlineTests(before, after, from, path)))) edited.push(path);
  }
  return edited;
}

/** Rust keeps tests in the same file as the code. */
async function editsInlineTests(before: Snapshot, after: Snapshot, from: string, path: string): Promise<boolean> {
  const bodies = new Set((await readSuite(after, path)).cases.map(({ body }) => body));
  return (await readSuite(before, from)).cases.some(({ body }) => !bodies.has(body));
}
