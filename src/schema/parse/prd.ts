import type { RootContent } from 'mdast';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { blocksOf, spanOf, wordsOf } from './markdown.ts';
import { type Span, splice } from './spans.ts';
import { readText, refuse } from './text.ts';

export function parsePrd(file: string, bytes: Uint8Array): Parsed<string> {
  const text = readText(file, bytes, LIMITS.prdBytes);
  return text.ok && !text.value.trim() ? refuse(file, 'The PRD is empty.', 1) : text;
}

/** Plain "Metrics" counts only on its own: "Metrics endpoint" is a feature. */
const METRICS =
  /^[^\p{L}]*(?:(?:key |product |business )?(?:success[ -](?:metric|measure|indicator)s?|(?:(?:measures?|metrics) (?:of|for)|measuring) success)\b|(?:kpis?|(?:key )?metrics)\s*(?::|$))/iu;
const HOW_MEASURED =
  /^[^\p{L}]*how (?:(?:(?:we|we['’]ll|i|do|will|to) ){1,3}(?:measure|track) success|(?:(?:is|will) )?success (?:(?:is|will|be) ){0,2}(?:measured|tracked))\s*(?::|\W*$)/iu;
const METRICS_AMONG_OTHERS = /(?:and|&|\/) success metrics\W*$/i;
const METRICS_BULLET = /^( *)[-*+] [*_]*success metrics?[*_]*:.*\n?(?:\1 .*\n?)*/gim;
const BELOW_ANY_HEADING = 7;

/** The PRD without its success metrics, which must not sway a verdict. */
export function prdForJudges(prd: string): string {
  const blocks = blocksOf(prd);
  const cuts: Span[] = [];
  let cutDepth: number | undefined;
  for (const [index, node] of blocks.entries()) {
    const { start } = spanOf(node);
    const depth = titleDepth(node, prd.slice(start));
    if (depth !== undefined && depth <= (cutDepth ?? BELOW_ANY_HEADING)) {
      const title = wordsOf(node).replace(/[*_`]|<[^<>]*>|\]\([^()]*\)|\n[^]*/g, '');
      const namesDocument = index === 0 && depth === 1;
      const namesMetrics = [METRICS, HOW_MEASURED, METRICS_AMONG_OTHERS].some((pattern) => pattern.test(title));
      cutDepth = !namesDocument && namesMetrics ? depth : undefined;
    }
    const next = blocks[index + 1];
    if (cutDepth) cuts.push({ start, end: next ? spanOf(next).start : prd.length });
  }
  return splice(prd, cuts).replace(METRICS_BULLET, '');
}

const UNDERLINED = /^.*\n {0,3}(=+|-+)[ \t]*(\n|$)/;
const LABEL = /^(\*\*|__|\p{L}[\p{L} -]{0,30}:(\s|$))/u;

/** People also title a section with bold text, or with a few words and a colon. `source` runs on past the node. */
function titleDepth(node: RootContent, source: string): number | undefined {
  if (node.type === 'heading') return node.depth;
  // A list reads as a paragraph here, and may have a rule under it.
  if (node.type !== 'paragraph' || /^([-*+]|\d+[.)])\s/.test(source)) return undefined;
  const underline = UNDERLINED.exec(source)?.[1];
  if (underline) return underline.startsWith('=') ? 1 : 2;
  return LABEL.test(source) ? BELOW_ANY_HEADING : undefined;
}
