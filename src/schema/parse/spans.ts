export interface Span {
  start: number;
  end: number;
}

/** Without a replacement, the span is removed. */
export type Edit = Span & { replacement?: string };

/** Replaces parts of a text. Of overlapping parts, the first one's replacement stands for them all. */
export function splice(text: string, edits: Edit[]): string {
  let result = '';
  let copied = 0;
  for (const { start, end, replacement = '' } of edits.toSorted((a, b) => a.start - b.start)) {
    if (start >= copied) result += text.slice(copied, start) + replacement;
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}

/** Spaces in place of text, so that offsets and line numbers stay true. */
export const blank = (text: string) => text.replace(/[^\n]/g, ' ');

/** Turns offsets in a text into line numbers, from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return (offset) => {
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] ?? Infinity) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

/** The line of an offset, from 1, and its column, from 0. */
export function placeFinder(text: string) {
  const lineAt = lineFinder(text);
  return (offset: number) => ({ line: lineAt(offset), column: offset - text.slice(0, offset).lastIndexOf('\n') - 1 });
}
