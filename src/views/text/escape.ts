// Text from people, agents and test output enters a view only through this file, and always at a bounded length.
import { stripVTControlCharacters } from 'node:util';
import { fenced, fenceFor } from '../../schema/fence.ts';
import { isIntricate } from '../../schema/parse/intricacy.ts';
import { blankNodes } from '../../schema/parse/markdown.ts';

/** Invisible. It breaks a pattern where no escape is possible. */
export const JOINER = '\u2060';

const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu;
/** What GitHub acts on even when it is escaped: mentions, references, addresses, emoji, maths and commands. */
const LIVE = /@|#\d|gh-\d|:\/\/|www\.|:[\w+-]+:|\$[^\d\s]|\/slipway/i;
/** What is looked for in the raw text, where code is no shelter: a marker, a closing keyword, `[skip ci]`. */
const READ_RAW =
  /<!(?=--\s*slipway)|\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s+\S*(?:#|gh-|issues\/)\d)|\[(?=skip |no ci|\w+ skip)/gi;
const MARKUP = /[\\*[\]~]|(?<![a-z\d])_|_(?![a-z\d])/gi;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '`': '&grave;', '|': '&vert;' };

const printable = (raw: string) =>
  stripVTControlCharacters(raw)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(UNPRINTABLE, '');

const clip = (line: string, most: number) =>
  line.length > most ? `${line.slice(0, most - 1).replace(/\p{Cs}$/u, '')}…` : line;

/** One printable line, with no escaping. */
export const plain = (raw: string, most = 300) => clip(printable(raw).replace(/\s+/g, ' ').trim(), most);

/** Printable lines, with no escaping. */
export const plainLines = (raw: string, most: number) => clip(printable(raw).trim(), most);

/** For where there is no escape syntax: titles, commit messages and chat. */
export const inert = (raw: string, most = 100) =>
  plain(raw, most)
    .replace(/@(?=\S)|(?:#|gh-)(?=\d)|:\/\/|www\.|skip-(?=checks)/gi, '$& ')
    .replaceAll('[', '(')
    .replaceAll(']', ')');

/** Enough by itself only for the repository's own Markdown, such as its template. */
export const defuse = (literal: string) => literal.replace(READ_RAW, `$&${JOINER}`);

/** A Markdown code span. */
export function codeSpan(raw: string, most = 200): string {
  const literal = defuse(plain(raw, most));
  const fence = fenceFor(literal, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return literal && `${fence}${padding}${literal}${padding}${fence}`;
}

/** A Markdown code block that holds the end of the text, where output says what went wrong. */
export function codeBlock(raw: string, most = 2000, language = 'text'): string {
  const whole = printable(raw).replace(/\n$/, '');
  const literal = defuse(whole.length > most ? `…${whole.slice(1 - most).replace(/^\p{Cs}/u, '')}` : whole);
  return literal && fenced(literal, language);
}

/** One line of Markdown that reads as the text does. What its writer put in backticks stays code. */
export function text(raw: string, most = 300): string {
  return plain(raw, most)
    .replace(/(?<!\S)(\(?)`([^`]+)`([.,;:)]*)(?!\S)|\S+/g, (whole, before?: string, span = '', after = '') =>
      before === undefined ? word(whole) : `${before}${codeSpan(span, most)}${after}`,
    )
    .trim()
    .replace(/^\d+(?=[.)](?:\s|$))|^(?=[-+#>=:])/, '$&\\');
}

function word(raw: string): string {
  if (!LIVE.test(raw)) return raw.replace(MARKUP, '\\$&').replace(/[<`|]|&(?=[#\w])/g, (mark) => ENTITIES[mark] ?? '');
  const [, literal = raw, punctuation = ''] = /^(.+?)([.,;]?)$/su.exec(raw) ?? [];
  return codeSpan(literal, Infinity) + punctuation;
}

/** Several paragraphs, as a Markdown quotation. */
export const quote = (raw: string, most = 1500) =>
  plainLines(raw, most)
    .split('\n')
    .map((line) => text(line, most))
    .filter(Boolean)
    .map((line) => `> ${line}`)
    .join('\n>\n');

const FENCED_BLOCK = /^ *(`{3,}|~{3,})([\w-]*).*\n([^]*?)(?:^ *\1[`~]* *$|$(?![^]))/gm;
const LIST_OR_HEADING = /^( {0,8})(?:(#+) +|([-*+]|\d{1,3}[.)]) +)?(.*)/;

/** Several paragraphs that keep their lists, headings and code. All else in them is text. */
export function prose(raw: string, most: number): string {
  const source = plainLines(raw, most);
  const lines = (part: string) =>
    part
      .split('\n')
      .map((line) => {
        const [, indent = '', heading, marker, rest = ''] = LIST_OR_HEADING.exec(line) ?? [];
        const words = text(rest, most);
        return words && (heading ? `#### ${words}` : marker ? `${indent}${marker} ${words}` : words);
      })
      .join('\n')
      .trim();

  const parts: string[] = [];
  let copied = 0;
  for (const { 0: whole, 2: language, 3: literal = '', index } of source.matchAll(FENCED_BLOCK)) {
    // Mermaid and maths blocks are drawn, not shown.
    parts.push(lines(source.slice(copied, index)), codeBlock(literal, most, language === 'diff' ? language : 'text'));
    copied = index + whole.length;
  }
  return [...parts, lines(source.slice(copied))].filter(Boolean).join('\n\n');
}

/** Markdown that a person has merged, such as a changelog. It keeps its links and emphasis, and mentions nobody. */
export function reviewed(raw: string): string {
  const source = printable(raw);
  const outsideCode = isIntricate(source) ? source : blankNodes(source, ['code', 'inlineCode']);
  return defuse(
    source.replace(/(?<![\w/])@(?=\w)/g, (mark, at: number) => (outsideCode[at] === mark ? mark + JOINER : mark)),
  );
}

/** A Mermaid label. Mermaid has too many syntaxes to escape, so only harmless characters are kept. */
export const diagramLabel = (raw: string, most = 40) =>
  plain(plain(raw, most).replace(/[^\p{L}\p{M}\p{N} .,'()/+…-]/gu, ' ')).replace(
    /direction|www|gh(?=-)/gi,
    `$&${JOINER}`,
  );
