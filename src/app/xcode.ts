import { xcodeInCommands, xcodeInTree } from '../guards/xcode.ts';
import { commandsOf } from '../pipeline/graph/checks.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { routeOf } from '../pipeline/ledger/ledger.ts';
import type { Hold } from '../pipeline/ledger/waits.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import { configuredCommands } from '../schema/config.ts';
import { taskOf } from '../schema/task.ts';
import type { Pass } from './context.ts';

/** Stops orders that would pay a model for work that only Xcode could check. */
export async function xcodeHold(pass: Pass, job: Job, requests: OrderRequest[]): Promise<Hold | undefined> {
  const { config, ledger } = job;
  const tasks = requests.map(({ task }) => task).filter(({ id }) => taskOf(id).runs !== 'apart');
  if (tasks.length === 0 || ledger.end || !config.sandbox.enabled) return undefined;

  const commands = configuredCommands(config);
  const others = [...config.checks, ...config.services].map(({ run }) => run);
  const needsNoXcode = commands.build || commands.test || routeOf(ledger)?.contracts === 'none';
  const detail =
    xcodeInCommands([...Object.values(commands), ...others], 'Remove this from the configuration.') ??
    (needsNoXcode ? undefined : xcodeInTree(await pass.mirror.snapshot(pass.defaultHead)));
  if (detail) return { rule: 'environment', detail };

  // A hold on the sprint alone, since `replan` lifts only those.
  for (const { id, contract } of tasks) {
    const planned = contract ? [...Object.values(commandsOf(job)), ...contract.verify] : [];
    const why = xcodeInCommands(planned, 'Ask for a plan without this, with `/slipway replan`.');
    if (why) return { rule: 'environment', task: id, detail: why };
  }
  return undefined;
}
