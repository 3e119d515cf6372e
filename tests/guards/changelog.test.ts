import { expect, test } from 'vitest';
import { isUnreleasedHeading } from '../../src/guards/changelog-headings.ts';
import { withBothEntries } from '../../src/guards/changelog-merge.ts';

test('tells the heading of unreleased entries from other lines that use the word', () => {
  const headings = ['## [Unreleased]', '## Unreleased (2.0.0)', 'Next release', '1.3 (in development)'];
  const others = ['- Drop an unreleased flag', '[Unreleased]: compare', 'These changes are unreleased.', '## 1.2.0'];
  expect([...headings, ...others].filter(isUnreleasedHeading)).toEqual(headings);
});

test.each(['## Unreleased', '## Next release'])("%s stays above the job's release in a merge", (heading) => {
  const [top, old] = ['# Changelog\n\n', '## 1.0.0\n\n- First\n'];
  const [own, other] = ['## 1.1.0\n\n- Sums\n\n', `${heading}\n\n- Products\n\n`];
  const conflicted = `${top}<<<<<<< own\n${own}||||||| base\n=======\n${other}>>>>>>> other\n${old}`;
  expect(withBothEntries(conflicted, top + old, [top + own + old, top + other + old])).toBe(top + other + own + old);
});
