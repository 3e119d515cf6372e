import type { Order } from '../schema/order.ts';
import { section } from './prose.ts';

/** For an order that runs neither an agent nor a command. */
const IDLE_MINUTES = 30;
/** Below the workflow's `timeout-minutes`, so that the run can still say why it ended. */
const MOST_MINUTES = 1380;

type Parts = Pick<Order, 'checks' | 'baseline' | 'untouched' | 'formatter' | 'capture' | 'print'>;

/** The whole run's time: enough that no command or agent is cut short by those before it. */
export function orderMinutes(parts: Parts, commandMinutes: number, agentMinutes = 0): number {
  const { checks, baseline = [], untouched, formatter, capture, print } = parts;
  const commands = checks.length + baseline.length + (untouched?.checks.length ?? 0) + (formatter ? 1 : 0);
  // Each may run twice. The one more is for checkouts and downloads.
  const forCommands = commands > 0 ? (2 * commands + 1) * commandMinutes : 0;
  const forPages = capture || print ? agentMinutes : 0;
  return Math.min(MOST_MINUTES, forCommands + forPages + agentMinutes || IDLE_MINUTES);
}

/** An agent is silent while its command runs, or while it waits for its provider. */
export const silenceMinutes = (commandMinutes: number) => Math.max(15, commandMinutes + 5);

export const describeTime = (agentMinutes: number, commandMinutes: number) =>
  section(
    'Your time',
    `You have ${agentMinutes} minutes in all, so answer before then. One command may take up to ${Math.min(agentMinutes, commandMinutes)} of them: set a shorter limit on any that might hang.`,
  );
