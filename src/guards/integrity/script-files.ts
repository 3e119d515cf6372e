import { posix } from 'node:path';
import type { Snapshot } from '../../schema/change.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { hasTestName, inTestFolder, isCode } from '../paths.ts';
import type { Script, ScriptCall } from './script.ts';
import { checksAnything, readSuite } from './suites.ts';

const SHELL = /^(sh|bash|zsh|dash|source|\.)$/;
const INTERPRETER = /^(node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|run)$/;
const LOADS_FILE = /^(-c|-r|--(config|require|import|loader|test-reporter|test-global-setup|rcfile))$/;
const TOOLING =
  /(^|\/)(scripts?|tools?|\.?ci)\/|^(?!src\/|lib\/)(.*\/)?(run[-_]?)?(tests?|checks?|lint|build|verify|ci)([-_.][^/]*)?$/i;

/** Files that a call runs or loads. Tests and the product itself are not scripts: changing them is the job. */
export async function scriptFiles({ words, folder }: ScriptCall, tree: Snapshot): Promise<Script[]> {
  const found: Script[] = [];
  for (const [index, word] of words.entries()) {
    const file = [posix.join(folder, word), ...siblingsOf(word, tree)].find((path) => tree.files.has(path));
    if (!file) continue;
    const text = await textOf(tree, file);
    const previous = words.slice(0, index).findLast((other) => !other.startsWith('-'));
    const isProgram =
      previous === undefined || word.startsWith('./') || SHELL.test(previous) || INTERPRETER.test(previous);
    const isShell = /\.(ba|z)?sh$/.test(file) || /^#!.*sh\b/.test(text) || SHELL.test(previous ?? '');
    const isTooling =
      isShell || ((isCode(file) || text.startsWith('#!')) && (TOOLING.test(file) || inTestFolder(file)));
    const isScript = LOADS_FILE.test(words[index - 1] ?? '') || (isProgram && isTooling);
    if (isScript && !(await isTestItself(tree, file, isShell))) {
      found.push({ file, name: file, text, runs: isShell ? text : undefined, folder });
    }
  }
  return found;
}

/** A script often finds another through a variable, as in `"$ROOT/scripts/unit.sh"`. */
function siblingsOf(word: string, tree: Snapshot): string[] {
  const tail = /^(?:\$\{?\w+\}?|\.)(\/.+\.sh)$/.exec(word)?.[1];
  return tail ? [...tree.files.keys()].filter((path) => `/${path}`.endsWith(tail)) : [];
}

async function isTestItself(tree: Snapshot, file: string, isShell: boolean): Promise<boolean> {
  if (isShell) return hasTestName(file) && /(^|\/)tests?\/(?!run|test\.)/.test(file);
  return checksAnything(await readSuite(tree, file));
}
