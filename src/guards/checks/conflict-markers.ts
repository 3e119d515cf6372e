import type { Fault } from '../red.ts';
import type { GuardInput } from './check.ts';

/** Not `=======`, which also underlines headings. */
const MARKER = /^(<{7}|>{7}|\|{7})(\s|$)/;

/** The line of a file's first conflict marker, or 0. */
export const markerLine = (text = '') => text.split('\n').findIndex((line) => MARKER.test(line)) + 1;

/** Conflicts that an agent says it resolved are really gone. */
export async function conflictMarkers(candidate: GuardInput): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const file of candidate.conflicted) {
    const line = markerLine(await candidate.after.read(file));
    const detail = 'Combine what both sides meant, and remove every conflict marker from the file.';
    if (line) faults.push({ file, line, title: 'Conflict is not resolved', detail });
  }
  return faults;
}
