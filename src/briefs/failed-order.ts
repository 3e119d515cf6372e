import { stateOf, type Ledger } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import type { Ending } from '../schema/result.ts';
import { writesFiles } from '../schema/role.ts';
import { quote, section, type Part } from './prose.ts';

/** Endings that an agent can do something about. */
const LESSONS: Partial<Record<Ending, string>> = {
  malformed: 'Your last answer could not be used. Put this right: a second one in a row stops the job.',
  oversized: 'Your last work was too large to keep. Leave no generated, downloaded or vendored files behind.',
  allowance: 'Your last run used up its allowance before it answered. Read less, and do what matters most first.',
  timeout: 'Your last run was stopped for taking too long. Run nothing that waits for input or never exits.',
};

/** Why this role's last order for this task failed. */
export function describeFailedOrder(ledger: Ledger, { task, actor, role, from }: OrderRequest): Part {
  const failedOrders = stateOf(ledger, task.id).failedOrders.get(actor) ?? [];
  const last = failedOrders.findLast(({ ending }) => LESSONS[ending]);
  if (!last) return undefined;
  const isKept = role && writesFiles(role) && from.commit !== ledger.orders.get(last.order)?.from.commit;
  return section(
    'Your last run',
    LESSONS[last.ending],
    last.detail && quote(last.detail),
    isKept && 'The files it left are in your workspace. Carry on from them.',
  );
}
