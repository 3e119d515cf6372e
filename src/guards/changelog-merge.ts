import { hasReleaseHeading, isUnreleasedHeading } from './changelog-headings.ts';
import { markerLine } from './checks/conflict-markers.ts';

/** In git's diff3 style, a conflict in which neither side changed or removed a line. */
const BOTH_ADDED = /^<{7} [^\n]*\n([^]*?)^\|{7} [^\n]*\n={7}\r?\n([^]*?)^>{7} [^\n]*\n/gm;

/**
 * A conflicted changelog with both sides' entries, the job's as the newer where that is possible.
 * Undefined if they did more than add, or an entry would end up under another heading than its side gave it.
 */
export function withBothEntries(conflicted: string, base: string, sides: string[]): string | undefined {
  const old = placesIn(base);
  const added = sides.flatMap((side) => [...placesIn(side)].filter((place) => !old.has(place)));
  return [resolved(conflicted, true), resolved(conflicted, false)].find((merged) => {
    const places = placesIn(merged);
    return !markerLine(merged) && added.every((place) => places.has(place));
  });
}

const resolved = (conflicted: string, mayLead: boolean) =>
  conflicted.replace(BOTH_ADDED, (whole, own: string, other: string, at: number) => {
    if (markerLine(own)) return whole;
    const isOldestFirst = hasReleaseHeading(own) && hasReleaseHeading(conflicted.slice(0, at));
    const staysOnTop = opensUnreleased(other) && !opensUnreleased(own);
    return mayLead && !isOldestFirst && !staysOnTop ? joined(own, other) : joined(other, own);
  });

const opensUnreleased = (text: string) => isUnreleasedHeading(/\S.*/.exec(text)?.[0] ?? '');
const isBlank = (line = '') => line.trim() === '';

/** Lines that both sides began with are written once. */
function joined(first: string, second: string): string {
  const [upper, lower] = [first.split(/(?<=\n)/), second.split(/(?<=\n)/)];
  const shared = upper.findIndex((line, index) => line !== lower[index]);
  if (shared < 0) return second;
  if (upper.slice(0, shared).every(isBlank)) return first + second;
  const rest = lower.slice(shared).join('');
  const continuesList = /^\s*[-*+] /.test(rest);
  if (continuesList) return upper.slice(0, upper.findLastIndex((line) => !isBlank(line)) + 1).join('') + rest;
  return first + (isBlank(upper.at(-1)) || rest === '' ? '' : (/\r?\n$/.exec(first)?.[0] ?? '')) + rest;
}

/** Each entry, with the release and the section that it stands under. */
function placesIn(changelog: string): Set<string> {
  let [release, section] = ['', ''];
  const places = new Set<string>();
  for (const line of changelog.split('\n').map((each) => each.trimEnd())) {
    if (hasReleaseHeading(line) || isUnreleasedHeading(line)) [release, section] = [line, ''];
    else if (line.startsWith('#')) section = line;
    else if (/\w/.test(line)) places.add([release, section, line].join('\n'));
  }
  return places;
}
