import { execFile, type ExecFileException } from 'node:child_process';

export interface GitOptions {
  cwd: string;
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Exit codes that are answers, not errors. */
  allow?: number[];
  /** Past this much output, git is stopped and `TooMuchOutput` is thrown. */
  maxBytes?: number;
}

export class GitError extends Error {
  readonly stderr: string;

  constructor(args: string[], stderr: string) {
    super(`git ${args[0]} failed: ${stderr}`);
    this.stderr = stderr;
  }
}

export class TooMuchOutput extends GitError {}

/** None of the account's configuration, hooks or credentials. */
export const isolatedEnv = () => ({
  PATH: process.env.PATH,
  LC_ALL: 'C',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  // A transfer that stalls for a minute fails, where it would otherwise hang for good.
  GIT_HTTP_LOW_SPEED_LIMIT: '1',
  GIT_HTTP_LOW_SPEED_TIME: '60',
});

/** Runs git, isolated from the account. */
export async function git(args: string[], { cwd, input, env, allow = [], maxBytes = 512 * 1024 * 1024 }: GitOptions) {
  const options = { cwd, env: { ...isolatedEnv(), ...env }, encoding: 'buffer', maxBuffer: maxBytes } as const;
  const [error, bytes, complaints] = await new Promise<[ExecFileException | null, Buffer, Buffer]>((resolve) => {
    const { stdin } = execFile('git', args, options, (...outcome) => resolve(outcome));
    // Git may fail before it has read its input.
    stdin?.on('error', () => {}).end(input);
  });
  if (error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
    throw new TooMuchOutput(args, `it printed more than ${maxBytes} bytes`);
  const stderr = complaints.toString().trim();
  if (error?.signal) throw new GitError(args, `it was stopped by ${error.signal}`);
  const code = error ? (typeof error.code === 'number' ? error.code : -1) : 0;
  if (error && !allow.includes(code)) throw new GitError(args, stderr || error.message.trim());
  return { code, bytes, stderr, text: () => bytes.toString().trimEnd() };
}

/** Environment that sets one configuration key. */
export const configured = (key: string, value: string) => ({
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: key,
  GIT_CONFIG_VALUE_0: value,
});

export const basicAuthorization = (token: string) => `Basic ${btoa(`x-access-token:${token}`)}`;

/** Environment that authenticates git over HTTP, keeping the token out of arguments and files. */
export const authenticatedAs = (token: string) =>
  configured('http.extraHeader', `Authorization: ${basicAuthorization(token)}`);
