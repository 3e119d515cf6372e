import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { fromToolchains } from '../../toolchains/toolchains.ts';

const PATHS = fromToolchains(({ sandbox }) => Object.entries(sandbox?.paths ?? {}));
const INSTALLS = fromToolchains(({ sandbox }) => sandbox?.installs);
const INSTALLATIONS = fromToolchains(({ sandbox }) => sandbox?.installation);

/** Folders that commands may not read: accounts' files, the runner's, other orders', and the sockets of services. */
export function privateFolders(env: NodeJS.ProcessEnv, cacheRoot: string) {
  const shared = ['/home', '/Users', '/root', '/Volumes', '/mnt', '/media', '/tmp', '/var/tmp', '/run', tmpdir()];
  // The runner keeps its credentials two levels above its temporary folder.
  const installation = env.RUNNER_TEMP && join(env.RUNNER_TEMP, '../..');
  const runner = installation && existsSync(join(installation, '.runner')) ? installation : undefined;
  return real([
    ...shared,
    env.HOME,
    cacheRoot,
    runner,
    env.RUNNER_TEMP,
    env.GITHUB_WORKSPACE,
    env.SLIPWAY_STATE_DIR,
  ]).filter((path) => path !== '/');
}

/** The toolchains that the account has installed, without the private files beside them. */
export function toolchainsOf(env: NodeJS.ProcessEnv) {
  const inHome = (path: string) => env.HOME && join(env.HOME, path);
  const named = PATHS.flatMap(([name, folder]) =>
    existing([env[name] ?? (folder && inHome(folder))]).map((path) => [name, path] as const),
  );

  // A relative entry would find programs in the workspace.
  const programs = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const libraries = programs
    .filter((folder) => basename(folder) === 'bin')
    .flatMap((folder) =>
      ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'].map((name) => join(dirname(folder), name)),
    );
  const roots = INSTALLATIONS.flatMap(({ program, holds }) =>
    real(programs.map((folder) => join(folder, program)))
      .map((path) => join(path, '../..'))
      .filter((root) => existsSync(join(root, holds))),
  );

  const paths = [
    ...programs,
    ...libraries,
    ...roots,
    ...named.map(([, path]) => path),
    ...INSTALLS.map(inHome),
    env.RUNNER_TOOL_CACHE,
  ];
  return {
    env: { ...Object.fromEntries(named), PATH: programs.join(delimiter) },
    readable: [...new Set([...existing(paths), ...real(paths)])],
  };
}

export const isWithin = (path: string, folder: string) => `${path}/`.startsWith(folder === '/' ? '/' : `${folder}/`);

const existing = (paths: (string | undefined)[]) => paths.flatMap((path) => (path && existsSync(path) ? [path] : []));
const real = (paths: (string | undefined)[]) => [...new Set(existing(paths).map((path) => realpathSync(path)))];
