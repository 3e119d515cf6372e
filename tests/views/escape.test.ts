import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommand } from '../../src/schema/parse/command.ts';
import { codeBlock, codeSpan, diagramLabel, inert, plain, prose, quote, text } from '../../src/views/text/escape.ts';
import { table } from '../../src/views/text/markdown.ts';
import { marker } from '../../src/views/text/marker.ts';
import { shapeOf, valuesOf } from './gfm.ts';
import { CLOSING, hostile, LIVE } from './hostile.ts';

const always = (holds: (raw: string) => unknown) =>
  fc.assert(
    fc.property(
      hostile.filter((raw) => /[^`\s]/.test(plain(raw))),
      (raw) => void holds(raw),
    ),
    { seed: 41, numRuns: 250 },
  );

const PLACES = {
  paragraph: (raw) => text(raw),
  item: (raw) => `- ${text(raw)}\n- next`,
  bold: (raw) => `**Sprint 1 · ${text(raw)}**<br>next`,
  cell: (raw) => table(['a', 'b'], [[text(raw), codeSpan(raw)]]),
  span: (raw) => codeSpan(raw),
  block: (raw) => `${codeBlock(raw)}\n\nnext`,
};

test.each(Object.entries(PLACES))(
  'text cannot change the structure around it, or act from there: %s',
  (_name, place) => {
    always((raw) => {
      const markdown = place(raw);
      expect(shapeOf(markdown)).toEqual(shapeOf(place('word')));
      expect(valuesOf(markdown, 'text').join(' ')).not.toMatch(LIVE);
      expect(markdown).not.toMatch(CLOSING);
      expect(markdown).not.toMatch(/<!-- slipway|\[skip ci\]/);
      expect(parseCommand(markdown)).toBeUndefined();
    });
  },
);

test('a quotation holds nothing but paragraphs', () => {
  always((raw) => expect(new Set(shapeOf(quote(raw)))).toEqual(new Set(['root', 'blockquote', 'paragraph'])));
});

test('prose keeps lists, headings and code, and nothing in it acts', () => {
  const allowed = ['root', 'paragraph', 'list', 'listItem', 'heading', 'code'];
  always((raw) => {
    const markdown = `${prose(raw, 2000)}\n\nnext`;
    expect(shapeOf(markdown).filter((node) => !allowed.includes(node))).toEqual([]);
    expect(valuesOf(markdown, 'text').at(-1)).toBe('next');
    expect(valuesOf(markdown, 'text').join(' ')).not.toMatch(LIVE);
    expect(markdown).not.toMatch(CLOSING);
    expect(markdown).not.toMatch(/<!-- slipway|\[skip ci\]/);
  });
  expect(prose('### Fixed\n\n- `a` for @b\n  - c\n\n```sh\nnpm test\n```\nDone.', 100)).toBe(
    '#### Fixed\n\n- `a` for `@b`\n  - c\n\n```text\nnpm test\n```\n\nDone.',
  );
});

test('escaped text reads as it was written', () => {
  const letters = (words: string) => words.replace(/[`\s\u2060]/g, '');
  always((raw) => expect(letters(valuesOf(text(raw), 'text', 'inlineCode').join(''))).toBe(letters(plain(raw))));
  expect(text('`load()` reads my_file.json, for $5 & up')).toBe('`load()` reads my_file.json, for $5 & up');
  expect(text('Ask @octocat, see #12.')).toBe('Ask `@octocat`, see `#12`.');
});

test('a title, a commit line or a diagram label stays one harmless line', () => {
  always((raw) => {
    expect(inert(raw)).not.toMatch(LIVE);
    expect(inert(raw)).not.toMatch(/[\p{Cc}[\]]/u);
    expect(diagramLabel(raw)).not.toMatch(/[\p{Cc}"`<>#%;@&]/u);
  });
});

test('a marker is one hidden comment, whatever its key', () => {
  expect(valuesOf(`Said.\n\n${marker('a --> b')}`, 'html')).toEqual([expect.stringMatching(/^<!-- [^ >]+ -->$/)]);
  expect(marker('call:h1')).not.toContain(marker('call:h10'));
});

test('long text is cut between characters, and output keeps its end', () => {
  expect(plain('🙂'.repeat(9), 6)).toBe('🙂🙂…');
  expect(codeBlock(`${'noise '.repeat(999)}the cause`, 12)).toBe('```text\n…e the cause\n```');
});
