// Markdown structure. Everything passed in is Markdown already.
import { JOINER } from './escape.ts';

export type Part = string | false | 0 | null | undefined;

const joined =
  (separator: string) =>
  (...parts: Part[]) =>
    parts.filter(Boolean).join(separator);

export const blocks = joined('\n\n');
export const dotted = joined(' · ');
export const spaced = joined(' ');
export const stacked = joined('<br>');

export const strong = (words: string) => words && `**${words}**`;

export const link = (label: string, url: string | undefined) =>
  url ? `[${label}](${url.replace(/[\s()<>\\|]/g, (mark) => `%${Buffer.from(mark).toString('hex')}`)})` : label;

export const section = (title: string, ...parts: Part[]) => blocks(...parts) && blocks(`#### ${title}`, ...parts);

/** `summary` is HTML, so it takes Slipway's own words only. */
export const collapsed = (summary: string, body: string) =>
  body && `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;

export const alert = (kind: 'NOTE' | 'TIP' | 'IMPORTANT' | 'WARNING' | 'CAUTION', body: string) =>
  `> [!${kind}]\n${body.replace(/^/gm, '> ')}`;

export interface Room {
  bytes: number;
  /** Where the items that do not fit can be read. */
  rest: string;
}

/** As many items as fit, since GitHub refuses a body that is one byte too long. */
export function within({ bytes, rest }: Room, items: string[], separator = '\n\n'): string {
  let used = 0;
  const overflow = items.findIndex((item) => (used += Buffer.byteLength(item + separator)) > bytes);
  if (overflow < 0) return items.join(separator);
  return blocks(items.slice(0, overflow).join(separator), `… and ${items.length - overflow} more in ${rest}.`);
}

export const bullets = (room: Room, items: string[]) =>
  within(
    room,
    items.map((item) => `- ${item}`),
    '\n',
  );

export const tick = (isTicked: boolean, label: string) => `[${isTicked ? 'x' : ' '}] ${label}`;

/** Parsers disagree about a backslash before an escaped pipe, so the two never touch. */
const cell = (content: string) => content.replaceAll('\\|', `\\${JOINER}|`).replaceAll('|', '\\|');

export const table = (head: string[], rows: string[][]) =>
  rows.length > 0
    ? [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n')
    : '';
