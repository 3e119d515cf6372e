import type { Check } from '../../schema/order.ts';
import { isGreen, type CheckResult } from '../../schema/result.ts';
import { untilFree } from '../processes/ports.ts';
import { log } from '../result/log.ts';
import { takeTurn } from '../services/turn.ts';
import { haltIfDiskFull } from '../workspace/disk.ts';
import { renew, type Checkout } from '../workspace/order-dirs.ts';
import { runOnce, type CheckContext } from './checks.ts';
import { retryIfTransient } from './transient-faults.ts';

/** A builder costs more than a third try at checks that have been this quick. */
const QUICK_MS = 2 * 60_000;
const PORT_WAIT_MS = 5 * 60_000;

const obstacleAmong = (results: CheckResult[], kind: string) =>
  results.find(({ obstacle }) => obstacle?.kind === kind)?.obstacle;

/** A service has had its time to come up, and what cannot start will not start the next time. */
const mayPassNextTime = ({ kind, status, obstacle }: CheckResult) =>
  status === 'failed' && (kind !== 'service' || obstacle?.kind === 'port');

/**
 * Runs checks and, if one fails, runs them all again in a clean checkout.
 * So a command is flaky only if it passes without whatever its failure left behind.
 */
export async function runChecks(checks: Check[], context: CheckContext, results: CheckResult[]) {
  const startedAt = performance.now();
  const isWorthThirdTry = () =>
    context.label === 'check' && performance.now() - startedAt < QUICK_MS && !obstacleAmong(results, 'time');
  await runOnce(checks, context, 1, results);
  for (const nth of [2, 3]) {
    if (!results.some(mayPassNextTime) || (nth === 3 && !isWorthThirdTry())) break;
    const again = await runAgain(checks, context, nth, results);
    results.splice(0, results.length, ...results.map((earlier, index) => combine(earlier, again[index] ?? earlier)));
  }
}

type Labelled = Omit<CheckContext, keyof Checkout>;

/** Runs checks on another commit than the order's, in a checkout of its own. */
export async function runChecksAt(commit: string, checks: Check[], labelled: Labelled, results: CheckResult[]) {
  const { dirs, label, order, store } = labelled;
  const context = { ...labelled, ...(await dirs.checkOut(label, order, store, commit)) };
  await runChecks(checks, context, results).finally(() => context.services.stop());
  await retryIfTransient(results, context);
  return context.workspace;
}

async function runAgain(checks: Check[], context: CheckContext, nth: number, earlier: CheckResult[]) {
  const { dirs, deadline } = context;
  log(`${context.label}: trying again in a clean checkout.`);
  await renew(context);
  // What the commands wrote is gone, so a disk that is still full is not their doing.
  await haltIfDiskFull(dirs.root, obstacleAmong(earlier, 'space')?.what);

  const port = obstacleAmong(earlier, 'port');
  // Orders that met at one port go one by one. Those with services take a turn in any case.
  const needsTurn = port && !checks.some(({ kind }) => kind === 'service');
  const endTurn = needsTurn ? await takeTurn(dirs.cache, deadline.share(1 / 2)) : undefined;
  try {
    if (port) await untilFree(port, deadline.forCommand(PORT_WAIT_MS));
    return await runOnce(checks, context, nth);
  } finally {
    await endTurn?.();
  }
}

/** What two tries of one command come to. For a flake, the failure is what is worth reading. */
function combine(earlier: CheckResult, later: CheckResult): CheckResult {
  const saysNothing = ({ status, obstacle }: CheckResult) => status === 'not-run' || obstacle?.kind === 'port';
  if (later.status === 'not-run') return earlier;
  if (saysNothing(earlier)) return later;
  if (isGreen(earlier) && saysNothing(later)) return earlier;
  // Only the last try can be green as a whole, so a failure in it stands.
  if (isGreen(earlier) !== isGreen(later))
    return isGreen(later) ? { ...later, status: 'flaky', output: earlier.output } : later;
  // A failure of its own says more than an obstacle that has since gone.
  return earlier.obstacle && !later.obstacle ? later : earlier;
}
