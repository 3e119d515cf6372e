// The Markdown parser takes quadratic time over each of these, so text from people is measured before it is parsed.
const MOST = { marks: 5000, openings: 500, depth: 50 };

const MARK = /\r\n?|[\n[`]/g;
/** Links, comments and brackets within brackets, each of which can have the parser reread its paragraph. */
const OPENING = /\]\(|<[!?]|\[(?![^[\]]*\])/g;
const LINE_START = /^[\d \t>*+.)-]+/gm;
const CONTAINER = />|[*+.)-](?=[ \t]|$)/g;

export const TOO_INTRICATE =
  `The text is too intricate to read. The limits are ${MOST.marks} lines, list items, quotes, brackets and backticks ` +
  `together, ${MOST.openings} links and comments, and ${MOST.depth} levels of nesting on a line.`;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

export function isIntricate(markdown: string): boolean {
  const depths = (markdown.match(LINE_START) ?? []).map((start) => count(start, CONTAINER));
  const marks = depths.reduce((sum, depth) => sum + depth, count(markdown, MARK));
  return marks > MOST.marks || count(markdown, OPENING) > MOST.openings || depths.some((depth) => depth > MOST.depth);
}
