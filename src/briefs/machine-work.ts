import { checksWithServices, commandsOf, mustKeepTests, setupChecks, testCountKey } from '../pipeline/graph/checks.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { stateOf } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import type { Check, Order } from '../schema/order.ts';
import { isJudge, writesFiles } from '../schema/role.ts';
import { untouchedFor } from './untouched.ts';

/** What the runner does around the agent, outside any model. */
export function machineWork(job: Job, request: OrderRequest, upstream: string | undefined) {
  const { role } = request;
  const gating = gatingChecks(request);

  return {
    untouched: untouchedFor(job, request, upstream, gating !== undefined),
    baseline: gating && baselineFor(job, request, gating),
    checks: gating ?? preparation(job, request),
    testFloor: gating && testFloorFor(job, request, gating),
    onRed: gating ? 'stop' : 'continue',
    capture: captureFor(job, request),
    print: printFor(job, request),
    formatter: role && writesFiles(role) ? commandsOf(job).format : undefined,
  } satisfies Partial<Order>;
}

function gatingChecks({ proof }: OrderRequest): Check[] | undefined {
  if (proof?.kind === 'judge') return proof.checks?.checks;
  return proof?.kind === 'checks' ? proof.checks : undefined;
}

/**
 * The planner learns how the project stands. Those who run code get its dependencies.
 * Those who may not change code get a build too, so that what it rewrites is not held against them.
 */
function preparation(job: Job, { role }: OrderRequest): Check[] {
  if (role === 'planner') return checksWithServices(job);
  if (!role) return [];
  if (isJudge(role) || role === 'doc-writer')
    return checksWithServices(job).filter(({ kind }) => ['setup', 'service', 'build'].includes(kind));
  return writesFiles(role) ? setupChecks(job) : [];
}

/** Tests are counted once per base, so that a candidate with fewer can be refused. */
function baselineFor({ ledger }: Job, { task, from, role }: OrderRequest, checks: Check[]): Check[] | undefined {
  const changesCode = role && task.delivers === 'code' && task.id !== 'docs' && !from.merges;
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
  const isStatic = task.id === 'docs' && urls.every((url) => /\.x?html?$/i.test(url));
  return { serve: isStatic ? undefined : commandsOf(job).serve, urls };
}

/** A fix after the docs may change the page too. Of two builders only one prints, since PDFs cannot be merged. */
function printFor({ ledger }: Job, { task, role }: OrderRequest): Order['print'] {
  const followsDocs = task.id.startsWith('fix:') && stateOf(ledger, 'docs').landed !== undefined;
  if (role !== task.producers.at(-1) || !(task.id === 'docs' || followsDocs)) return undefined;
  const { pdf, terms, landing } = ledger.plan?.pages ?? {};
  const page = terms ?? landing;
  return pdf && page ? [{ page, pdf }] : undefined;
}
