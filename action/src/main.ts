import { getInput } from '@actions/core';
import { upload } from '../../src/runner/artifact.ts';
import { jobFrom } from '../../src/runner/job.ts';
import { log } from '../../src/runner/log.ts';
import { runJob } from '../../src/runner/run-job.ts';

// A cancelled job gets SIGINT and ten seconds: enough to stop the agent and upload its work.
const cancellation = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancellation.abort());

try {
  await runJob(jobFrom(getInput, process.env), upload, cancellation.signal);
} catch (error) {
  log(error instanceof Error ? error.message : String(error));
  process.exitCode = 1;
}
// A failed upload leaves timers and sockets open.
process.stdout.write('', () => process.exit());
