import { overlaps } from '../../src/guards/paths.ts';
import type { Task } from '../../src/pipeline/graph/task.ts';
import { isOpen, waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { waitingFor } from '../../src/pipeline/output/status.ts';
import { budgetOf, LEAST_ALLOWANCE_USD } from '../../src/pipeline/stopping-rules/spend.ts';
import { isFastTrack } from '../../src/pipeline/tasks/review.ts';
import { keyOf } from '../../src/schema/hash.ts';
import { isRed } from './agents.ts';
import type { Git } from './git.ts';
import type { Played, World } from './world.ts';

export function insist(holds: unknown, invariant: string, detail = ''): asserts holds {
  if (!holds) throw new Error(`Broken: ${invariant}. ${detail}`);
}

const shareFiles = (a: Task, b: Task) =>
  a.id !== b.id && a.owns.some((file) => b.owns.some((other) => overlaps(file, other)));

const unreserved = (job: Played) =>
  [...job.ledger.open.values()].reduce(
    (left, order) => left - order.allowanceUsd,
    budgetOf(job).stop - job.ledger.spentUsd,
  );

/** What must be true after every pass. */
export function inspectPass(world: World) {
  insist(world.running.length <= world.config.runner.slots, 'never more orders than slots');
  for (const job of world.jobs) {
    insist(job.ledger.open.size <= job.config.parallel, 'never more orders than parallel');
    if (job.advanced.progress.approved && !job.ledger.end) inspectApproved(world, job);
    inspectQueue(world, job);
  }
}

function inspectQueue(world: World, job: Played) {
  const { ledger, advanced } = job;
  const runs = world.running.filter((run) => run.job === job);
  const { tasks, steps } = advanced.progress;
  const busy = tasks.filter(({ id }) => runs.some(({ request }) => request.task.id === id));
  insist(
    !busy.some((a) => busy.some((b) => shareFiles(a, b) && isCurrent(a) && isCurrent(b))),
    'no two running orders share a file',
  );
  function isCurrent(task: Task) {
    return runs.some(({ request }) => request.task.id === task.id && request.task.inputs === task.inputs);
  }
  const actors = runs.map(({ request }) => `${request.task.id} ${request.actor}`);
  insist(new Set(actors).size === actors.length, 'two orders never work on the same thing');

  const isProviderDown = waitsOf(ledger, 'provider').length > 0;
  const hasSlot = world.running.length < world.config.runner.slots && runs.length < job.config.parallel;
  const paused = waitsOf(ledger, 'backoff').map(({ task }) => task);
  const waiting = advanced.requests.filter((request) => !runs.some((run) => run.request === request));
  for (const { task, role } of hasSlot ? waiting : []) {
    const lacksModel = role && (isProviderDown || unreserved(job) < LEAST_ALLOWANCE_USD);
    const rivals = [
      ...busy,
      ...runs.map(({ request }) => request.task),
      ...steps.filter(({ kind }) => kind === 'land').map((step) => step.task),
    ];
    rivals.push(...tasks.filter(({ id }) => paused.includes(id)));
    const isQueued = waiting.some((other) => shareFiles(other.task, task)) && runs.length > 0;
    insist(
      lacksModel || isQueued || paused.includes(task.id) || rivals.some((rival) => shareFiles(rival, task)),
      'no slot idles while work is ready',
      task.id,
    );
  }

  if (ledger.end) return;
  const isAside = (task: Task) =>
    task.id === 'merge-check' && !(advanced.progress.approved && job.config.ship.merge === 'on-approval');
  const isQueued = waiting.some(({ task }) => !isAside(task)) && (isProviderDown || paused.length > 0 || !hasSlot);
  const isMoving = runs.some(({ request }) => !isAside(request.task)) || advanced.watching || isQueued;
  const wait = waitingFor(job, advanced.progress);
  insist(isMoving || wait, 'a job never sits with nothing to do and nobody asked', `#${ledger.issue}`);
  insist(!isMoving || !wait, 'waitingFor is truthful', `#${ledger.issue} is moving, yet waits for ${wait}`);
}

/** The code that a commit had before each merge that git made of it alone. */
function beforeMerges(git: Git, commit: string): string[] {
  const [first, merged] = git.parents(commit);
  const isPlain = first && (merged ? git.merge(first, merged).code : git.code(first)) === git.code(commit);
  return isPlain ? [git.code(first), ...beforeMerges(git, first)] : [];
}

function inspectApproved({ git, config }: World, { ledger }: Played) {
  const invariant = 'only a head that passed everything is approved';
  const files = git.files(ledger.head.commit);
  insist(
    !isRed(files) && !Object.values(files).some((text) => /CI-RED|PLACEHOLDER/.test(text)),
    invariant,
    'it is red',
  );
  for (const proof of ['checks', 'preship', 'ci', 'approval']) {
    const isPassed = ledger.history.some(
      (each) =>
        each.proof === proof &&
        each.verdict === 'PASS' &&
        [ledger.head.code, ...(proof === 'approval' ? beforeMerges(git, ledger.head.commit) : [])].includes(
          git.code(each.commit),
        ) &&
        (proof !== 'approval' || (each.task === 'ship' && each.by)),
    );
    insist(isPassed, invariant, `no ${proof}`);
  }
  for (const contract of ledger.planDraft?.plan.sprints ?? []) {
    insist(
      keyOf(ledger.tasks.get(`sprint:${contract.sprint}`)?.landed?.contract) === keyOf(contract),
      invariant,
      `sprint ${contract.sprint}`,
    );
  }
  const isReviewed = ledger.history.some(({ proof, verdict }) => proof === 'reviewer:quality' && verdict === 'PASS');
  insist(isReviewed || isFastTrack(ledger) || ledger.route === 'docs', invariant, 'no review');
  const isOwedDocs = ledger.plan?.docs !== false || ledger.start?.style?.isOwn;
  insist(!isOwedDocs || ledger.tasks.get('docs')?.landed, invariant, 'no docs');
  insist(config.ship.records || !ledger.head.hasRecords, invariant, 'its records are still there');
  const open = [...ledger.findings.values()].find(isOpen);
  insist(!open, invariant, `finding ${open?.id} of ${open?.owner?.task} is ${open?.state}`);
}
