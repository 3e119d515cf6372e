import { VERSION_NUMBER } from '../toolchains/common/versions.ts';
import { blankCode } from './release/samples.ts';

/** What stands before the number in a release's heading: `## [`, `Version `, or nothing. */
export const RELEASE_HEADING = String.raw`^(?![ \t]|[-*+] )[^\w\n]*(?:[\w-]+ )?\[?v?`;
const RELEASE = new RegExp(RELEASE_HEADING + VERSION_NUMBER.source, 'm');
const UNRELEASED = /\b(?:unreleased|not yet released|in development|(?:next|upcoming) release)\b(.*)/i;
/** A line that could be a heading: short, and no list item or link definition. */
const SHORT_LINE = /^(?!\s*[-*+] )(?!\[.*\]:).{0,60}$/;
const UNDERLINE = /^(={3,}|-{3,}|~{3,})\s*$/;

export const hasReleaseHeading = (text: string) => RELEASE.test(text);

export function isUnreleasedHeading(line: string): boolean {
  const words = line.replace(/\]\(\S+\)/, ']');
  const rest = UNRELEASED.exec(words)?.[1]?.replace(VERSION_NUMBER, '');
  return rest !== undefined && SHORT_LINE.test(words) && !rest.includes('.');
}

/** The marked headings that name a version, with the line of each and of its first entry. */
export function versionHeadingsIn(changelog: string) {
  const prose = blankCode(changelog, ['code']).split('\n');
  return prose.flatMap((line, at) => {
    const isUnderlined = /^[^\s*-]/.test(line) && UNDERLINE.test(prose[at + 1] ?? '');
    const [named] = line.match(VERSION_NUMBER) ?? [];
    const depth = /^#+(?= )/.exec(line)?.[0].length ?? (isUnderlined ? 0 : undefined);
    return named && depth !== undefined ? { named, depth, at, body: at + (isUnderlined ? 2 : 1) } : [];
  });
}
