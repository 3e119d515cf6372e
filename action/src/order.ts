import { z } from 'zod';
import { upload } from '../../src/runner/artifact.ts';
import { takeEnvironment } from '../../src/runner/credentials.ts';
import { jobFrom } from '../../src/runner/job.ts';
import { log } from '../../src/runner/log.ts';
import { beforeOrder } from '../../src/runner/meter.ts';
import { runJob } from '../../src/runner/run-job.ts';

// A cancelled job gets SIGINT and ten seconds: enough to stop the agent and upload its work.
const cancellation = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancellation.abort());

try {
  const env = beforeOrder(() => takeEnvironment((json) => z.record(z.string(), z.string()).parse(json)));
  const input = (name: string) => env[`INPUT_${name.toUpperCase()}`]?.trim() ?? '';
  const job = beforeOrder(() => jobFrom(input, env));
  await runJob(job, (order, dir) => upload(order, dir, env.ACTIONS_RUNTIME_TOKEN), cancellation.signal);
} catch (error) {
  log(error instanceof Error ? error.message : String(error));
  process.exitCode = 1;
}
// A failed upload leaves timers and sockets open.
process.stdout.write('', () => process.exit());
