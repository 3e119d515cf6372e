import { posix } from 'node:path';
import type { Snapshot } from '../../schema/change.ts';
import type { Fault } from '../red.ts';
import { makeTargets } from './make-targets.ts';
import { packageScripts } from './package-scripts.ts';
import { scriptFiles } from './script-files.ts';
import type { Script, ScriptCall } from './script.ts';

const RESOLVERS = [packageScripts, makeTargets, scriptFiles];

/** Scripts that the project's commands run and that are not as they were. */
export async function changedScripts(commands: string[], before: Snapshot, after: Snapshot): Promise<Fault[]> {
  return (await changedBehind(commands, before, after)).map(({ file, name }) => ({
    file,
    title: 'Script behind a project command changed',
    detail: `The project's commands run ${name}, so it must stay as it was. Undo your change to it.`,
  }));
}

/** Scripts that commands run, directly or through one another, and that were added, changed or removed. */
export async function changedBehind(commands: string[], before: Snapshot, after: Snapshot) {
  const [was, now] = [await scriptsBehind(commands, before), await scriptsBehind(commands, after)];
  const changed = [];
  for (const [id, { file, name }] of new Map([...was, ...now])) {
    // A file that is merely no longer reached, or newly reached, is not at fault: its caller is.
    const isUntouched = (await before.read(file)) === (await after.read(file));
    if (was.get(id)?.text === now.get(id)?.text || isUntouched) continue;
    changed.push({ file, name, was: was.get(id)?.text });
  }
  return changed;
}

async function scriptsBehind(commands: string[], tree: Snapshot): Promise<Map<string, Script>> {
  const found = new Map<string, Script>();
  const calls = commands.flatMap((command) => callsIn(command, '.'));
  for (const call of calls) {
    for (const resolve of RESOLVERS) {
      for (const script of await resolve(call, tree)) {
        const id = `${script.file} ${script.name}`;
        if (found.has(id)) continue;
        found.set(id, script);
        calls.push(...callsIn(script.runs ?? '', script.folder));
      }
    }
  }
  return found;
}

/** A rough reading of shell text: enough to see which programs it names, and in which folder. */
function callsIn(shell: string, start: string): ScriptCall[] {
  let folder = start;
  return shell
    .replaceAll('\\\n', ' ')
    .replace(/^[ \t]*#.*/gm, '')
    .replace(/\$\(dirname [^)]{0,40}\)/g, '.')
    .split(/[\n;&|()`]/)
    .map((command) => {
      const words = command.replace(/["']/g, '').match(/[^\s=]+/g) ?? [];
      if (words[0] === 'cd' && words[1]) folder = posix.join(folder, words[1]);
      return { words, folder };
    });
}
