import type { Commands } from '../../../schema/config.ts';
import { mayRewrite, neverEnds, publishes, rewrites, splitCommands } from '../../../toolchains/common/effects.ts';
import {
  commandsIn,
  expansionOf,
  leavesOf,
  type Expand,
  type Expansion,
} from '../../../toolchains/common/expansion.ts';
import { callsXcode } from '../../../toolchains/xcode.ts';

export interface Choice {
  kind: keyof Commands | 'check';
  name: string;
  run: string;
  source: string;
}

export interface LeftOut {
  run: string;
  source: string;
  why: string;
}

export const REPEATS = 'repeats what was chosen, perhaps with other options';

/** With more options, these run the same tests again, or some of them. `tsc` with more options checks other files. */
const TEST_RUNNER = /^(vitest|jest|mocha|ava|tap|node --test|bun test)\b/;
const MEASURES = /\b(bench(marks?)?|perf|fuzz|size)\b/;

/** The commands chosen so far. It takes nothing that they already run, and nothing unfit to be run on every sprint. */
export class Selection {
  readonly chosen: Choice[] = [];
  readonly #leftOut = new Map<string, LeftOut>();
  readonly #covered = new Set<string>();
  readonly #expand: Expand;

  constructor(expand: Expand) {
    this.#expand = expand;
  }

  get leftOut(): LeftOut[] {
    return [...this.#leftOut.values()].filter(({ run }) => !this.chosen.some((choice) => choice.run === run));
  }

  leaveOut(run: string, source: string, why: string): void {
    if (!this.#leftOut.has(run)) this.#leftOut.set(run, { run, source, why });
  }

  addCommand(kind: keyof Commands, run: string, source: string): void {
    const parts = splitCommands(run).map((part) => expansionOf(part, this.#expand));
    const why = kind === 'setup' ? undefined : faultOf(parts.flatMap(commandsIn), kind === 'lint' || kind === 'test');
    if (why) return this.leaveOut(run, source, why);
    this.chosen.push({ kind, name: kind, run, source });
    if (kind !== 'format') for (const part of parts) this.#cover(part);
  }

  addCheck(run: string, source: string): void {
    for (const command of splitCommands(run)) {
      const whole = expansionOf(command, this.#expand);
      const why = faultOf(commandsIn(whole), true) ?? (MEASURES.test(command) ? 'only measures' : undefined);
      const added = why ? [] : this.#uncovered(whole);
      if (!added.includes(whole)) this.leaveOut(command, source, why ?? REPEATS);
      for (const part of added) {
        this.chosen.push({ kind: 'check', name: this.#nameFor(part.run), run: part.run, source });
        this.#cover(part);
      }
    }
  }

  #cover(expansion: Expansion): void {
    for (const leaf of leavesOf(expansion)) this.#covered.add(leaf);
  }

  #isCovered = (leaf: string) =>
    this.#covered.has(leaf) ||
    (TEST_RUNNER.test(leaf) && [...this.#covered].some((other) => leaf.startsWith(`${other} -`)));

  /** A script that is partly covered gives way to the rest of its parts, if each is a script that can be called alone. */
  #uncovered(whole: Expansion): Expansion[] {
    const leaves = leavesOf(whole);
    if (leaves.every(this.#isCovered)) return [];
    if (!leaves.some(this.#isCovered)) return [whole];
    const rest = whole.parts.flatMap((part) => this.#uncovered(part));
    return rest.every(({ run, parts }) => parts.length > 0 && /^(npm|pnpm|yarn|bun) /.test(run)) ? rest : [whole];
  }

  /** The script's name, or the command without its options. */
  #nameFor(run: string): string {
    const words = run.split(/\s+/).filter((word) => /^[\w./][\w:./-]*$/.test(word) && word !== '.');
    const isScript = /^(npm|pnpm|yarn|bun|uv|\.venv\/bin\/python)$/.test(words[0] ?? '');
    const name = (isScript ? words.slice(-1) : words.slice(0, 2)).join(' ');
    return name && !this.chosen.some((choice) => choice.name === name) ? name : run;
  }
}

function faultOf(commands: string[], isCheck: boolean): string | undefined {
  if (commands.some(callsXcode)) return 'needs Xcode or the Simulator';
  if (commands.some(publishes)) return 'publishes';
  if (commands.some(neverEnds)) return 'never ends';
  if (!isCheck) return undefined;
  if (commands.some(rewrites)) return 'rewrites files';
  return mayRewrite(commands) ? 'may rewrite files' : undefined;
}
