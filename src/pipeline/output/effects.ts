import { asKind, type Evidence } from '../../schema/evidence.ts';
import { keyOf } from '../../schema/hash.ts';
import type { Notice } from '../../schema/notice.ts';
import { taskOf } from '../../schema/task.ts';
import type { WaitOf } from '../../schema/wait.ts';
import { headChecks } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { passed, pullOf, waitsOf, type Dated, type Ledger, type TrackedFinding } from '../ledger/ledger.ts';
import { isInDoubt, liveWaits } from '../ledger/waits.ts';
import { gateKey } from '../steps/gates.ts';
import { isStopped, type JobProgress } from '../steps/progress.ts';
import { releaseOf } from '../tasks/merge-check.ts';
import { ciKey, mergeKey, preshipKey, shipApproval } from '../tasks/ship.ts';

/** A wait that needs a person. */
export type PersonWait = WaitOf<'gate' | 'decision' | 'hold'>;

/** Something to do on GitHub exactly once. The dashboard is not among them: it is redrawn whenever it differs. */
export type Effect =
  | { kind: 'dispatch'; order: string; hash: string }
  | { kind: 'cancel'; run: number }
  | { kind: 'pull' }
  | { kind: 'gate'; wait: WaitOf<'gate'> }
  | { kind: 'call'; wait: WaitOf<'decision' | 'hold'> }
  | { kind: 'notice'; notice: Notice; on?: number }
  | { kind: 'notify'; about: PersonWait | 'runner-offline' | 'shipped'; channel?: number }
  | { kind: 'reaction'; comment?: number }
  | { kind: 'reply'; thread: number; finding: TrackedFinding }
  | { kind: 'verdict'; evidence: Dated<Evidence>; commit: string }
  | { kind: 'merge'; commit: string }
  | { kind: 'release'; version: string; commit: string }
  | { kind: 'close' }
  | { kind: 'tidy' };

type Keyed = [key: string, effect: Effect];

/** What GitHub should show and does not yet, by key, most pressing first. */
export function desired(job: Job, progress: JobProgress): Map<string, Effect> {
  const { ledger } = job;
  const opensPull = ledger.head.pushed && !ledger.end;
  const all: Keyed[] = [
    ...runs(ledger),
    ...(opensPull ? [['pull', { kind: 'pull' }] satisfies Keyed] : []),
    ...replies(ledger),
    ...verdicts(job),
    ...calls(ledger),
    ...shipping(job, progress),
    ...(ledger.end && ledger.open.size === 0 ? [[`tidy:${ledger.end.seq}`, { kind: 'tidy' }] satisfies Keyed] : []),
  ];
  return new Map(all.filter(([key]) => !ledger.published.has(key)));
}

function* runs(ledger: Ledger): Generator<Keyed> {
  for (const { id, hash, binding, stoppingSince } of ledger.open.values()) {
    if (!binding && !stoppingSince) yield [`dispatch:${id}`, { kind: 'dispatch', order: id, hash }];
    if (binding && stoppingSince) yield [`cancel:${id}`, { kind: 'cancel', run: binding.run }];
  }
}

function* replies(ledger: Ledger): Generator<Keyed> {
  for (const { source, comment, opening } of ledger.heard.values()) {
    if (comment || opening) yield [`reaction:${source}`, { kind: 'reaction', comment }];
  }
  for (const { seq, notice, on } of ledger.notices) {
    yield [`notice:${seq}`, { kind: 'notice', notice, on }];
    if (notice.about === 'runner-offline') yield [`notify:${seq}`, { kind: 'notify', about: notice.about }];
  }
  for (const finding of ledger.findings.values()) {
    const { id, thread, state, owner } = finding;
    // A document is on the branch as soon as it is drafted; code only once it has landed.
    const isShown = state === 'closed' || (state === 'answered' && owner && taskOf(owner.task).about === 'document');
    if (thread && isShown) yield [`reply:${id}`, { kind: 'reply', thread, finding }];
  }
}

function* calls(ledger: Ledger): Generator<Keyed> {
  for (const wait of liveWaits(ledger)) {
    if (wait.kind === 'pause' || wait.kind === 'provider' || wait.kind === 'backoff') continue;
    const key = wait.kind === 'gate' ? gateKey(wait.id) : `call:${wait.id}`;
    yield [key, wait.kind === 'gate' ? { kind: 'gate', wait } : { kind: 'call', wait }];
    yield [`notify:${wait.id}`, { kind: 'notify', about: wait }];
  }
}

export const verdictKey = ({ seq }: Dated<Evidence>, commit: string) => `verdict:${seq}:${commit.slice(0, 12)}`;

/** Green machine checks are shown inside their judge's verdict, pre-ship inside CI's, and a document's audit at its gate. */
function hasCheckRun(evidence: Evidence): boolean {
  const { proof, verdict, task } = evidence;
  if (proof === 'guards' || proof === 'checks' || proof === 'preship') return verdict !== 'PASS';
  return proof === 'ci' || (asKind(evidence, 'judge') !== undefined && taskOf(task).about !== 'document');
}

/** The last look at CI usually finds what the first did. */
const repeats = (now: Evidence, before: Evidence | undefined) =>
  now.proof === 'ci' &&
  before?.proof === 'ci' &&
  now.verdict === 'PASS' &&
  now.commit === before.commit &&
  keyOf(now.rows) === keyOf(before.rows);

function* verdicts(job: Job): Generator<Keyed> {
  const { ledger } = job;
  const on = (commit: string, evidence: Dated<Evidence>): Keyed => [
    verdictKey(evidence, commit),
    { kind: 'verdict', evidence, commit },
  ];
  const shown = ledger.history.filter(hasCheckRun).filter((each, index, all) => !repeats(each, all[index - 1]));
  for (const evidence of shown) yield on(evidence.commit, evidence);
  if (ledger.end || !ledger.head.pushed) return;

  // The head also shows the verdict behind each hold, and the full set from the ship gate on.
  for (const { task } of waitsOf(ledger, 'hold')) {
    const last = shown.findLast((evidence) => evidence.task === task);
    if (last && last.verdict !== 'PASS') yield on(ledger.head.commit, last);
  }
  const isAtGate = waitsOf(ledger, 'gate').some(({ gate }) => gate === 'ship');
  if (!isAtGate && !passed(ledger, shipApproval(job).key)) return;
  const judged = shown.filter((evidence) => asKind(evidence, 'judge')?.verdict === 'PASS');
  const latest = new Map(judged.map((evidence) => [`${evidence.task} ${evidence.proof}`, evidence]));
  // Where CI comes after the gate, pre-ship has to stand alone until then.
  const machine = [
    headChecks(job).key,
    ledger.evidence.has(ciKey(job)) || !isAtGate ? ciKey(job) : preshipKey(job),
  ].flatMap((key) => ledger.evidence.get(key) ?? []);
  for (const evidence of [...latest.values(), ...machine]) yield on(ledger.head.commit, evidence);
}

function* shipping(job: Job, { approved, tasks, done }: JobProgress): Generator<Keyed> {
  const { ledger, config } = job;
  const { end, head } = ledger;
  // With the job approved, all that can be left is the check of its merge.
  const isChecked = approved && done.size === tasks.length;
  if (!end && isChecked && config.ship.merge === 'on-approval' && pullOf(ledger) && !isStopped(ledger)) {
    yield [mergeKey(head.commit), { kind: 'merge', commit: head.commit }];
  }
  if (end?.how !== 'shipped' || isInDoubt(ledger)) return;

  const release = releaseOf(job);
  if (release?.state === 'checked')
    yield ['release', { kind: 'release', version: release.version, commit: release.subject.commit }];
  yield ['close', { kind: 'close' }];
  yield ['notify:shipped', { kind: 'notify', about: 'shipped' }];
}
