import type { RootContent } from 'mdast';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { parseMarkdown, spanOf, wordsOf } from './markdown.ts';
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
const METRICS_BULLET = /^( *)[-*+] [*_]*success metrics?[*_]*:.*\n?(?:\1 .*\n?)*/gim;
const BELOW_ANY_HEADING = 7;

/** The PRD without its success metrics, which must not sway a verdict. */
export function prdForJudges(prd: string): string {
  const root = parseMarkdown(prd, ['list', 'blockQuote']);
  const cuts: Span[] = [];
  let cutDepth: number | undefined;
  for (const [index, node] of root.children.entries()) {
    const { start, end } = spanOf(node);
    const depth = titleDepth(node, prd.slice(start, end));
    if (depth !== undefined && depth <= (cutDepth ?? BELOW_ANY_HEADING)) {
      const title = wordsOf(node).replace(/[*_]|\n[^]*/g, '');
      const namesDocument = index === 0 && depth === 1;
      cutDepth = !namesDocument && (METRICS.test(title) || METRICS_AMONG_OTHERS.test(title)) ? depth : undefined;
    }
    const next = root.children[index + 1];
    if (cutDepth) cuts.push({ start, end: next ? spanOf(next).start : prd.length });
  }
  return splice(prd, cuts).replace(METRICS_BULLET, '');
}

/** People also title a section with bold text, or with a few words and a colon. */
function titleDepth(node: RootContent, source: string): number | undefined {
  // A list with a rule under it reads as a heading here.
  if (node.type === 'heading') return /^([-*+]|\d+[.)])\s/.test(source) ? undefined : node.depth;
  const isLabel = node.type === 'paragraph' && /^(\*\*|__|\p{L}[\p{L} -]{0,30}:(\s|$))/u.test(source);
  return isLabel ? BELOW_ANY_HEADING : undefined;
}
