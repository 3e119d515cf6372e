import { z } from 'zod';
import { importWork } from '../../git/bundle.ts';
import { LfsRefusal } from '../../git/lfs-server.ts';
import type { Run } from '../../github/runs.ts';
import { isProtected } from '../../guards/paths.ts';
import { findSecrets } from '../../guards/secrets.ts';
import { conclude } from '../../pipeline/conclude/conclude.ts';
import type { Delivery } from '../../pipeline/conclude/delivery.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { hold, holdsFor, isUnstored } from '../../pipeline/ledger/waits.ts';
import { sha256 } from '../../schema/hash.ts';
import { WORKFLOW_PATH } from '../../schema/installed.ts';
import { artifactNameOf, journalPaths, RECORDS_ROOT } from '../../schema/names.ts';
import { Order } from '../../schema/order.ts';
import { BUNDLE_FILE, Result, RESULT_FILE, type Ending } from '../../schema/result.ts';
import { writesFiles } from '../../schema/role.ts';
import { taskOf } from '../../schema/task.ts';
import { workMessage } from '../../views/branch/commits.ts';
import type { Pass } from '../context.ts';
import { ageOf } from '../timing.ts';
import { storeLfsObjects } from './lfs.ts';
import { explainMissing, holdForOrder } from './missing-result.ts';
import { unplannedBumps } from './unplanned-bumps.ts';

const PATCH_CHARACTERS = 20_000;
const LFS_REFUSED = 'GitHub would not store the LFS objects of finished work, which is kept.';

type Received = Pick<Delivery, 'result' | 'work' | 'finishedAt' | 'artifact'>;

export const failure = (order: OrderState, ending: Ending, detail: string, costUsd: number | null): Result =>
  Result.parse({ order: order.id, ending, detail: detail.slice(0, 4000), costUsd });

/** Takes in the result of a run that is over. Everything in it is untrusted. */
export async function collect(pass: Pass, job: MutableJob, order: OrderState, run: Run): Promise<void> {
  const { client, timing, now } = pass;
  const finishedAt = run.updatedAt;
  const fail = (ending: Ending, detail: string, costUsd: number | null = null) =>
    deliver(pass, job, order, { result: failure(order, ending, detail, costUsd), finishedAt });
  if (!isOurs(pass, job, run)) return fail('lost', `Run ${run.id} is not Slipway's workflow on the default branch.`);

  const refusal = pass.refused.get(job.ledger.issue);
  const { end } = job.ledger;
  if (!end && isUnstored(job.ledger, order.task)) return;
  const mayGoOn = !end || (end.how === 'cancelled' && ageOf(finishedAt, now) < timing.keepRefused);
  if (mayGoOn && (refusal !== undefined || holdsFor(job.ledger, 'push-refused').length > 0)) return;

  const artifact = await client.artifact(run.id, artifactNameOf(order.id));
  if (!artifact.ok) {
    if (artifact.reason === 'oversized') return fail('oversized', 'The result is over the limit of 100 MB.');
    if (artifact.reason !== 'expired' && run.conclusion === 'success' && ageOf(finishedAt, now) < timing.readLag)
      return void pass.unsettled.add(job.ledger.issue);
    const { cause, detail, costUsd } = await explainMissing(pass, order, run, artifact.reason);
    if (cause === 'no-action') return fail('unequipped', detail, costUsd);
    // It is closed as lost all the same, so that the retry uploads a kept result.
    if (cause !== 'other') holdForOrder(job, order, { rule: cause, detail });
    return fail(cause === 'other' && isTimedOut(job, order) ? 'timeout' : 'lost', detail, costUsd);
  }

  const result = readResult(artifact.files.get(RESULT_FILE), order.id);
  if (typeof result === 'string') return fail('lost', result);
  // The runner cannot tell who cancelled it.
  if (result.ending === 'lost' && isTimedOut(job, order)) result.ending = 'timeout';

  if (refusal !== undefined)
    return fail('lost', `The job ended before GitHub would store this: ${refusal}`, result.costUsd);

  const bundle = order.role && writesFiles(order.role) ? artifact.files.get(BUNDLE_FILE) : undefined;
  try {
    const taken = bundle && (await takeWork(pass, job, order, bundle, artifact.files, result));
    await deliver(pass, job, order, { result, ...taken, finishedAt, artifact: artifact.id });
  } catch (error) {
    if (!(error instanceof LfsRefusal)) throw error;
    if (job.ledger.end) return fail('lost', error.message, result.costUsd);

    record(
      job,
      ...hold(job.ledger, { rule: 'environment', task: order.task, detail: `${LFS_REFUSED}\n\n${error.message}` }),
    );
  }
}

const isTimedOut = ({ ledger }: MutableJob, { stoppingSince, runningSince, timeoutMinutes }: OrderState) =>
  !ledger.end &&
  stoppingSince !== undefined &&
  ageOf(runningSince ?? stoppingSince, new Date(stoppingSince)) > timeoutMinutes * 60_000;

const isOurs = ({ client, identity }: Pass, { ledger }: MutableJob, run: Run) =>
  run.path === WORKFLOW_PATH &&
  run.event === 'workflow_dispatch' &&
  run.actor.login === identity.login &&
  [client.info.defaultBranch, ledger.start?.baseBranch].includes(run.headBranch);

function readResult(bytes: Uint8Array | undefined, order: string): Result | string {
  try {
    const result = Result.parse(JSON.parse(new TextDecoder().decode(bytes)));
    return result.order === order ? result : `The result is that of order ${result.order}.`;
  } catch (error) {
    return `The result cannot be read: ${error instanceof z.ZodError ? z.prettifyError(error) : String(error)}`;
  }
}

/** Slipway's own commit of the files in a bundle, without protected paths or a version bump that nobody planned. */
async function takeWork(
  pass: Pass,
  job: MutableJob,
  order: OrderState,
  bundle: Uint8Array,
  files: Map<string, Uint8Array>,
  result: Result,
) {
  const { mirror } = pass;
  const parent = order.from.commit;
  const imported = await importWork(mirror, bundle, parent);
  if (!imported.ok) return { result: { ...result, ending: 'malformed' as const, detail: imported.detail } };

  const { commit: theirs } = imported;
  const secrets = await findSecrets(await mirror.changes(parent, theirs));
  if (secrets.length > 0) return { result: { ...result, secrets } };

  const bumps = taskOf(order.task).about === 'docs' ? await unplannedBumps(pass, job, parent, theirs) : [];
  const dropped = [...(await mirror.changedPaths(parent, theirs)).filter(isProtected), ...bumps];
  const tree = await mirror.restore(theirs, parent, dropped);
  const refusal = await storeLfsObjects(pass, parent, tree, files);
  if (refusal) return { result: { ...result, ...refusal } };

  const commit = await mirror.commit({ tree, parents: [parent], message: workMessage(order) });
  const paths = dropped.filter((path) => !path.toLowerCase().split('/').includes(RECORDS_ROOT));
  if (paths.length === 0) return { work: { commit } };
  const patch = await mirror.patch(parent, theirs, paths);
  return { work: { commit, dropped: { paths, patch: patch.length > PATCH_CHARACTERS ? '' : patch } } };
}

export async function deliver(pass: Pass, job: MutableJob, ticket: OrderState, received: Received): Promise<void> {
  const { mirror, journal, log, timing } = pass;
  if (ticket.actor === 'doctor') received.result.diagnoses.unshift(...(await pass.diagnose()));
  const file = journal.tip && (await mirror.read(journal.tip, journalPaths.order(ticket.id)));
  // The facts are signed and the order file is not, so the ticket vouches for it.
  const order = file && sha256(file) === ticket.hash ? Order.parse(JSON.parse(file.toString())) : undefined;
  const tampered = {
    result: failure(ticket, 'lost', 'The order was changed in the journal.', received.result.costUsd),
  };
  record(
    job,
    ...conclude(job, {
      ticket,
      pauseMs: timing.lostPause,
      order: order ?? { checks: [], resumes: [] },
      ...(order ? received : tampered),
    }),
  );
  log.info({ job: job.ledger.issue, order: ticket.id, ending: ticket.closed?.ending }, 'Order closed');
}
