import type { CheckResult } from '../../schema/result.ts';
import type { CheckoutContext } from '../execution.ts';
import { portOf } from '../processes/ports.ts';
import { Halt, Unequipped } from '../result/halt.ts';
import { isListeningOnHost } from '../sandbox/forwarding.ts';

/** How often a run is ordered again for a fault that may go away. */
const RETRIES = 2;
/** What macOS says when a program may not ask it about a certificate. */
const NO_CERTIFICATE_CHECK = 'OSStatus -26276';

/** Ends the order as lost, so that it is tried again after a pause, if a registry was down or a port was taken. */
export async function retryIfTransient(results: CheckResult[], { order, services }: CheckoutContext) {
  if (
    results.some(
      ({ kind, status, output }) => kind === 'setup' && status === 'failed' && output.includes(NO_CERTIFICATE_CHECK),
    )
  )
    throw new Unequipped(
      `The sandbox kept set-up from checking a certificate (${NO_CERTIFICATE_CHECK}). Upgrade Slipway, or use a Linux runner.`,
    );

  const mayRetry = order.resumes.length < RETRIES;
  const setup = results.find(({ kind, obstacle }) => kind === 'setup' && obstacle?.kind === 'network');
  const isServiceDown = results.some(({ kind, obstacle }) => kind === 'service' && obstacle);
  if (setup && !isServiceDown && (!order.untouched || mayRetry))
    throw new Halt('lost', `Set-up could not download.\n${setup.output.slice(-4000)}`);

  for (const result of results) {
    if (result.obstacle?.kind !== 'port') continue;
    const quoted = `$ ${result.run.slice(0, 300)}\n${result.obstacle.what}`;
    if (mayRetry) throw new Halt('lost', `A port was in use.\n\n${quoted}`);
    const port = portOf(result.obstacle);
    if (!port) continue;
    await services.stop();
    if (await isListeningOnHost(port)) {
      const remedy =
        'Stop that program, `/slipway replan` with another port, or set `runner.slots: 1` if it is another order.';
      throw new Halt('environment', `Another program on the runner has port ${port}.\n${remedy}\n\n${quoted}`);
    }
    // Nobody else has it, so the code took its own port twice.
    result.obstacle = undefined;
  }
}
