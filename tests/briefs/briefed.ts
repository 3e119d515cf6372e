import { composeOrder } from '../../src/briefs/compose.ts';
import type { BriefInputs } from '../../src/briefs/inputs.ts';
import { Order } from '../../src/schema/order.ts';
import { World, type Script } from '../simulation/world.ts';

const EMPTY: BriefInputs = { prompt: '', conventions: [], sources: [], pendingWork: [], nextVersion: undefined };

/** A job in the model world, and every order that is composed for it. */
export function briefed({
  config,
  inputs,
  ...script
}: Script & { config?: object; inputs?: Partial<BriefInputs> } = {}) {
  const world = new World(config);
  const sent = new Map();
  world.onPass = () => {
    for (const { id, job, request, allowanceUsd } of world.running.filter((run) => !sent.has(run.id))) {
      const order = Order.parse(
        composeOrder(job, request, allowanceUsd, {
          ...EMPTY,
          prompt: `You are the ${request.role}.`,
          upstream: job.ledger.base,
          ...inputs,
        }),
      );
      sent.set(id, { ...order, name: `${request.task.id} ${request.actor}`, from: request.from });
    }
  };
  const all = (name = '') => [...sent.values()].filter((order) => order.name.includes(name));
  return { world, job: world.start(script), all, briefs: (name) => all(name).map(({ agent }) => agent.brief) };
}
