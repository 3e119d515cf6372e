import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { verify } from '../../src/journal/chain.ts';
import { Seal } from '../../src/journal/line.ts';
import { fold } from '../../src/pipeline/fold/fold.ts';
import { pullOf, stateOf } from '../../src/pipeline/ledger/ledger.ts';
import { Fact } from '../../src/schema/fact.ts';

// The journal of a real job. Every release must read it to these conclusions: change neither the file nor them.
const TEXT = readFileSync(new URL('../fixtures/journal-1/facts.jsonl', import.meta.url), 'utf8');
const SEAL = new Seal(['the key of the format 1 fixture'], 5_000_000_002, 1);

const facts = verify(TEXT, SEAL).facts.map((fact) => Fact.parse(fact));
const foldUpTo = (isLast) => fold(1, facts.slice(0, facts.findIndex(isLast) + 1));

test('a journal of format 1 verifies, and no longer does with one figure changed', () => {
  expect(verify(TEXT, SEAL).state).toBe('intact');
  expect(facts).toHaveLength(222);
  expect(verify(TEXT.replace('"stop":30', '"stop":90'), SEAL).state).toBe('forged');
});

test('it folds to a job that shipped after a revision, a lost run, a decision, a fix and a hold', () => {
  const ledger = fold(1, facts);
  expect(ledger).toMatchObject({
    route: 'prd',
    end: { how: 'shipped', commit: '075db6bdf9a72de420fdfa2b1626738aed13e5b4' },
    head: { commit: '7036d77221a6977a388e3654a9673182750f294c', pushed: true },
    spentUsd: 3.5,
    budget: { stop: 30, alarm: 18 },
    revisions: { prd: 1, plan: 0, ship: 0 },
    decisions: [{ question: 'Formal or casual?', answer: 'Casual', by: 'owner' }],
    advice: [{ task: 'sprint:2', text: 'Be polite.' }],
  });
  expect([ledger.orders.size, ledger.open.size, pullOf(ledger).id]).toEqual([17, 0, 2]);
  expect(ledger.orders.get('1-4').closed).toMatchObject({ ending: 'lost', costUsd: 2, estimated: true });
  expect(ledger.waited.map(({ id }) => id)).toEqual(['g1', 'g2', 'g3', 'd1', 'h1', 'g4']);

  const tasks = ['prd', 'plan', 'sprint:1', 'sprint:2', 'docs'].map((id) => stateOf(ledger, id));
  expect(tasks.map(({ attempts }) => attempts)).toEqual([2, 1, 3, 2, 1]);
  expect(tasks.filter(({ landed }) => !landed)).toEqual([]);
  const approvals = ledger.history.filter(({ proof }) => proof === 'approval');
  expect(approvals.map(({ task }) => task)).toEqual(['prd', 'plan', 'ship']);
  expect(new Set([...ledger.findings.values()].map(({ state }) => state))).toEqual(new Set(['closed']));
});

test('part-way, it folds to the hold that the job was in', () => {
  const ledger = foldUpTo((fact) => fact.type === 'waiting' && fact.wait.kind === 'hold');
  expect([...ledger.waits.values()]).toMatchObject([{ rule: 'failed', task: 'sprint:2' }]);
  expect([ledger.end, stateOf(ledger, 'sprint:2').landed]).toEqual([undefined, undefined]);
  expect(ledger.spentUsd).toBe(3.1);
  expect([...ledger.findings.values()].at(-1)).toMatchObject({ title: 'It parts rudely', state: 'due' });
});
