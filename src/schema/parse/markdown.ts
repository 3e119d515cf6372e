import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { blank, type Span, splice } from './spans.ts';

export const spanOf = ({ position }: Nodes): Span => ({
  start: position?.start.offset ?? 0,
  end: position?.end.offset ?? 0,
});

/** A node and all below it, in reading order. Not recursive, since the writer chooses the depth. */
function descendants(root: Nodes): Nodes[] {
  const found: Nodes[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    if ('children' in node) for (const child of node.children.toReversed()) pending.push(child);
  }
  return found;
}

/** Emphasis, and any other constructs named, stay plain text: the parser takes quadratic time over them. */
const parseMarkdown = (markdown: string, unparsed: string[] = []) =>
  fromMarkdown(markdown, { extensions: [{ disable: { null: ['attention', ...unparsed] } }] });

export const nodesOf = (markdown: string) => descendants(parseMarkdown(markdown));

const SLOW_BLOCKS = ['list', 'blockQuote', 'setextUnderline'];
const SLOW_INLINES = ['labelStartLink', 'labelStartImage', 'labelEnd', 'htmlText', 'codeText'];

/** `#` headings, code blocks and paragraphs of plain text. Fit for text that is too intricate for `nodesOf`. */
export const blocksOf = (markdown: string) => parseMarkdown(markdown, [...SLOW_BLOCKS, ...SLOW_INLINES]).children;

export const wordsOf = (node: Nodes) =>
  descendants(node)
    .map((part) => (part.type === 'text' || part.type === 'inlineCode' ? part.value : ''))
    .join('');

/** The text with every node of these types blanked. */
export function blankNodes(markdown: string, types: Nodes['type'][]): string {
  let covered = 0;
  const edits = nodesOf(markdown).flatMap((node) => {
    const { start, end } = spanOf(node);
    if (!types.includes(node.type) || start < covered) return [];
    covered = end;
    return [{ start, end, replacement: blank(markdown.slice(start, end)) }];
  });
  return splice(markdown, edits);
}
