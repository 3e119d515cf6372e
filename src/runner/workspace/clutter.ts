import { posix } from 'node:path';
import { fromToolchains } from '../../toolchains/toolchains.ts';

/** Never part of an agent's work, whatever `.gitignore` says. */
export const CLUTTER = fromToolchains(({ clutter }) => clutter?.always);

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
const USUALLY_CLUTTER = new Set(fromToolchains(({ clutter }) => clutter?.usually));
const BESIDE = new Map(fromToolchains(({ clutter }) => Object.entries(clutter?.beside ?? {})));

/** Whether a new file lies in a build or dependency folder, given the files that are known to be source and the new ones. */
export function clutterBeside(source: string[], added: string[]) {
  const generated = new Set(['target']);
  for (const path of [...source, ...added]) {
    const { dir, base } = posix.parse(path);
    const folder = BESIDE.get(base);
    if (folder) generated.add(posix.join(dir, folder));
  }
  const suspectFolders = (path: string) =>
    foldersOf(path).filter((folder) => generated.has(folder) || USUALLY_CLUTTER.has(posix.basename(folder)));
  const sourceFolders = new Set(source.flatMap(suspectFolders));
  return (path: string) => suspectFolders(path).some((folder) => !sourceFolders.has(folder));
}

export const foldersOf = (path: string) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
