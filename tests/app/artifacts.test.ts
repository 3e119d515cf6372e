import { expect, test } from 'vitest';
import { spentArtifacts } from '../../src/app/publish/artifacts.ts';

test('an artifact whose screenshots a verdict links to is kept', () => {
  const orders = new Map([1, 2, 3].map((n) => [`1-${n}`, { id: `1-${n}`, closed: { artifact: n } }]));
  const verdict = (order, screenshot) => ({ proof: 'design-evaluator', order, pages: [{ screenshot }] });
  const history = [verdict('1-2', 'evidence/home.png'), verdict('1-3', undefined)];
  expect(spentArtifacts({ orders, history } as never)).toEqual([1, 3]);
});
