import type { Ledger, OrderState } from '../../pipeline/ledger/ledger.ts';
import type { TaskId } from '../../schema/task.ts';
import { text } from '../text/escape.ts';
import type { Part } from '../text/markdown.ts';

/** Names the stronger models that these orders ran on, if any did. */
export function escalationIn(orders: OrderState[]): Part {
  const models = new Set(orders.flatMap(({ escalatedTo }) => escalatedTo ?? []));
  return models.size > 0 && `escalated to ${text([...models].join(', '), 80)}`;
}

export const escalationOf = ({ orders }: Ledger, task: TaskId) =>
  escalationIn([...orders.values()].filter((order) => order.task === task));
