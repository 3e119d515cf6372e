import { failureLine } from '../../schema/run-log.ts';
import { log, logCost } from './log.ts';

/** Calls the run's one agent. */
export type Meter = <Outcome extends { costUsd: number | null }>(call: () => Promise<Outcome>) => Promise<Outcome>;

const logFailure = (error: unknown) =>
  log(failureLine(String(error instanceof Error ? error.message : error).replace(/\s+/g, ' ')));

/** The log says why, and that nothing was spent. */
export function failBeforeOrder(error: unknown): never {
  logFailure(error);
  logCost(0);
  throw error;
}

/** Takes a step that comes before any order is read. */
export function beforeOrder<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    return failBeforeOrder(error);
  }
}

/** States the run's cost in its log, in case no result reaches the App. It does so only once nothing can add to it. */
export async function metered(run: (meter: Meter) => Promise<void>) {
  let hasCalled = false;
  try {
    await run(async (call) => {
      hasCalled = true;
      const outcome = await call();
      if (outcome.costUsd !== null) logCost(outcome.costUsd);
      return outcome;
    });
  } catch (error) {
    logFailure(error);
    throw error;
  } finally {
    if (!hasCalled) logCost(0);
  }
}
