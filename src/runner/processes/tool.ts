import { execFile, type ExecFileOptions } from 'node:child_process';

const TIMEOUT_MS = 30_000;

/** Runs one of the runner's own programs, outside the sandbox. A failure is an answer, not an error. */
export const runTool = (program: string, args: string[], options: ExecFileOptions = {}) =>
  new Promise<{ failed: boolean; stdout: string }>((resolve) => {
    execFile(program, args, { ...options, encoding: 'utf8' }, (error, stdout) =>
      resolve({ failed: error !== null, stdout }),
    ).stdin?.end();
  });

/** What a program answers to a quick question, if it is there and answers in time. */
export async function askTool(program: string, args: string[], options: ExecFileOptions) {
  const { failed, stdout } = await runTool(program, args, { ...options, timeout: TIMEOUT_MS });
  return failed ? undefined : stdout;
}
