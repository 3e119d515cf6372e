import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';

/** Version managers under the account's home, and the variable that finds each from a scratch one. */
const MANAGERS = {
  NVM_DIR: '.nvm',
  VOLTA_HOME: '.volta',
  FNM_DIR: '.local/share/fnm',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
};
const INSTALLS = [
  '.local/share/uv/python',
  '.local/share/uv/tools',
  '.local/share/pipx/venvs',
  '.local/pipx/venvs',
  '.sdkman/candidates',
];
const CERTIFICATES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'PIP_CERT'];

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
  const named = [
    ...Object.entries(MANAGERS).map(([name, folder]) => [name, env[name] ?? inHome(folder)] as const),
    ...CERTIFICATES.map((name) => [name, env[name]] as const),
  ].flatMap(([name, path]) => (path && existsSync(path) ? [[name, path] as const] : []));

  // A relative entry would find programs in the workspace.
  const programs = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const libraries = programs
    .filter((folder) => basename(folder) === 'bin')
    .flatMap((folder) =>
      ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'].map((name) => join(dirname(folder), name)),
    );
  // Go needs the whole of its installation, which holds its compiler and the standard library's source.
  const goRoots = real(programs.map((folder) => join(folder, 'go')))
    .map((program) => join(program, '../..'))
    .filter((root) => existsSync(join(root, 'pkg/tool')));

  const paths = [
    ...programs,
    ...libraries,
    ...goRoots,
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
