import { GitError } from '../git/git.ts';
import type { PushOutcome, RefUpdate } from '../git/mirror.ts';
import { redactSecrets } from '../guards/secrets.ts';
import type { Fact } from '../schema/fact.ts';
import { JOURNAL_REF, journalPaths, recordsRefOf, workRefOf } from '../schema/names.ts';
import type { Binding } from '../schema/order.ts';
import { statusFile } from '../views/status.ts';
import type { Pass } from './context.ts';
import { branchRefOf } from './observe/branch.ts';
import type { LoadedJob } from './open-jobs.ts';
import type { Publication } from './publish/publication.ts';
import { push } from './push.ts';
import type { Refusals } from './refusals.ts';

const DETAIL_CHARACTERS = 4000;

/**
 * Saves all jobs in one push or, if GitHub will not take that, each in its own. A job that cannot be saved is left
 * in `pass.broken`. False if another push came first.
 */
export async function save(
  pass: Pass,
  publications: Publication[],
  refusals: Refusals,
  isSuspect = false,
): Promise<boolean> {
  const changed = publications.filter(({ job }) => job.unsaved.length > 0);
  const issues = changed.map(({ job }) => job.ledger.issue);
  const [issue] = issues;
  if (issue === undefined) return true;

  const outcome = await pushJobs(pass, changed).catch((error: unknown) => {
    if (!(error instanceof GitError) || !(isSuspect || refusals.suspects(issues))) throw error;
    return { ok: false, reason: 'failed', detail: error.stderr } as const;
  });
  if (outcome.ok) for (const each of issues) refusals.saved(each);
  if (outcome.ok || outcome.reason === 'stale') return outcome.ok;

  if (changed.length > 1) {
    for (const one of changed) if (!(await save(pass, [one], refusals, true))) return false;
    return true;
  }
  // A push with nothing in it tells this job's fault from an outage, and from a reply that was lost.
  if (outcome.reason === 'failed' && !(await pushJobs(pass, [])).ok) return false;
  pass.broken.add(issue);
  await refusals[outcome.reason](pass, issue, (await redactSecrets(outcome.detail)).slice(0, DETAIL_CHARACTERS));
  return true;
}

/** One atomic push moves the journal together with every ref that its new facts speak of. */
async function pushJobs(pass: Pass, changed: Publication[]): Promise<PushOutcome> {
  const { journal, refs, openJobs } = pass;
  const jobs = changed.map(({ job }) => job);
  const staged = await journal.stage(
    changed.map(entryOf),
    new Map(jobs.flatMap((job) => job.unsaved.flatMap((fact) => filesOf(pass, fact)))),
  );
  const updates = [
    { ref: JOURNAL_REF, to: staged, from: journal.tip ?? null },
    ...jobs.flatMap((job) => refsOf(pass, job)),
  ];

  const outcome = await push(pass, updates);
  if (!outcome.ok) return outcome;
  journal.moveTo(staged);
  for (const { ref, to } of updates) if (to) refs.set(ref, to);
  for (const job of jobs) await openJobs.markSaved(job);
  return outcome;
}

function entryOf({ job: { ledger, unsaved }, context, staysOpen }: Publication) {
  return { issue: ledger.issue, facts: unsaved, open: staysOpen, status: ledger.start && statusFile(context) };
}

/** An order and its binding stand beside the facts while it is open, for the Action to read. */
function filesOf({ files }: Pass, fact: Fact): [string, string | null][] {
  switch (fact.type) {
    case 'ordered':
      return [[journalPaths.order(fact.ticket.id), files.get(journalPaths.order(fact.ticket.id)) ?? null]];
    case 'bound':
      return [
        [journalPaths.binding(fact.order), JSON.stringify({ run: fact.run, attempt: fact.attempt } satisfies Binding)],
      ];
    case 'closed':
      return [journalPaths.order(fact.order), journalPaths.binding(fact.order)].map((path) => [path, null]);
    default:
      return [];
  }
}

function refsOf({ refs }: Pass, job: LoadedJob): RefUpdate[] {
  const { ledger, unsaved } = job;
  const kept = new Map(unsaved.flatMap(commitsOf).map((commit) => [workRefOf(ledger.issue, commit), commit]));
  const updates: RefUpdate[] = [...kept].filter(([ref]) => !refs.has(ref)).map(([ref, to]) => ({ ref, to }));

  if (ledger.recorded && unsaved.some((fact) => fact.type === 'moved' && fact.by === 'cleaning')) {
    updates.push({ ref: recordsRefOf(ledger.issue, ledger.recorded), to: ledger.recorded });
  }
  // The lease keeps a person's push, and proves that a push seen in this pass is still the latest.
  const ref = branchRefOf(job);
  const hasMoved = unsaved.some(({ type }) => type === 'moved') || (ledger.head.pushed && !refs.has(ref));
  const isGone = !refs.has(ref) && ledger.published.has('pull');
  if (hasMoved && !isGone && !ledger.end) updates.push({ ref, to: ledger.head.commit, from: refs.get(ref) ?? null });
  return updates;
}

/** The commits that only a work ref would keep alive. */
function commitsOf(fact: Fact): string[] {
  switch (fact.type) {
    case 'started':
      return fact.images ? [fact.images.commit] : [];
    case 'proposed':
      return [fact.candidate.commit];
    case 'produced':
    case 'stacked':
      return [fact.commit];
    case 'moved':
      return fact.by === 'person' ? [] : [fact.commit];
    default:
      return [];
  }
}
