import { expect, test } from 'vitest';
import { inStyle } from '../../src/views/branch/subject.ts';
import { reviewed } from '../../src/views/text/escape.ts';

const ledger = { start: { style: { subjects: 'conventional', types: ['dx'] } } };

test.each([
  ['Keep headers.', 'fix', 'fix: keep headers'],
  ['HTTPException loses headers', 'fix', 'fix: `HTTPException` loses headers'],
  ['Fix: Crash on start', 'fix', 'fix: crash on start'],
  ['dx: warn once', 'fix', 'dx: warn once'],
  ['parser: warn once', 'fix', 'fix: parser: warn once'],
  ['fix(@acme/core): warn once', 'fix', 'fix(acme/core): warn once'],
  ['feat!: warn once', 'fix', 'feat: warn once'],
  ['feat(cli): drop --old', 'feat!', 'feat(cli)!: drop --old'],
])('%j, in a job of type %s, is %j', (raw, type, subject) => expect(inStyle(ledger, raw, type, 72)).toBe(subject));

test("a changelog's Markdown is kept, and mentions nobody", () => {
  expect(reviewed('- **Breaking:** see [the guide](docs/x.md), by @someone, in `@acme/core`.')).toBe(
    '- **Breaking:** see [the guide](docs/x.md), by @\u2060someone, in `@acme/core`.',
  );
});
