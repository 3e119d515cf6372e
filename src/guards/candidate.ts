import { causeFor, namedBy, type GuardInput } from './checks/check.ts';
import { conflictMarkers } from './checks/conflict-markers.ts';
import { deliverables } from './checks/deliverables.ts';
import { docsOnly } from './checks/docs-only.ts';
import { earlierWork } from './checks/earlier-work.ts';
import { keptVersion } from './checks/kept-version.ts';
import { links } from './checks/links.ts';
import { nameClashes } from './checks/name-clashes.ts';
import { ownership } from './checks/ownership.ts';
import { editedTests, testIntegrity } from './checks/test-integrity.ts';
import { red, type Fault } from './red.ts';

const CHECKS = [
  deliverables,
  earlierWork,
  links,
  nameClashes,
  ownership,
  testIntegrity,
  docsOnly,
  keptVersion,
  conflictMarkers,
];

/** The machine checks that need only a candidate's files. */
export async function inspectCandidate(candidate: GuardInput) {
  const { changes, contract } = candidate;
  const inContract = namedBy(contract);
  const faults: Fault[] = [];
  for (const check of CHECKS) faults.push(...(await check(candidate)));
  return {
    /** Each one is red. */
    findings: faults.map((fault) => red(fault.cause ?? causeFor(candidate, fault.file ?? ''), fault)),
    /** Changed files that the contract does not name. */
    outside: contract
      ? changes.map(({ path }) => path).filter((path) => !inContract(path) && !candidate.isNote?.(path))
      : [],
    /** Changes to tests and snapshots that only a judge can weigh. */
    editedTests: await editedTests(candidate),
  };
}
