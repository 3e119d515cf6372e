import { wrapAnsi } from 'fast-wrap-ansi';
import type { List, Nodes, Table } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import colors from 'picocolors';

/** Removed after parsing, since an entity can spell an escape character. */
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;
const LEAST_COLUMNS = 20;

/** Markdown for a terminal. Nothing in it can move the cursor or restyle what follows. */
export const renderMarkdown = (markdown: string, columns = 100) =>
  render(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }), columns);

function render(node: Nodes, columns: number): string {
  const literal = 'value' in node ? node.value.replace(CONTROLS, '') : '';
  const children = (width = columns) => ('children' in node ? node.children.map((child) => render(child, width)) : []);
  const inline = () => children().join('');
  switch (node.type) {
    case 'root':
    case 'listItem':
      return children()
        .filter(Boolean)
        .join(node.type === 'root' ? '\n\n' : '\n');
    case 'paragraph':
      return wrapAnsi(inline(), Math.max(columns, LEAST_COLUMNS));
    case 'heading':
    case 'strong':
      return colors.bold(inline());
    case 'blockquote':
      return children(columns - 2)
        .join('\n')
        .replace(/^/gm, '  ');
    case 'code':
      return literal.replace(/^/gm, '    ');
    case 'inlineCode':
      return colors.isColorSupported ? colors.cyan(literal) : `\`${literal}\``;
    case 'html':
      return literal.replaceAll('<br>', '\n').replace(/<\/?(details|summary|sub)>/g, '');
    case 'break':
      return '\n';
    case 'list':
      return renderList(node, columns);
    case 'table':
      return renderTable(node, columns);
    default:
      return literal || inline();
  }
}

function renderList({ children, ordered, start }: List, columns: number): string {
  const items = children.map((item, index) => {
    const bullet = ordered ? `${(start ?? 1) + index}. ` : '• ';
    const mark = typeof item.checked === 'boolean' ? `[${item.checked ? 'x' : ' '}] ` : bullet;
    return mark + render(item, columns - mark.length).replaceAll('\n', `\n${' '.repeat(mark.length)}`);
  });
  return items.join('\n');
}

/** A row to a line, which fits any width. */
function renderTable({ children }: Table, columns: number): string {
  const rows = children.map((row) => row.children.map((cell) => render(cell, columns)).filter(Boolean));
  return rows.map((cells) => wrapAnsi(cells.join(' · '), Math.max(columns, LEAST_COLUMNS))).join('\n');
}
