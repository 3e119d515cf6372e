import { commandsOf, mustKeepTests, projectChecks, setupChecks, testCountKey } from '../pipeline/checks.ts';
import type { Job } from '../pipeline/job.ts';
import { stateOf } from '../pipeline/ledger.ts';
import type { Request } from '../pipeline/request.ts';
import type { Check, Order } from '../schema/order.ts';
import { isJudge, writesFiles } from '../schema/role.ts';

/** What the runner does around the agent, outside any model. */
export function machineWork(job: Job, request: Request) {
  const gating = gatingChecks(request);

  return {
    baseline: gating && baselineFor(job, request, gating),
    checks: gating ?? preparation(job, request),
    testFloor: gating && testFloorFor(job, request, gating),
    onRed: gating ? 'stop' : 'continue',
    capture: captureFor(job, request),
    print: printFor(job, request),
  } satisfies Partial<Order>;
}

function gatingChecks({ proof }: Request): Check[] | undefined {
  if (proof?.kind === 'judge') return proof.checks?.checks;
  return proof?.kind === 'checks' ? proof.checks : undefined;
}

/**
 * The planner learns how the project stands. Those who run code get its dependencies.
 * Those who may not change code get a build too, so that what it rewrites is not held against them.
 */
function preparation(job: Job, { role }: Request): Check[] {
  if (role === 'planner') return projectChecks(job);
  if (!role) return [];
  if (isJudge(role) || role === 'doc-writer')
    return projectChecks(job).filter(({ kind }) => kind === 'setup' || kind === 'build');
  return writesFiles(role) ? setupChecks(job) : [];
}

/** Tests are counted once per base, so that a candidate with fewer can be refused. */
function baselineFor({ ledger }: Job, { task, from, role }: Request, checks: Check[]): Check[] | undefined {
  const changesCode = role && task.delivers === 'code' && task.id !== 'docs' && !from.merges;
  const isUncounted =
    checks.some(({ kind }) => kind === 'test') && !ledger.testCounts.has(testCountKey(from.baseCode, checks));
  return changesCode && isUncounted
    ? checks.filter(({ kind }) => ['setup', 'build', 'test'].includes(kind))
    : undefined;
}

/** The App refuses a candidate with fewer tests in any case. Telling the runner saves paying its judge. */
function testFloorFor({ ledger }: Job, { task, from }: Request, checks: Check[]): Order['testFloor'] {
  const passed = ledger.testCounts.get(testCountKey(from.baseCode, checks)) ?? undefined;
  return mustKeepTests(task, from) ? { passed } : undefined;
}

function captureFor(job: Job, { task, proof }: Request): Order['capture'] {
  const urls = (proof?.kind === 'judge' && proof.pages?.urls) || [];
  if (urls.length === 0) return undefined;
  // A landing page is a file beside the app, which the app's server knows nothing of.
  const isStatic = task.id === 'docs' && urls.every((url) => /\.x?html?$/i.test(url));
  return { serve: isStatic ? undefined : commandsOf(job).serve, urls };
}

/** A fix after the docs may change the page too. Of two builders only one prints, since PDFs cannot be merged. */
function printFor({ ledger }: Job, { task, role }: Request): Order['print'] {
  const followsDocs = task.id.startsWith('fix:') && stateOf(ledger, 'docs').landed !== undefined;
  if (role !== task.producers.at(-1) || !(task.id === 'docs' || followsDocs)) return undefined;
  const { pdf, terms, landing } = ledger.plan?.pages ?? {};
  const page = terms ?? landing;
  return pdf && page ? [{ page, pdf }] : undefined;
}
