import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];

/** Every node of the text, read as GitHub-flavoured Markdown. */
export const nodesOf = (markdown: string) =>
  descendants(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));

export const valuesOf = (markdown: string, ...types: string[]) =>
  nodesOf(markdown).flatMap((node) => (types.includes(node.type) && 'value' in node ? node.value : []));

export const linksOf = (markdown: string) => nodesOf(markdown).flatMap((node) => ('url' in node ? node.url : []));

/** The page's structure, without its words. */
export const shapeOf = (markdown: string) =>
  nodesOf(markdown)
    .filter(({ type }) => type !== 'text' && type !== 'inlineCode')
    .map((node) =>
      [node.type, 'checked' in node && node.checked, node.type === 'html' && node.value].filter(Boolean).join(' '),
    );
