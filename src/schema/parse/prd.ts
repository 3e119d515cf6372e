import type { RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { descendants, spanOf, wordsOf } from './markdown.ts';
import { type Span, splice } from './spans.ts';
import { readText, refuse } from './text.ts';

export function parsePrd(file: string, bytes: Uint8Array): Parsed<string> {
  const text = readText(file, bytes, LIMITS.prdBytes);
  return text.ok && !text.value.trim() ? refuse(file, 'The PRD is empty.', 1) : text;
}

/** Plain "Metrics" counts only on its own: "Metrics endpoint" is a feature. */
const METRICS =
  /^[^\p{L}]*(?:(?:key |product |business )?(?:success[ -](?:metric|measure|indicator)s?|(?:measures? of|measuring) success)\b|(?:kpis?|(?:key )?metrics)\s*(?::|$))/iu;
const METRICS_AMONG_OTHERS = /(?:and|&|\/) success metrics\W*$/i;
const BELOW_ANY_HEADING = 7;

/** The PRD without its success metrics, which must not sway a verdict. */
export function prdForJudges(prd: string): string {
  const root = fromMarkdown(prd);
  const cuts: Span[] = [];
  let cutDepth: number | undefined;
  for (const [index, node] of root.children.entries()) {
    const depth = titleDepth(node);
    if (depth !== undefined && depth <= (cutDepth ?? BELOW_ANY_HEADING)) {
      const title = wordsOf(node);
      const namesDocument = index === 0 && depth === 1;
      cutDepth = !namesDocument && (METRICS.test(title) || METRICS_AMONG_OTHERS.test(title)) ? depth : undefined;
    }
    const next = root.children[index + 1];
    if (cutDepth) cuts.push({ start: spanOf(node).start, end: next ? spanOf(next).start : prd.length });
  }
  const labelledItems = descendants(root).filter(
    (node) => node.type === 'listItem' && /^success metrics?:/i.test(node.children[0] ? wordsOf(node.children[0]) : ''),
  );
  return splice(prd, [...cuts, ...labelledItems.map(spanOf)]);
}

/** People also title a section with bold text, or with a few words and a colon. */
function titleDepth(node: RootContent): number | undefined {
  if (node.type === 'heading') return node.depth;
  if (node.type !== 'paragraph') return undefined;
  const labelled = node.children[0]?.type === 'strong' || /^[\p{L} -]{1,30}:(\s|$)/u.test(wordsOf(node));
  return labelled ? BELOW_ANY_HEADING : undefined;
}
