import { isIntricate } from '../../schema/parse/intricacy.ts';
import { blankNodes } from '../../schema/parse/markdown.ts';
import { blank } from '../../schema/parse/spans.ts';

const FENCE = /^ {0,3}(`{3,}(?!`)(?=[^`]*$)|~{3,})(.*)/;

/**
 * Markdown with its code blanked. In text too intricate to parse, such as a long changelog, only plain fences
 * and spans are blanked, so whatever is in doubt is still checked.
 */
export function blankCode(markdown: string, types: ('code' | 'inlineCode')[]): string {
  if (!isIntricate(markdown)) return blankNodes(markdown, types);
  const lines = markdown.split('\n');
  let open: { fence: string; at: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const [, fence, info] = FENCE.exec(line) ?? [];
    if (!fence) continue;
    if (!open) {
      open = { fence, at };
    } else if (fence.startsWith(open.fence) && !info?.trim()) {
      for (let inside = open.at; inside <= at; inside++) lines[inside] = blank(lines[inside] ?? '');
      open = undefined;
    }
  }
  const prose = lines.join('\n');
  return types.includes('inlineCode') ? prose.replace(/`[^`\n]*`/g, blank) : prose;
}
