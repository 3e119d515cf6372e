import { execFile } from 'node:child_process';

/** The clone that a person runs Slipway in. Git runs there as theirs would: same configuration, same credentials. */
export async function openClone(cwd: string) {
  const run = (args: string[]) => runGit(args, cwd);
  const [common, top] = await Promise.all([
    run(['rev-parse', '--path-format=absolute', '--git-common-dir']),
    run(['rev-parse', '--show-toplevel']),
  ]);
  if (common.code === 'ENOENT') throw new Error('git was not found. Install it and put it on PATH.');
  if (common.failed) {
    throw new Error(`${cwd} is not in a git repository. Use a clone of yours. git said: ${common.stderr}`);
  }

  return {
    /** The working tree or, for a bare repository, the git folder. */
    root: top.failed ? common.stdout : top.stdout,
    gitDir: common.stdout,
    hasWorktree: !top.failed,
    async git(...args: string[]) {
      const { failed, stdout, stderr } = await run(args);
      if (failed) throw new Error(`git ${args[0]} failed: ${stderr}`);
      return stdout;
    },
    succeeds: async (...args: string[]) => !(await run(args)).failed,
  };
}
export type Clone = Awaited<ReturnType<typeof openClone>>;

/** Not execa, which is slow to load, and `slipway status` should answer at once. */
const runGit = (args: string[], cwd: string) =>
  new Promise<{ failed: boolean; code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile('git', args, { cwd, maxBuffer: Infinity }, (error, stdout, stderr) =>
      resolve({ failed: error !== null, code: error?.code, stdout: stdout.replace(/\n$/, ''), stderr: stderr.trim() }),
    ).stdin?.end();
  });

/** `origin` or, where it has another name, the first remote. */
export async function remoteOf(clone: Clone): Promise<string> {
  const remotes = (await clone.git('remote')).split('\n');
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  if (!remote) throw new Error('This repository has no remote. Add one with `git remote add origin <url>`.');
  return remote;
}
