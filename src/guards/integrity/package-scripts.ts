import { posix } from 'node:path';
import type { Snapshot } from '../../schema/change.ts';
import { isMapping } from '../../schema/parse/tidy.ts';
import { fieldAt, parseJson, textOf } from '../../toolchains/common/manifests.ts';
import { covers } from '../paths.ts';
import { folderOf, type Script, type ScriptCall } from './script.ts';

const RUNS_SCRIPTS = /^(npm|pnpm|yarn|bun|--run|run-[sp]|npm-run-all2?|concurrently|turbo|lerna|nx)$/;
const IN_WORKSPACES = /^(-r|-ws?|-F|--recursive|--filter|(--)?workspaces?|turbo|lerna|nx)$/;

function scriptsMeantBy(word: string): string[] {
  if (['t', 'tst'].includes(word)) return ['test'];
  return ['ci', 'i', 'install'].includes(word) ? ['install', 'prepare'] : [word.replace(/^npm:/, '')];
}

const matches = (word: string, name: string) => word === name || (word.includes('*') && covers(word, name));

/** The package.json scripts that a call runs, with their `pre` and `post` hooks. */
export async function packageScripts(call: ScriptCall, tree: Snapshot): Promise<Script[]> {
  const program = call.words.findIndex((word) => RUNS_SCRIPTS.test(word));
  if (program < 0) return [];
  const wanted = call.words.slice(program + 1).flatMap(scriptsMeantBy);
  const isRun = (name: string) =>
    wanted.some((word) => matches(word, name) || matches(word, name.replace(/^(pre|post)/, '')));

  const manifests = call.words.some((word) => IN_WORKSPACES.test(word))
    ? [...tree.files.keys()].filter((path) => posix.basename(path) === 'package.json')
    : [posix.join(folderOf(call, /^(--prefix|--cwd|--dir|-C)$/), 'package.json')];

  const found: Script[] = [];
  for (const file of manifests) {
    const scripts = fieldAt(parseJson(await textOf(tree, file)), 'scripts');
    for (const [name, text] of Object.entries(isMapping(scripts) ? scripts : {})) {
      if (typeof text !== 'string' || !isRun(name)) continue;
      found.push({ file, name: `the "${name}" script`, text, runs: text, folder: posix.dirname(file) });
    }
  }
  return found;
}
