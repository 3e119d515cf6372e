import { markerLine } from './checks/conflict-markers.ts';
import { RELEASE_HEADING } from './style/change-note.ts';
import { VERSION_NUMBER } from './version.ts';

/** In git's diff3 style, a conflict in which neither side changed or removed a line. */
const BOTH_ADDED = /^<{7} [^\n]*\n([^]*?)^\|{7} [^\n]*\n={7}\r?\n([^]*?)^>{7} [^\n]*\n/gm;
const RELEASE = new RegExp(RELEASE_HEADING + VERSION_NUMBER.source, 'm');
const UNRELEASED = /^\s*(?![-*+] ).*\bunreleased\b/i;

/** A conflicted changelog with both sides' entries, the job's as the newer. Undefined if they did more than add. */
export function withBothEntries(conflicted: string): string | undefined {
  const merged = conflicted.replace(BOTH_ADDED, (whole, own: string, other: string, at: number) => {
    if (markerLine(own)) return whole;
    const isOldestFirst = RELEASE.test(own) && RELEASE.test(conflicted.slice(0, at));
    const staysOnTop = UNRELEASED.test(other) && !UNRELEASED.test(own);
    return isOldestFirst || staysOnTop ? other + own : joined(own, other);
  });
  return markerLine(merged) ? undefined : merged;
}

const isBlank = (line = '') => line.trim() === '';

/** Headings that both sides began with are written once. */
function joined(first: string, second: string): string {
  const [upper, lower] = [first.split(/(?<=\n)/), second.split(/(?<=\n)/)];
  const shared = upper.findIndex((line, index) => line !== lower[index]);
  if (shared < 0 || upper.slice(0, shared).every(isBlank)) return first + second;
  const rest = lower.slice(shared);
  const continuesList = /^\s*[-*+] /.test(rest[0] ?? '');
  if (continuesList) return upper.slice(0, upper.findLastIndex((line) => !isBlank(line)) + 1).join('') + rest.join('');
  return first + (isBlank(upper.at(-1)) ? '' : (/\r?\n$/.exec(first)?.[0] ?? '')) + rest.join('');
}
