import type { NewFact } from '../../schema/fact.ts';
import { TaskId } from '../../schema/task.ts';
import type { HoldRule, Wait } from '../../schema/wait.ts';
import { waitsOf, type Ledger, type OrderState } from './ledger.ts';

type Unnamed<W = Wait> = W extends unknown ? Omit<W, 'id'> : never;

export interface Hold {
  rule: HoldRule;
  task?: TaskId;
  detail?: string;
}

/** Ids are short enough to type: the first decision is `d1`. */
export function wait(ledger: Ledger, what: Unnamed): NewFact {
  const prefix = what.kind === 'provider' ? 'u' : what.kind.charAt(0);
  const number = ledger.waited.filter(({ kind }) => kind === what.kind).length + 1;
  return { type: 'waiting', wait: { ...what, id: `${prefix}${number}` } };
}

/** Opens a hold, unless that very hold is open. */
export function hold(ledger: Ledger, { rule, task, detail }: Hold): NewFact[] {
  const isOpen = waitsOf(ledger, 'hold').some((open) => open.rule === rule && open.task === task);
  return isOpen ? [] : [wait(ledger, { kind: 'hold', rule, task, detail })];
}

export const lift = (waits: Wait[]): NewFact[] => waits.map(({ id }) => ({ type: 'lifted', id }));

/** The waits that end by themselves, at a set time. */
export const timedWaits = (ledger: Ledger) => [...waitsOf(ledger, 'provider'), ...waitsOf(ledger, 'backoff')];

export const holdsFor = (ledger: Ledger, ...rules: HoldRule[]) =>
  waitsOf(ledger, 'hold').filter(({ rule }) => rules.includes(rule));

/** The waits that still matter. An end makes them moot, unless it is the journal that cannot be believed. */
export const liveWaits = (ledger: Ledger) => (ledger.end ? holdsFor(ledger, 'journal') : [...ledger.waits.values()]);

/** The journal was forged or rewound, and no admin has accepted it yet. */
export const isInDoubt = (ledger: Ledger) => holdsFor(ledger, 'journal').length > 0;

/** GitHub refused the task's finished work. Its order stays open, and is read again once a person lifts the hold. */
export const isUnstored = (ledger: Ledger, task: TaskId) =>
  holdsFor(ledger, 'push-refused').length > 0 || holdsFor(ledger, 'environment').some((held) => held.task === task);

/** Runners are reported offline once per outage: not again until some order has run. */
export function hasReportedOffline({ notices, orders }: Ledger): boolean {
  const last = notices.findLast(({ notice }) => notice.about === 'runner-offline');
  const hasRunSince = ({ closed }: OrderState) => closed?.seconds !== undefined && closed.at > (last?.at ?? '');
  return last !== undefined && ![...orders.values()].some(hasRunSince);
}

/** For holds that follow a file: opens, replaces or lifts the hold so that it says `detail`. */
export function holdWhile(ledger: Ledger, rule: HoldRule, detail: string | undefined): NewFact[] {
  const open = holdsFor(ledger, rule);
  if (open[0]?.detail === detail) return [];
  return [...lift(open), ...(detail ? [wait(ledger, { kind: 'hold', rule, detail })] : [])];
}
