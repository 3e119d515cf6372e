import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { isolatedEnv } from '../../src/git/git.ts';
import { Mirror } from '../../src/git/mirror.ts';

/** A bare remote, a person's clone of it, and a mirror. All are removed after the test. */
export async function sandbox() {
  const root = mkdtempSync(join(tmpdir(), 'slipway-git-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const clone = join(root, 'clone');
  const remote = { url: join(root, 'remote.git'), token: 'unused' };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const gitIn = (cwd, args, input?) =>
    execFileSync('git', [...identity, ...args], { cwd, input, env: isolatedEnv(), stdio: 'pipe' })
      .toString()
      .trim();
  const git = (...args) => gitIn(clone, args);
  gitIn(root, ['init', '--bare', '--template=', remote.url]);
  gitIn(root, ['init', '--initial-branch=main', '--template=', clone]);
  const mirror = await Mirror.open(join(root, 'mirror'));

  function commit(files) {
    for (const [path, content] of Object.entries<string | null>(files)) {
      mkdirSync(dirname(join(clone, path)), { recursive: true });
      if (content === null) rmSync(join(clone, path), { recursive: true });
      else writeFileSync(join(clone, path), content);
    }
    git('add', '-A');
    git('commit', '--allow-empty', '-m', 'Change');
    return git('rev-parse', 'HEAD');
  }

  /** Commits, pushes to main and fetches into the mirror. */
  async function publish(files) {
    const id = commit(files);
    git('push', '--force', remote.url, 'HEAD:refs/heads/main');
    await mirror.fetch(remote, ['refs/heads/main']);
    return id;
  }

  /** Runs a line of shell before each git whose arguments begin with `command`. Returns what undoes that. */
  function intercept(command, script) {
    const path = process.env.PATH;
    const bin = mkdtempSync(join(root, 'bin-'));
    const shim = `#!/bin/sh\ncase "$*" in "${command}"*) ${script};; esac\nPATH='${path}' exec git "$@"\n`;
    writeFileSync(join(bin, 'git'), shim, { mode: 0o755 });
    vi.stubEnv('PATH', bin);
    const restore = () => void vi.unstubAllEnvs();
    onTestFinished(restore);
    return restore;
  }

  return { root, clone, remote, mirror, git, gitIn, commit, publish, intercept };
}
