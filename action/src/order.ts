import { setSecret } from '@actions/core';

import { z } from 'zod';
import { upload } from '../../src/runner/result/artifact.ts';
import { log } from '../../src/runner/result/log.ts';
import { beforeOrder, failBeforeOrder } from '../../src/runner/result/meter.ts';
import { runOrder } from '../../src/runner/run-order.ts';
import { takeEnvironment } from '../../src/runner/start/credentials.ts';
import { runContextFrom, secretsOf } from '../../src/runner/start/run-context.ts';

// A cancelled job gets SIGINT and ten seconds: enough to stop the agent and upload its work.
const cancellation = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancellation.abort());

try {
  const env = beforeOrder(() => takeEnvironment((json) => z.record(z.string(), z.string()).parse(json)));
  // `getInput` reads `process.env`, which holds no credential by now.
  const input = (name: string) => env[`INPUT_${name.toUpperCase()}`]?.trim() ?? '';
  // It reads the event's file as it loads, which can fail.
  const { context } = await import('@actions/github').catch(failBeforeOrder);
  const runContext = beforeOrder(() => runContextFrom(input, context, env));
  for (const secret of secretsOf(runContext)) setSecret(secret);
  await runOrder(runContext, (order, dir) => upload(order, dir, env.ACTIONS_RUNTIME_TOKEN), cancellation.signal);
} catch (error) {
  log(error instanceof Error ? error.message : String(error));
  process.exitCode = 1;
}
// A failed upload leaves timers and sockets open.
process.stdout.write('', () => process.exit());
