import { expect, test } from 'vitest';
import { imageUrls, intakeRoute, namedFiles, visibleText } from '../../src/schema/parse/issue.ts';

test.each([
  ['\uFEFFa <!-- hidden --> b\r\n<!-- open\r\n\r\nhidden', 'a  b'],
  ['a\u200b\u202e\u{E0041}\uFE01b', 'ab'],
  ['a\n\n[//]: # (hidden)', 'a'],
  ['![hidden](a.png "hidden") [b](c "hidden")[](hidden)', '![](a.png) [b](c)'],
  ['<img alt="hidden > hidden" src="a.png" hidden>', '<img src="a.png">'],
  ['```js hidden\n<!-- shown -->\n```', '```js\n<!-- shown -->\n```'],
])('a reader of %j sees %j', (markdown, seen) => expect(visibleText(markdown)).toBe(seen));

test.each(['👩‍💻 ❤️ می‌خواهم', '`<!-- a -->` 1 < 2\n\n[a][b]\n\n[b]: https://acme.test'])('%j is all visible', (text) => {
  expect(visibleText(text)).toBe(text);
});

const THREE = 'Add an export. it writes CSV. It has a header.';
test.each([
  ['Add an export, e.g. as CSV. See v1.2 of a.js.', true, 'prd'],
  [THREE, true, 'plan'],
  ['出力を追加する。形式はCSV。見出しを付ける。', true, 'plan'],
  [THREE, false, 'prd'],
  [`### Concept\n\n${THREE}\n\n### Users\n\nClerks.\n\n### Limits\n\n_No response_`, false, 'prd'],
  ['### Concept\n\nAn export.\n\n### Users\n\n_No response_\n\n### Limits\n\n_No response_', true, 'prd'],
  ['## Goal\n\nAn export.\n\n## Behaviour\n\n- Writes CSV\n- Has a header', false, 'plan'],
])('routes %j, with code %s, to %s', (text, hasCode, route) => expect(intakeRoute({ text, hasCode })).toBe(route));

test('finds the files that an issue names', () => {
  const named = ['docs/menu.md', 'data/prices.csv', 'app/[id]/page.tsx', 'Über uns.txt', 'src/a.js', 'LICENSE'];
  const text =
    'We build from `./docs/menu.md`, prices.csv. See app/[id]/page.tsx, "Über uns.txt", index.js, LICENSE and https://github.com/o/r/blob/main/src/a.js#L3';
  expect(namedFiles(text, [...named, 'build', 'a/index.js', 'b/index.js', 'u.md'])).toEqual(named);
});

test('finds the images that an issue shows', () => {
  const text =
    '![](https://a.test/1) <img width="9" src="https://a.test/2?a&amp;b"> ![][c] `![](https://a.test/no)` ![](file:///no)\n\n[c]: https://a.test/3';
  expect(imageUrls(text)).toEqual(['https://a.test/1', 'https://a.test/2?a&b', 'https://a.test/3']);
});
