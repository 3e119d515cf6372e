import { waitsOf, type OrderState } from '../pipeline/ledger.ts';
import { writesFiles } from '../schema/role.ts';
import { dotted } from './markdown.ts';
import { actorName, taskName } from './names.ts';
import type { Scene } from './scene.ts';
import { attemptOf } from './status-line.ts';
import { utc } from './units.ts';

/** What goes on without a person, a line each. */
export function activityOf(scene: Scene): string[] {
  const { ledger, outlook } = scene;
  if (ledger.end) return [];
  const orders = [...ledger.open.values()].map((order) => describe(scene, order));
  const limits = waitsOf(ledger, 'provider').map(({ until }) => `model usage limit · resumes at ${utc(until)}`);
  const pauses = waitsOf(ledger, 'backoff').map(({ task, until }) =>
    dotted(task && taskName(task), 'a run was lost', `tries again at ${utc(until)}`),
  );
  const awaitsCi = outlook.steps.some((step) => step.kind === 'prove' && step.proof.kind === 'ci');
  return [...orders, ...limits, ...pauses, ...(awaitsCi ? ["pre-ship · waiting for the repository's CI"] : [])];
}

function describe(scene: Scene, order: OrderState): string {
  const { task, actor, role, key, reason } = order;
  const isProducing = !key && role && writesFiles(role);
  return dotted(
    taskName(task),
    isProducing ? `${actorName(actor)} (${reason})` : actorName(actor),
    role && role !== 'reviewer' && attemptOf(scene, task, order),
  );
}
