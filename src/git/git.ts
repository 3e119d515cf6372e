import { execa } from 'execa';

export interface GitOptions {
  cwd: string;
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Exit codes that are answers, not errors. */
  allow?: number[];
}

export class GitError extends Error {
  readonly stderr: string;

  constructor(args: string[], stderr: string) {
    super(`git ${args[0]} failed: ${stderr}`);
    this.stderr = stderr;
  }
}

/** Runs git with none of the account's configuration, hooks or credentials. */
export async function git(args: string[], { cwd, input, env, allow = [] }: GitOptions) {
  const run = await execa('git', args, {
    cwd,
    input: input ?? '',
    extendEnv: false,
    env: {
      PATH: process.env.PATH,
      LC_ALL: 'C',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_LITERAL_PATHSPECS: '1',
      ...env,
    },
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 512 * 1024 * 1024,
    reject: false,
  });
  const stderr = Buffer.from(run.stderr ?? [])
    .toString()
    .trim();
  const code = run.exitCode ?? -1;
  if (code !== 0 && !allow.includes(code)) throw new GitError(args, stderr || (run.shortMessage ?? ''));
  const bytes = Buffer.from(run.stdout);
  return { code, bytes, stderr, text: () => bytes.toString().trimEnd() };
}

/** Environment that authenticates git over HTTP, keeping the token out of arguments and files. */
export const authenticatedAs = (token: string) => ({
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'http.extraHeader',
  GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
});
