import { checksWithServices, commandsOf, mustKeepTests, testCountKey } from '../pipeline/graph/checks.ts';
import { checksIn } from '../pipeline/graph/task.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import type { Check, Order } from '../schema/order.ts';
import { ROLES, writesFiles, type Role } from '../schema/role.ts';
import { taskOf } from '../schema/task.ts';
import { untouchedFor } from './untouched.ts';

/** What the runner does around the agent, outside any model. */
export function machineWork(job: Job, request: OrderRequest, upstream: string | undefined) {
  const { role } = request;
  const gating = checksIn(request.proof)?.checks;

  return {
    untouched: untouchedFor(job, request, upstream, gating !== undefined),
    baseline: gating && baselineFor(job, request, gating),
    checks: gating ?? (role ? checksWithServices(job).filter(PREPARATIONS[ROLES[role].prepare]) : []),
    testFloor: gating && testFloorFor(job, request, gating),
    onRed: gating ? 'stop' : 'continue',
    capture: captureFor(job, request),
    print: printFor(job, request),
    formatter: role && writesFiles(role) ? commandsOf(job).format : undefined,
  } satisfies Partial<Order>;
}

const PREPARATIONS: Record<(typeof ROLES)[Role]['prepare'], (check: Check) => boolean> = {
  nothing: () => false,
  setup: ({ kind }) => kind === 'setup' || kind === 'service',
  build: ({ kind }) => kind === 'setup' || kind === 'service' || kind === 'build',
  checks: () => true,
};

/** Tests are counted once per base, so that a candidate with fewer can be refused. */
function baselineFor({ ledger }: Job, { task, from, role }: OrderRequest, checks: Check[]): Check[] | undefined {
  const changesCode = role && task.delivers === 'code' && taskOf(task.id).about === 'code' && !from.merges;
  const isUncounted =
    checks.some(({ kind }) => kind === 'test') && !ledger.testCounts.has(testCountKey(from.baseCode, checks));
  return changesCode && isUncounted
    ? checks.filter(({ kind }) => ['setup', 'service', 'build', 'test'].includes(kind))
    : undefined;
}

/** The App refuses a candidate with fewer tests in any case. Telling the runner saves paying its judge. */
function testFloorFor({ ledger }: Job, { task, from }: OrderRequest, checks: Check[]): Order['testFloor'] {
  const passed = ledger.testCounts.get(testCountKey(from.baseCode, checks)) ?? undefined;
  return mustKeepTests(task, from) ? { passed } : undefined;
}

function captureFor(job: Job, { task, proof }: OrderRequest): Order['capture'] {
  const urls = (proof?.kind === 'judge' && proof.pages?.urls) || [];
  if (urls.length === 0) return undefined;
  // A landing page is a file beside the app, which the app's server knows nothing of.
  const isStatic = taskOf(task.id).about === 'docs' && urls.every((url) => /\.x?html?$/i.test(url));
  return { serve: isStatic ? undefined : commandsOf(job).serve, urls };
}

/** Of two builders only one prints, since PDFs cannot be merged. */
function printFor({ ledger }: Job, { task, role }: OrderRequest): Order['print'] {
  if (role !== task.producers.at(-1) || !task.prints) return undefined;
  const { pdf, terms, landing } = ledger.plan?.pages ?? {};
  const page = terms ?? landing;
  return pdf && page ? [{ page, pdf }] : undefined;
}
