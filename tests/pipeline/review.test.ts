import { describe, expect, test } from 'vitest';
import { diligent, finding, grades, judgement, planOf, sprint, World } from '../simulation/world.ts';
import { as, build, holds, ordersTo, verdicts } from './scripts.ts';

const raising = (...findings) => as('reviewer', (call, nth) => nth === 1 && judgement(call, { findings }));
const fixes = (job) => ordersTo(job, 'builder').filter(({ task }) => task.startsWith('fix:'));
const notes = ({ ledger }) => [...ledger.findings.values()].filter(({ state }) => state === 'note');
const endless = (severity) =>
  as('reviewer', (call, nth) => judgement(call, { findings: [finding({ severity, title: `Fault ${nth}` })] }));

test.each([
  ['src/part.js', ['quality']],
  ['src/auth.js', ['quality', 'security']],
  ['style.css', ['quality', 'ux']],
])('a change to %s is reviewed for %j', async (file, lenses) => {
  const { job } = await build({ plan: planOf(sprint(1, { files: [file] })) });
  expect(ordersTo(job, 'reviewer').map(({ actor }) => actor.split(':')[1])).toEqual(lenses);
});

test.each([
  ['fast', 1],
  ['deep', 2],
  ['perfect', 3],
])('%s convergence fixes %i of a high, a medium and a low finding', async (convergence, fixed) => {
  const agent = raising(...['high', 'medium', 'low'].map((severity) => finding({ severity, title: severity })));
  const { job } = await build({ agent }, { review: { convergence } });
  expect(fixes(job).map(({ answers }) => answers.length)).toEqual([fixed]);
  expect(verdicts(job, 'reviewer:quality')).toEqual(['NEEDS_WORK', 'PASS']);
});

test('what two lenses find is fixed once', async () => {
  const agent = as('reviewer', (call, nth) => nth <= 2 && judgement(call, { findings: [finding()] }));
  const { job } = await build({ plan: planOf(sprint(1, { files: ['src/auth.js'] })), agent });
  expect(fixes(job).map(({ answers }) => answers.length)).toEqual([1]);
});

test('after three rounds, small things become notes and serious ones hold', async () => {
  const small = await build({ agent: endless('low') }, { review: { convergence: 'perfect' } });
  expect([fixes(small.job).length, notes(small.job).length, holds(small.job)]).toEqual([3, 1, []]);
  const serious = await build({ agent: endless('high') });
  expect([fixes(serious.job).length, holds(serious.job)]).toEqual([3, ['fix:4 rounds']]);
});

test('a further pass follows only one that found something', async () => {
  const { job } = await build({ agent: raising(finding()) }, { review: { iterations: 5 } });
  expect(ordersTo(job, 'reviewer').map(({ task }) => task)).toEqual(['review:1', 'review:1', 'review:2']);
});

test('a docs finding waits for the doc writer', async () => {
  const { job } = await build({ agent: raising(finding({ cause: 'docs' })) });
  expect([fixes(job), ordersTo(job, 'doc-writer').map(({ answers }) => answers.length)]).toEqual([[], [1]]);
});

test('nothing is fixed before a product finding is decided', async () => {
  const { world, job } = await build({ agent: raising(finding(), finding({ cause: 'product', title: 'Which?' })) });
  expect([world.waitingFor(job), fixes(job)]).toEqual(['decision', []]);
  world.command(job, { name: 'answer', text: 'The first' });
  expect(await world.ship(job)).toBe('shipped');
  expect(fixes(job).map(({ answers }) => answers.length)).toEqual([2]);
});

test("the architect's findings go back to the writer once", async () => {
  const world = new World();
  const job = world.start({
    agent: as('architect', (call) => judgement(call, { findings: [finding({ cause: 'spec' })] })),
  });
  await world.settle();
  expect([world.waitingFor(job), ordersTo(job, 'prd-writer').length, notes(job).length]).toEqual(['prd', 2, 1]);
});

describe('fast track', () => {
  test.each([
    ['simple', 'src/part.js', 30, 0],
    ['simple', 'src/part.js', 31, 1],
    ['complex', 'src/part.js', 1, 1],
    ['simple', 'src/billing.js', 1, 2],
  ])('a %s sprint that changes %s by %i lines has %i reviewers', async (complexity, file, lines, reviewers) => {
    const agent = as('builder', () => ({ edits: { [file]: Array(lines).fill('line').join('\n') } }));
    const { job } = await build({ plan: planOf(sprint(1, { complexity, files: [file] })), agent });
    expect(ordersTo(job, 'reviewer')).toHaveLength(reviewers);
    expect([...verdicts(job, 'evaluator'), ...verdicts(job, 'design-evaluator')]).toEqual(['PASS', 'PASS']);
  });
});

test('a page that a builder adds outside its contract is captured, and held to the bar for new pages', async () => {
  const agent = (call) => {
    if (call.role === 'builder')
      return { edits: { ...diligent(call, call.job.plan).edits, 'site/index.html': 'Hello' } };
    return call.role === 'design-evaluator' ? judgement(call, { grades: grades(3) }) : undefined;
  };
  const { job, ledger } = await build({ agent });
  expect(ledger.history.find(({ proof }) => proof === 'design-evaluator')).toMatchObject({
    task: 'sprint:1',
    verdict: 'NEEDS_WORK',
    pages: [{ url: 'site/index.html' }],
  });
  expect(holds(job)).toHaveLength(1);
});

test('a later fix that touches auth ends the fast track', async () => {
  const agent = as('builder', (_, nth) => nth === 2 && { edits: { 'src/auth.js': 'Lets people in' } });
  const { world, job } = await build({ plan: planOf(sprint(1, { complexity: 'simple' })), agent });
  expect(ordersTo(job, 'reviewer')).toEqual([]);
  world.requestChanges(job, { text: 'Add a login.' });
  await world.until(job, 'ship');
  expect(ordersTo(job, 'reviewer').map(({ actor }) => actor)).toEqual(['reviewer:quality', 'reviewer:security']);
});
