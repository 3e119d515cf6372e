import { expect, test } from 'vitest';
import { parseCommand } from '../../src/schema/parse/command.ts';
import { isIntricate, TOO_INTRICATE } from '../../src/schema/parse/intricacy.ts';
import { visibleText } from '../../src/schema/parse/issue.ts';

const filled = (unit) => unit.repeat(65_000 / unit.length);

test.each(['> ', '- ', '> 1. ', '- a\n', 'a\r=\r', '[a]', 'a<!--', '[a](b ('])('65 KB of %j is not parsed', (unit) => {
  expect(visibleText(filled(unit))).toBe(TOO_INTRICATE);
  expect(parseCommand(`/slipway cancel\n\n${filled(unit)}`)).toMatchObject({ name: 'invalid', isUnread: true });
});

test('nesting that invisible characters break up is measured once they are gone', () => {
  expect(parseCommand(`/slipway cancel\n\n${'>\u200b'.repeat(1000)}`)).toMatchObject({ isUnread: true });
});

test('a spec as long as an issue can be is read', () => {
  const section = `## Export

Each row of the report becomes one line of the file, in the order on screen. See [the format](docs/format.md).

- The header names every column, and \`--no-header\` leaves it out.
  - A value that holds a comma is quoted.
- An empty report gives a file with only the header.

`;
  expect(isIntricate(filled(section))).toBe(false);
});
