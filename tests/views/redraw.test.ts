import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstText, redraw } from '../../src/views/pull/redraw.ts';

const drawing = (step, summary = '') => ({
  title: `Title ${step}`,
  summary,
  dashboard: `Step ${step}\n\n- [ ] It works\n\n---\n\nCloses #1.`,
  brief: 'Closes #1.',
});
const first = firstText(drawing(1));
const visible = ({ body }) =>
  body
    .replace(/<!--.*?-->/g, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();

test('untouched text follows each drawing, with the summary first', () => {
  const next = redraw(first, drawing(2, 'It greets.'));
  expect(next).toEqual(firstText(drawing(2, 'It greets.')));
  expect(visible(next)).toMatch(/^It greets\.\n\nStep 2/);
});

test("a person's title stays through any number of drawings", () => {
  const retitled = { ...first, title: 'Mine' };
  expect(redraw(redraw(retitled, drawing(2)), drawing(3)).title).toBe('Mine');
});

test('a line typed anywhere, with any line ends, is kept once, and a second drawing changes nothing', () => {
  const lines = firstText(drawing(1, 'It greets.')).body.split('\n');
  const typed = fc.constantFrom('My $& note.', '---', '- [ ] My own task');
  fc.assert(
    fc.property(fc.nat(lines.length), typed, fc.constantFrom('\n', '\r\n'), (at, line, end) => {
      const next = drawing(2, 'It greets.');
      const once = redraw({ title: 'Title 1', body: lines.toSpliced(at, 0, line).join(end) }, next);
      const words = (text) => visible(text).split('\n').filter(Boolean).toSorted();
      expect(words(once)).toEqual(words({ body: `${firstText(next).body}\n${line}` }));
      expect(redraw(once, next)).toEqual(once);
    }),
    { seed: 11 },
  );
});

test('a box ticked in the summary stays, and one ticked in the dashboard does not', () => {
  const { title, body } = firstText(drawing(1, '- [ ] I read the guide'));
  const next = redraw(
    { title, body: body.replaceAll('[ ]', '[x]') },
    drawing(2, 'Rewritten.\n\n- [ ] I read the guide'),
  );
  expect(visible(next)).toBe(`Rewritten.\n\n- [x] I read the guide\n\n${drawing(2).dashboard}`);
});

test('a summary that a person has reworded is theirs', () => {
  const { title, body } = firstText(drawing(1, 'It greets.'));
  expect(visible(redraw({ title, body: body.replace('greets', 'waves') }, drawing(2, 'Rewritten.')))).toMatch(
    /^It waves\.\n\nStep 2/,
  );
});

test('a description that was replaced stays, above the dashboard', () => {
  const next = redraw({ title: 'Mine', body: 'All mine.' }, drawing(2, 'It greets.'));
  expect([next.title, visible(next)]).toEqual(['Mine', `All mine.\n\n${drawing(2).dashboard}`]);
});

test("the dashboard gives way to a person's long text", () => {
  const long = { ...drawing(2), dashboard: 'A line\n'.repeat(2000) };
  const next = redraw({ ...first, body: `${'x'.repeat(60_000)}\n\n${first.body}` }, long);
  expect(visible(next)).toBe(`${'x'.repeat(60_000)}\n\nCloses #1.`);
});

test('an unmarked dashboard is replaced, and what follows it is kept', () => {
  const body = 'Step 0\n\nCloses #1. Slipway redraws this description; `/slipway help` lists its commands.\n\nMine.';
  const next = redraw({ title: 'Title 0', body }, drawing(1));
  expect(next).toEqual({ ...first, body: `${first.body}\n\nMine.` });
});
