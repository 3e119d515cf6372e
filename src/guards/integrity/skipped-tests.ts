import type { Fault } from '../red.ts';
import { checksAnything, surplusOver, type Marker, type SuiteChange } from './suites.ts';

const identityOf = ({ text, test }: Marker) => `${text} ${test ?? ''}`;

/** Tests that are newly skipped, expected to fail, or shut out by `.only`. A new test may skip on a condition. */
export function skippedTests(changes: SuiteChange[]): Fault[] {
  const isSurplus = surplusOver(changes.flatMap(({ before }) => before.markers.map(identityOf)));
  const isNew = (marker: Marker) => isSurplus(identityOf(marker));
  const existing = new Set(changes.flatMap(({ before }) => before.cases.map(({ name }) => name)));

  return changes.flatMap(({ before, after }) => {
    const hadTests = checksAnything(before);
    if (!hadTests && after.cases.length === 0) return [];
    const holdsExisting = hadTests || after.cases.some(({ name }) => existing.has(name));
    const affectsExisting = ({ test }: Marker) => (test === undefined ? holdsExisting : existing.has(test));
    const marker = after.markers.filter(isNew).find((found) => !found.conditional || affectsExisting(found));
    if (!marker) return [];
    const detail = `"${marker.text}" keeps tests from running or from failing. Remove it, and make them pass.`;
    return [{ file: after.path, line: marker.line, title: 'Test skipped', detail }];
  });
}
