import { posix } from 'node:path';

/** Never part of an agent's work, whatever `.gitignore` says. */
export const CLUTTER = [
  'node_modules',
  '.pnpm-store/',
  '.venv',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.hypothesis/',
  '.tox/',
  '*.egg-info/',
  '.gradle/',
  '.turbo/',
  '.parcel-cache/',
  '.next/',
  '.nyc_output/',
  '.coverage',
  '.DS_Store',
];

/** Names that Claude Code's sandbox covers with empty files while a command runs. `git status` need not list them. */
export const PLACEHOLDERS = [
  '.bash_profile',
  '.bashrc',
  '.claude',
  '.gitconfig',
  '.gitmodules',
  '.idea',
  '.mcp.json',
  '.profile',
  '.ripgreprc',
  '.vscode',
  '.zprofile',
  '.zshrc',
].map((name) => `/${name}`);

/** Clutter too, unless the project keeps source under that name. */
const USUALLY_CLUTTER = new Set(['target', 'venv', '.build', '.cache']);

/** Whether a new file lies in a build or dependency folder, given the files that are known to be source. */
export function clutterBeside(source: string[]) {
  const sourceFolders = new Set(source.flatMap(suspectFolders));
  return (path: string) => suspectFolders(path).some((folder) => !sourceFolders.has(folder));
}

function suspectFolders(path: string) {
  const names = posix.dirname(path).split('/');
  return names.flatMap((name, depth) => (USUALLY_CLUTTER.has(name) ? [names.slice(0, depth + 1).join('/')] : []));
}
