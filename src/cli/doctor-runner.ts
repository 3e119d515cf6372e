import { TRIALS } from '../runner/doctor/probes.ts';
import { trySandboxes } from '../runner/doctor/sandboxes.ts';
import { Deadline } from '../runner/processes/deadline.ts';
import type { RunContext } from '../runner/start/run-context.ts';
import { OrderDirs } from '../runner/workspace/order-dirs.ts';
import type { Diagnosis } from '../schema/diagnosis.ts';
import { packagePath } from '../schema/package.ts';
import { interruption } from './interruption.ts';

const MINUTES = 30;

/** No workflow run is behind this. */
const NO_RUN: Omit<RunContext, 'env'> = {
  order: '',
  hash: '',
  binding: { run: 0, attempt: 0 },
  remote: { url: '', token: '' },
  repository: '',
  credentials: {},
};

/** Tries this machine and account as `/slipway doctor` tries a runner, but for a repository's own commands. */
export async function diagnoseThisMachine(): Promise<Diagnosis[]> {
  const dirs = new OrderDirs({ ...NO_RUN, env: process.env });
  const sandbox = { enabled: true, network: TRIALS.flatMap(({ hosts = [] }) => hosts), env: [] };
  const request = { sandbox, usesClaude: true, driver: packagePath('action/dist/browser.mjs') };
  return trySandboxes(request, dirs, new Deadline(MINUTES, interruption())).finally(() => dirs.clear());
}
