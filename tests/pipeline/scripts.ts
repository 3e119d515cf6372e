import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { planOf, sprint, World, type Act, type Call, type Played, type Script } from '../simulation/world.ts';

/** An agent that is scripted for one role, by the number of its call, and diligent otherwise. */
export function as(role: string, script: (call: Call, nth: number) => Act | undefined | false) {
  let calls = 0;
  return (call: Call) => (call.role === role && script(call, (calls += 1))) || undefined;
}

/** A job from existing contracts, played until it reaches the ship gate or needs more than an approval. */
export async function build(script: Script = {}, config = {}) {
  const world = new World(config);
  const job = world.start({ route: 'build', plan: planOf(sprint(1)), ...script });
  await world.until(job, 'ship');
  return { world, job, ledger: job.ledger };
}

export const holds = ({ ledger }: Played) =>
  waitsOf(ledger, 'hold').map(({ rule, task }) => (task ? `${task} ${rule}` : rule));

export const ordersTo = ({ ledger }: Played, role: string) =>
  [...ledger.orders.values()].filter((order) => order.role === role);

export const verdicts = ({ ledger }: Played, name: string, task?: string) =>
  ledger.history.filter((each) => each.proof === name && (!task || each.task === task)).map(({ verdict }) => verdict);
