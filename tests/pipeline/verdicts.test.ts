import { describe, expect, test } from 'vitest';
import { buildersOf } from '../../src/pipeline/tasks/sprint.ts';
import { finding, grades, judgement, planOf, question, runChecks, sprint } from '../simulation/world.ts';
import { as, build, holds, ordersTo, verdicts } from './scripts.ts';

describe('the verdict is computed', () => {
  test.each([
    ['a pass with an unmet criterion', { unmet: 1 }, 'NEEDS_WORK'],
    ['a pass with a high finding', { findings: [finding()] }, 'NEEDS_WORK'],
    ['a pass with a medium finding', { findings: [finding({ severity: 'medium' })] }, 'PASS'],
    ['NEEDS_WORK with nothing wrong', { verdict: 'NEEDS_WORK' }, 'NEEDS_WORK'],
    ['FAIL with nothing wrong', { verdict: 'FAIL' }, 'FAIL'],
    ['every criterion unmet on a first attempt', { unmet: 2 }, 'NEEDS_WORK'],
  ])('%s', async (_, answer, verdict) => {
    const { job } = await build({ agent: as('evaluator', (call, nth) => nth === 1 && judgement(call, answer)) });
    expect(verdicts(job, 'evaluator')).toEqual(verdict === 'NEEDS_WORK' ? [verdict, 'PASS'] : [verdict]);
    expect(holds(job)).toEqual(verdict === 'FAIL' ? ['sprint:1 failed'] : []);
  });

  test.each([
    [2, 'FAIL'],
    [1, 'NEEDS_WORK'],
  ])('%i of 2 criteria unmet on a second attempt is %s', async (unmet, verdict) => {
    const { job } = await build({ agent: as('evaluator', (call, nth) => nth <= 2 && judgement(call, { unmet })) });
    expect(verdicts(job, 'evaluator')[1]).toBe(verdict);
  });

  test('an answer that skips a criterion is malformed, and proves nothing', async () => {
    const criteria = [{ id: '1.1', status: 'PASS', evidence: 'Ran it.' }];
    const { job } = await build({ agent: as('evaluator', (call, nth) => nth === 1 && judgement(call, { criteria })) });
    expect(ordersTo(job, 'evaluator')[0].closed).toMatchObject({
      ending: 'malformed',
      detail: expect.stringContaining('1.2'),
    });
    expect(verdicts(job, 'evaluator')).toEqual(['PASS']);
  });

  test('no answer overrides a check that was not reported', async () => {
    const { job } = await build({ agent: as('evaluator', () => ({ checks: [] })) });
    expect(verdicts(job, 'evaluator')).toEqual([]);
    expect(holds(job)).toEqual(['sprint:1 red-twice']);
  });

  test.each([
    [undefined, ['NEEDS_WORK', 'PASS']],
    [['old.test.js'], ['PASS']],
  ])('fewer passing tests, with changesTests %j, is %j', async (changesTests, expected) => {
    const counting = (checks, passed) =>
      runChecks(checks, {}).map((check) => ({ ...check, tests: { passed, failed: 0, skipped: 0 } }));
    const agent = as('evaluator', ({ proof: { checks } }, nth) => ({
      baseline: counting(checks.checks, 9),
      checks: counting(checks.checks, 7 + nth),
    }));
    const { job } = await build({ plan: planOf(sprint(1, { changesTests })), agent });
    expect(verdicts(job, 'checks', 'sprint:1')).toEqual(expected);
  });

  test.each([
    ['that the base had, is red', 9, 'NEEDS_WORK'],
    ['on both sides, is not compared', undefined, 'PASS'],
  ])('a missing test count, %s', async (_, passed, expected) => {
    const agent = as('evaluator', ({ proof: { checks } }) => ({
      baseline: runChecks(checks.checks, {}).map((check) => ({
        ...check,
        tests: passed && { passed, failed: 0, skipped: 0 },
      })),
      checks: runChecks(checks.checks, {}).map((check) => ({ ...check, tests: undefined })),
    }));
    expect(verdicts((await build({ agent })).job, 'checks', 'sprint:1')[0]).toBe(expected);
  });

  test('a verify that cannot start is for the planner', async () => {
    const agent = as('planner', () => ({ answer: planOf(sprint(1)) }));
    const { world, job } = await build({ plan: planOf(sprint(1, { verify: ['missing-program'] })), agent });
    expect([ordersTo(job, 'planner').length, world.waitingFor(job)]).toEqual([1, 'ship']);
  });

  const NO_TYPECHECK = 'npm error Missing script: "typecheck"';
  test.each([
    ['npm run typecheck', NO_TYPECHECK, 'Sums.', 'spec'],
    ['pnpm run test', ' ERR_PNPM_NO_SCRIPT  Missing script: test', 'See test/a.test.js.', 'spec'],
    ['yarn lint:css', 'error Command "lint:css" not found.', 'Sums.', 'spec'],
    ['npm run typecheck', NO_TYPECHECK, 'Add the script `typecheck`.', 'code'],
    ['npm run all', NO_TYPECHECK, 'Sums.', 'code'],
    ['python3 -m mypy src', '/usr/bin/python3: No module named mypy', 'Sums.', 'spec'],
    [
      'python -m a.b',
      "/bin/python: Error while finding module specification for 'a.b' (ModuleNotFoundError: No module named 'a')",
      'Sums.',
      'spec',
    ],
    ['python3 -m calc.cli', '/usr/bin/python3: No module named calc.cli', 'In calc/cli.py.', 'code'],
    ['python3 -m calc', "ModuleNotFoundError: No module named 'calc'", 'Sums.', 'code'],
    ['python3 -m pytest tests/calc', '/usr/bin/python3: No module named calc', 'Sums.', 'code'],
  ])(
    'the verify %j that says %j, where the contract says %j, is a fault of %s',
    async (run, output, description, cause) => {
      const contract = sprint(1, { verify: [run] });
      contract.deliverables[0].description = description;
      const fail = (check) => (check.run === run ? { ...check, status: 'failed', output } : check);
      const agent = as(
        'evaluator',
        ({ proof }, nth) => nth === 1 && { checks: runChecks(proof.checks.checks, {}).map(fail) },
      );
      const { ledger } = await build({ plan: planOf(contract), agent });
      expect(ledger.history.find(({ proof }) => proof === 'checks').findings).toMatchObject([{ cause }]);
    },
  );

  test('an edited test becomes one more criterion', async () => {
    const edits = { 'src/part-1.js': 'fine', 'old.test.js': 'EDITED-TEST' };
    const { ledger } = await build({ agent: as('builder', () => ({ edits })) });
    expect(ledger.history.find(({ proof }) => proof === 'evaluator').criteria.map(({ id }) => id)).toEqual([
      '1.1',
      '1.2',
      'T1',
    ]);
  });
});

describe('design', () => {
  test.each([
    ['page.html', [4, 4, 4, 4], 'PASS'],
    ['page.html', [5, 4, 3, 4], 'PASS'],
    ['page.html', [4, 4, 4, 3], 'NEEDS_WORK'],
    ['page.html', [3, 3, 3, 2], 'FAIL'],
    ['page.html', [5, 5, 5, 1], 'FAIL'],
    ['style.css', [3, 3, 3, 3], 'PASS'],
    ['style.css', [5, 5, 5, 2], 'NEEDS_WORK'],
  ])('a new %s graded %j is %s', async (file, scores, verdict) => {
    const agent = as('design-evaluator', (call, nth) => nth === 1 && judgement(call, { grades: grades(...scores) }));
    const { job } = await build({ plan: planOf(sprint(1, { files: [file] })), agent });
    expect(verdicts(job, 'design-evaluator')[0]).toBe(verdict);
  });

  test('a page without a screenshot cannot pass', async () => {
    const agent = as('design-evaluator', (_, nth) => nth === 1 && { pages: [] });
    const { job } = await build({ plan: planOf(sprint(1, { files: ['page.html'] })), agent });
    expect(verdicts(job, 'design-evaluator', 'sprint:1')).toEqual(['NEEDS_WORK', 'PASS']);
  });
});

describe('owners', () => {
  const mixed = planOf(sprint(1, { files: ['src/app.js', 'site/page.html'] }));

  test('in a mixed sprint, only the builder at fault goes again', async () => {
    const agent = as(
      'evaluator',
      (call, nth) => nth === 1 && judgement(call, { findings: [finding({ cause: 'ui' })] }),
    );
    const { job } = await build({ plan: mixed, agent });
    expect([ordersTo(job, 'builder').length, ordersTo(job, 'ui-builder').length]).toEqual([1, 2]);
  });

  test.each([
    [[{ file: 'src/Cart.tsx', kind: 'ui' }, 'src/Cart.test.tsx'], ['ui-builder']],
    [[{ file: 'src/ui/Cart.tsx', kind: 'ui' }, 'server/cart.ts'], ['ui-builder']],
    [['site/cart.html', 'test/cart.test.js'], ['ui-builder']],
    [['index.html', 'src/app.js'], ['ui-builder']],
    [[{ file: 'views/cart.html', url: '/cart' }, 'src/server.js'], ['ui-builder']],
    [[{ file: 'site/cart.html', description: 'Loads cart.js.' }, 'src/cart.js'], ['ui-builder']],
    [
      ['site/about.html', 'src/cli.js', 'test/cli.test.js'],
      ['builder', 'ui-builder'],
    ],
    [['src/cli.js', 'test/cli.test.js'], ['builder']],
  ])('%j is built by %j', (files, builders) => {
    const deliverables = files.map((file) => (typeof file === 'string' ? { file } : file));
    expect(buildersOf({ deliverables })).toEqual(builders);
  });

  test('a missing page goes back to the UI builder', async () => {
    const { job } = await build({ plan: mixed, agent: as('ui-builder', (_, nth) => nth === 1 && { edits: {} }) });
    expect([ordersTo(job, 'builder').length, ordersTo(job, 'ui-builder').length]).toEqual([1, 2]);
  });

  test('a question blocks only its sprint and dependants, and its answer costs no attempt', async () => {
    const plan = planOf(sprint(1), sprint(2), sprint(3, { needs: [1] }));
    const agent = as('builder', (_, nth) => nth === 1 && { answer: { status: 'needs-input', summary: '', question } });
    const { world, job, ledger } = await build({ plan, agent }, { loops: 1 });
    expect(world.waitingFor(job)).toBe('decision');
    expect([...job.advanced.progress.done]).toEqual(['prd', 'plan', 'sprint:2']);

    world.command(job, { name: 'answer', text: '2' });
    expect(await world.ship(job)).toBe('shipped');
    expect(ledger.decisions).toEqual([{ question: 'Which store?', answer: 'A JSON file', by: 'owner' }]);
  });

  test('a blocked sprint reopens the plan, despite a standing approval, and resumes on its new dependency', async () => {
    const blocked = { answer: { status: 'blocked', summary: 'It needs a store.' }, edits: { 'src/draft.js': 'half' } };
    const agent = as('builder', ({ job }, nth) => {
      job.plan = planOf(sprint(1, { needs: [2] }), sprint(2));
      return nth === 1 && blocked;
    });
    const { world, job, ledger } = await build({ agent }, { gates: { plan: 'notify' } });
    expect(ledger.waited.map(({ gate }) => gate)).toEqual(['plan', 'ship']);
    const resumed = world.git.files(ordersTo(job, 'builder').at(-1).from.commit);
    expect(Object.keys(resumed)).toEqual(expect.arrayContaining(['src/draft.js', 'src/part-2.js']));
  });
});
