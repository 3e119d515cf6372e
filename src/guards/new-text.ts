import type { Change } from '../schema/change.ts';
import { lineFinder } from '../schema/parse/spans.ts';

/** Anything shorter is too short for a secret, and common in random bytes. `{8,}` would overflow the stack on a long line. */
const READABLE = /[\t -~\u00A0-\uFFFC]{8}[\t -~\u00A0-\uFFFC]*/g;

/** The runs of readable text that one version of a file has and the earlier one lacks. */
export function newText(before: Buffer | undefined, after: Buffer | undefined): Change['added'] {
  const known = new Set(before?.toString().match(READABLE));
  const content = after?.toString() ?? '';
  const lineAt = lineFinder(content);
  return [...content.matchAll(READABLE)]
    .filter(([text]) => !known.has(text))
    .map(({ 0: text, index }) => ({ line: lineAt(index), text }));
}
