import type { Nodes } from 'mdast';
import { isIntricate, TOO_INTRICATE } from './intricacy.ts';
import { nodesOf, spanOf } from './markdown.ts';
import { type Edit, type Span, splice } from './spans.ts';

/** Joiners and emoji selectors are kept where emoji and scripts such as Persian need them. */
const INVISIBLE =
  /((?<=\p{Emoji})\uFE0F|(?<=[^\p{ASCII}\p{Cf}])[\u200C\u200D](?=[^\p{ASCII}\p{Cf}]))|(?![\n\t])[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;

/** What a reader of the rendered Markdown can see: no comments, tooltips, alternative text or invisible characters. */
export function visibleText(markdown: string): string {
  const source = markdown.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
  if (isIntricate(source)) return TOO_INTRICATE;
  const nodes = nodesOf(source);
  const referenced = new Set(
    nodes.flatMap((node) => (node.type === 'linkReference' || node.type === 'imageReference' ? [node.identifier] : [])),
  );
  const edits = nodes.flatMap((node) => hiddenParts(node, source, referenced));
  // Invisible characters go last, so that the structure is read as GitHub reads it.
  return splice(source, edits)
    .replace(INVISIBLE, '$1')
    .replace(/^\s*\n/, '')
    .trimEnd();
}

function hiddenParts(node: Nodes, source: string, referenced: Set<string>): Edit[] {
  const span = spanOf(node);
  switch (node.type) {
    case 'html':
      return hiddenHtml(span, source);
    case 'definition':
      // Only the first definition of a label is used.
      return [
        { ...span, replacement: referenced.delete(node.identifier) ? `[${node.label}]: ${target(node.url)}` : '' },
      ];
    case 'image':
      return [{ ...span, replacement: `![](${target(node.url)})` }];
    case 'imageReference':
      return [{ ...span, replacement: `![][${node.label}]` }];
    case 'link': {
      const label = node.children.at(-1);
      if (!label) return [span];
      return node.title ? [{ start: spanOf(label).end, end: span.end, replacement: `](${target(node.url)})` }] : [];
    }
    case 'code': {
      const info = node.meta ? /^([`~]+ *\S+)[^\n]*/.exec(source.slice(span.start, span.end)) : null;
      return info ? [{ start: span.start, end: span.start + info[0].length, replacement: info[1] }] : [];
    }
    default:
      return [];
  }
}

const target = (url: string) => (/[\s()]/.test(url) ? `<${url}>` : url);

const MARKUP = /<!--[^]*?(?:-->|$)|<[!?][^>]*>?|<(\/?[a-z][\w-]*)\s((?:"[^"]*"|'[^']*'|[^>])*)>?/gi;
const ADDRESS = /(?<![\w-])(?:src|href)=(?:"[^"\s]*"|'[^'\s]*'|[^\s"']+)/gi;

function hiddenHtml(block: Span, source: string): Edit[] {
  return Array.from(source.slice(block.start, block.end).matchAll(MARKUP), (match) => {
    const [markup, tag, attributes = ''] = match;
    const start = block.start + match.index;
    const end = start + markup.length;
    if (tag) return { start, end, replacement: `<${[tag, ...(attributes.match(ADDRESS) ?? [])].join(' ')}>` };
    if (!markup.startsWith('<!--') || markup.endsWith('-->')) return { start, end };
    // A browser keeps an open comment open past the end of its Markdown block.
    const close = source.indexOf('-->', end);
    return { start, end: close < 0 ? source.length : close + '-->'.length };
  });
}
