import type { Fact } from '../../schema/fact.ts';
import { Gate } from '../../schema/role.ts';

/** After this many approvals in a row without a change, a gate is a formality. */
const FORMALITY = 20;

export interface GateFigures {
  gate: Gate;
  /** Times that a person looked, counting every revision up to an approval as one. */
  reviews: number;
  changed: number;
  unchangedInARow: number;
  suggestsNotify: boolean;
}

interface Review {
  at: string;
  outcome: 'changed' | 'unchanged' | 'standing';
}

function* reviewsIn(facts: Fact[], gate: Gate): Generator<Review> {
  let openGate: string | undefined;
  let isChanged = false;
  for (const fact of facts) {
    if (fact.type === 'waiting' && fact.wait.kind === 'gate' && fact.wait.gate === gate) openGate = fact.wait.id;
    if (fact.type === 'lifted' && fact.id === openGate) openGate = undefined;

    if (!isChanged && changes(fact, gate, openGate !== undefined)) {
      isChanged = true;
      yield { at: fact.at, outcome: 'changed' };
    }
    if (fact.type === 'proved' && fact.evidence.proof === 'approval' && fact.evidence.task === gate) {
      if (!isChanged) yield { at: fact.at, outcome: fact.evidence.by ? 'unchanged' : 'standing' };
      isChanged = false;
    }
  }
}

function changes(fact: Fact, gate: Gate, isOpen: boolean): boolean {
  if (fact.type === 'revised') return fact.gate === gate;
  if (fact.type === 'moved') return gate === 'ship' && isOpen && fact.by === 'person';
  return fact.type === `${gate}-drafted` && 'author' in fact && fact.author === 'person';
}

export const gateFigures = (journals: Fact[][]): GateFigures[] =>
  Gate.options.map((gate) => {
    const all = journals.flatMap((facts) => [...reviewsIn(facts, gate)]).toSorted((a, b) => a.at.localeCompare(b.at));
    const reviews = all.filter(({ outcome }) => outcome !== 'standing');
    const unchangedInARow = reviews.length - 1 - reviews.findLastIndex(({ outcome }) => outcome === 'changed');
    return {
      gate,
      reviews: reviews.length,
      changed: reviews.filter(({ outcome }) => outcome === 'changed').length,
      unchangedInARow,
      suggestsNotify: gate !== 'ship' && unchangedInARow >= FORMALITY && all.at(-1)?.outcome !== 'standing',
    };
  });
