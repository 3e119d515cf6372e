import { expect, test } from 'vitest';
import { criteriaOf, planProblems } from '../../src/guards/plan.ts';
import { contractFor } from './diff.ts';

const sprint = (number, needs = [], files = ['a.js']) => contractFor(files, { sprint: number, needs });

test.each([
  [[sprint(1), sprint(1)], 'Sprint 1 appears more than once.'],
  [[sprint(1, [7])], 'needs sprint 7, which is not in the plan'],
  [[sprint(1, [1])], 'cycle of needs: 1 → 1'],
  [[sprint(1, [2]), sprint(2, [3]), sprint(3, [2])], 'cycle of needs: 2 → 3 → 2'],
  [[sprint(1, [], ['web/.GitHub/x.yml'])], 'protected'],
  [[sprint(1, [], ['/tmp/x'])], 'absolute'],
  [[sprint(1, [], ['a/../../x'])], 'inside the repository'],
  [[sprint(1, [], [{ file: 'a', acceptance: Array(501).fill('x') }])], 'the limit is 500'],
  [Array.from({ length: 25 }, (_, index) => sprint(index + 1)), 'the limit is 24'],
])('refuses plan %#', (sprints, reason) => {
  expect(planProblems({ bump: 'none', sprints })).toEqual([expect.stringContaining(reason)]);
});

test('accepts a diamond, and checks pages', () => {
  const plan = { bump: 'none', sprints: [sprint(4, [2, 3]), sprint(2, [1]), sprint(3, [1]), sprint(1)] };
  expect(planProblems(plan)).toEqual([]);
  expect(planProblems({ ...plan, pages: { landing: '../x.html' } })).toEqual([expect.stringContaining('landing page')]);
  expect(planProblems({ ...plan, pages: { pdf: 'terms.pdf' } })).toEqual([expect.stringContaining('The PDF needs')]);
});

test('a criterion keeps its id when others are left out', () => {
  const criteria = criteriaOf(contractFor(['a.js', 'b.css']), ({ file }) => file === 'b.css');
  expect(criteria).toEqual([{ id: '2.1', text: 'b.css: It works' }]);
});
