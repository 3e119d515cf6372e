import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/schema/package.ts';

export const build = () => void execaSync(process.execPath, ['scripts/build.js'], { cwd: packagePath() });

/** A person with an empty home folder, git and the built command line. */
export function newcomer(variables = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'slipway-host-')));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Owner\nemail = owner@localhost\n');
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', ...variables };

  function folder(name) {
    const cwd = join(home, name);
    mkdirSync(cwd, { recursive: true });
    const options = { cwd, env, extendEnv: false };
    return {
      cwd,
      git: async (...args) => (await execa('git', args, options)).stdout,
      slipway: (...args) =>
        execa(process.execPath, [packagePath('dist/slipway.js'), ...args], { ...options, reject: false }),
      write: (files) => {
        for (const [path, text] of Object.entries<string>(files)) {
          mkdirSync(dirname(join(cwd, path)), { recursive: true });
          writeFileSync(join(cwd, path), text);
        }
      },
    };
  }
  return { home, env, folder };
}
