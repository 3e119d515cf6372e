import type { Config } from '../../schema/config.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { Notice } from '../../schema/notice.ts';
import type { Job } from '../ledger/job.ts';
import { evidenceFor, passed, waitsOf } from '../ledger/ledger.ts';
import { approve, currentGate } from '../steps/gates.ts';
import { progressOf, type JobProgress } from '../steps/progress.ts';
import type { Head } from '../steps/repo-operations.ts';
import { isMergeRed } from '../tasks/merge-check.ts';
import { ciKey, isLastLook, shipApproval, signoffsOf } from '../tasks/ship.ts';

export interface Person {
  login: string;
  isBot: boolean;
  permission: 'admin' | 'write' | 'read' | 'none';
}

const isAmong = (logins: string[], login: string) =>
  logins.some((listed) => listed.replace(/^@/, '').toLowerCase() === login.toLowerCase());

export const isWriter = ({ isBot, permission }: Person) => !isBot && (permission === 'admin' || permission === 'write');

export const isApprover = ({ gates }: Config, person: Person) =>
  isWriter(person) && (gates.approvers.length === 0 || isAmong(gates.approvers, person.login));

/** Agents hear only from writers and sign-off people. */
export const isHeard = ({ gates }: Config, person: Person) =>
  isWriter(person) || (!person.isBot && gates.signoff.some(({ by }) => isAmong(by, person.login)));

/** The unticked sign-offs that are this person's to give. */
export const signOff = (job: Job, login: string): NewFact[] =>
  signoffsOf(job)
    .filter(({ key, by }) => isAmong(by, login) && !passed(job.ledger, key))
    .map(({ key }) => approve(job.ledger, { gate: 'ship', key }, login, 'signoff'));

const isAsked = ({ wanted }: JobProgress, { key }: { key: string }) =>
  wanted.some((step) => step.kind === 'prove' && step.proof.key === key);

export interface Approval {
  id: number;
  person: Person;
  submittedAt: string;
  /** It was made on a commit that holds exactly the open gate's content. */
  sawContent: boolean;
  /** Someone asked for changes in the same pass. */
  isContested: boolean;
  /** Someone's request for changes to that content still stands. */
  isOpposed?: boolean;
  remarks: string[];
}

export function evaluateApproval(job: Job, approval: Approval): NewFact[] {
  const { ledger, config } = job;
  const { id, person, submittedAt, sawContent, isContested, isOpposed, remarks } = approval;
  const { login } = person;
  const gate = currentGate(ledger);
  if (!isHeard(config, person)) return [];

  const uncounted = (why: Extract<Notice, { about: 'uncounted-approval' }>['why']): NewFact[] =>
    isApprover(config, person) ? [{ type: 'noted', notice: { about: 'uncounted-approval', login, why } }] : [];
  if (isContested) return uncounted('changes-requested');
  if (!gate) return uncounted(waitsOf(ledger, 'gate').length > 0 ? 'too-early' : 'no-gate');
  if (id <= gate.lastReview || Date.parse(submittedAt) < Date.parse(gate.openedAt)) return uncounted('too-early');
  // A push in this same pass may have changed what the gate is about.
  if (!sawContent || !(gate.isApproved || isAsked(progressOf(job), gate))) return uncounted('other-content');

  const outcome = isOpposed ? uncounted('opposed') : [approve(ledger, { ...gate, review: id }, login)];
  return [
    ...(gate.gate === 'ship' ? signOff(job, login) : []),
    ...(isApprover(config, person) && !gate.isApproved ? outcome : []),
    ...remarks.map((text): NewFact => ({ type: 'advised', by: login, text })),
  ];
}

/** Takes back the ship approval if its review is dismissed. Earlier gates have been acted on, so theirs stand. */
export function withdrawApproval(job: Job, reviews: { id: number; state: string }[]): NewFact[] {
  const { key } = shipApproval(job);
  const review = evidenceFor(job.ledger, 'approval', key)?.review;
  return reviews.some(({ id, state }) => id === review && state === 'DISMISSED') ? [{ type: 'withdrawn', key }] : [];
}

/** An approver's merge at an open ship gate, with CI passed and every sign-off ticked, counts as approval. */
export function evaluateMerge(job: Job, merger: Person | undefined, merged: Head): NewFact[] {
  const { ledger, config } = job;
  const shipped: NewFact = { type: 'ended', how: 'shipped', ...merged };
  const progress = progressOf(job);
  const isHeld = waitsOf(ledger, 'hold').length > 0 || isMergeRed(job);
  const isApproved = progress.approved || (!isHeld && progress.wanted.some((step) => isLastLook(job, step)));
  if (isApproved && !ledger.end) return [shipped];

  const gate = waitsOf(ledger, 'gate').find((open) => open.gate === 'ship' && isAsked(progress, open));
  const isSignedOff = signoffsOf(job).every(({ key }) => passed(ledger, key));
  if (gate && isSignedOff && passed(ledger, ciKey(job)) && !isHeld && merger && isApprover(config, merger))
    return [approve(ledger, gate, merger.login), shipped];
  return [
    { type: 'noted', notice: { about: 'merged-without-passing' } },
    { type: 'ended', how: 'merged-without-passing', ...merged },
  ];
}
