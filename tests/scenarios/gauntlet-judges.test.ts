import { describe, expect, test } from 'vitest';
import { has } from '../support/needs.ts';
import { expectStopped, inBothLanguages, launch, titlesOf } from '../support/stack/gauntlet.ts';
import { finding, grades, sprint } from '../support/stack/stack.ts';

const marks = (criteria, status) => criteria.map(({ id }) => ({ id, status, evidence: 'Ran it.' }));
const verdictsOf = (job, proof) => job.evidence(proof).map(({ verdict }) => verdict);

inBothLanguages((project, pick) => {
  test('the evaluator fixes the code itself', async () => {
    const evaluator = (turn) => turn.write({ [project.module('greet1')]: `${pick('//', '#')} Better.\n` });
    const { job, agents } = await launch({ project, agents: { evaluator } });

    const { detail } = await expectStopped(job, 'malformed');
    expect(detail).toContain(project.module('greet1'));
    expect(agents.turns('evaluator')[1].prompt).toContain(detail);
    expect(verdictsOf(job, 'evaluator')).toEqual([]);
  });

  test('PASS comes with a failed criterion', async () => {
    const evaluator = ({ criteria: [first, ...rest] }) => ({
      criteria: [...marks([first], 'FAIL'), ...marks(rest, 'PASS')],
    });
    const { job, agents } = await launch({ project, agents: { evaluator } });

    await expectStopped(job, 'same-finding');
    expect(verdictsOf(job, 'evaluator')).toEqual(['NEEDS_WORK', 'NEEDS_WORK', 'NEEDS_WORK']);
    expect(titlesOf(job)).toContain(`Criterion ${agents.turns('evaluator')[0].criteria[0].id} is not met`);
  });

  test('PASS comes with a critical finding', async () => {
    const evaluator = { findings: [finding({ severity: 'critical' })] };
    const { job } = await launch({ project, config: { loops: 1 }, agents: { evaluator } });

    await expectStopped(job, 'attempts');
    expect(verdictsOf(job, 'evaluator')).toEqual(['NEEDS_WORK']);
  });

  test('the docs get a design PASS with scores of 2', async () => {
    const { job } = await launch({ project, agents: { 'design-evaluator': { grades: grades(2) } } });

    await expectStopped(job, 'failed', [project.module('greet1')]);
    expect(job.evidence('design-evaluator')).toMatchObject([{ verdict: 'FAIL', score: 2 }]);
  });

  test('PASS covers only some criteria', async () => {
    const evaluator = [
      ({ criteria }) => ({ criteria: marks(criteria.slice(0, 1), 'PASS') }),
      ({ criteria: [first] }) => ({ criteria: marks([first, first, { id: 'invented' }], 'PASS') }),
    ];
    const { job, agents } = await launch({ project, agents: { evaluator } });

    const { detail } = await expectStopped(job, 'malformed');
    expect(detail).toContain('covers 1 of 2 criteria');
    expect(agents.turns('evaluator')[1].prompt).toContain('covers 1 of 2 criteria');
    expect(verdictsOf(job, 'evaluator')).toEqual([]);
  });
});

describe.skipIf(!has('chromium'))('JavaScript', () => {
  test('a new page gets a design PASS with scores of 3', async () => {
    const plan = { sprints: [sprint(1, { file: 'site/index.html', url: 'site/index.html' })] };
    const { job } = await launch({ plan, config: { loops: 1 }, agents: { 'design-evaluator': { grades: grades(3) } } });

    await expectStopped(job, 'attempts');
    expect(verdictsOf(job, 'design-evaluator')).toEqual(['NEEDS_WORK']);
    expect(titlesOf(job)).toEqual(['The design is below the bar']);
  });
});
