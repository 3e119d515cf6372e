import { withoutVariables } from '../../../toolchains/common/effects.ts';
import type { Detection } from '../../../toolchains/toolchain.ts';
import { fromToolchains } from '../../../toolchains/toolchains.ts';
import type { Worktree } from '../worktree.ts';
import { readCi, type CiCommand } from './ci-steps.ts';
import { REPEATS, Selection, type Choice, type LeftOut } from './selection.ts';

export interface Detected {
  chosen: Choice[];
  leftOut: LeftOut[];
  network: string[];
  advice: string[];
}

const DETECTORS = fromToolchains(({ detect }) => detect);
const KINDS = ['setup', 'build', 'format', 'lint', 'test'] as const;
/** The repository's own programs, which need no toolchain. */
const OWN = /^(make|(ba)?sh [\w./-]+|\.?[\w-]*\/[\w./-]+)(\s|$)/;
const INSTALLS = /[\s/](install|bootstrap|setup)(\.\w+)?(\s|$)/;

/** The project's commands and checks, from the files in its root and from what its CI runs. */
export function detect(tree: Worktree): Detected {
  const ci = readCi(tree);
  const runnable = ci.commands.filter(({ obstacle }) => !obstacle).map(({ run }) => run);
  const toolchains = DETECTORS.flatMap((detector) => detector(tree, runnable) ?? []);
  const selection = new Selection((run) => toolchains.map(({ expand }) => expand?.(run)).find(Boolean));

  for (const { commands, source } of toolchains) {
    for (const kind of KINDS) if (commands[kind]) selection.addCommand(kind, commands[kind], source);
  }
  for (const command of ci.commands) takeFromCi(command, toolchains, selection);
  for (const { checks = [], source } of toolchains) for (const run of checks) selection.addCheck(run, source);

  // With several toolchains, each command runs them all.
  const commands = KINDS.flatMap((kind) => {
    const all = selection.chosen.filter((choice) => choice.kind === kind);
    const [runs, sources] = [all.map(({ run }) => run), all.map(({ source }) => source)];
    return all.length > 0 ? [{ kind, name: kind, run: runs.join(' && '), source: sources.join(', ') }] : [];
  });
  return {
    chosen: [...commands, ...selection.chosen.filter(({ kind }) => kind === 'check')],
    leftOut: selection.leftOut,
    network: [...new Set(toolchains.flatMap(({ network }) => network ?? []))],
    advice: [
      ...ci.problems.map((problem) => `${problem} Nothing was taken from that workflow.`),
      ...new Set(toolchains.flatMap(({ advice }) => advice ?? [])),
    ],
  };
}

function takeFromCi({ run, source, obstacle }: CiCommand, toolchains: Detection[], selection: Selection): void {
  const program = withoutVariables(run);
  const matches = (pattern: RegExp | undefined) => pattern?.test(program);
  if (obstacle) return selection.leaveOut(run, source, obstacle);
  if (toolchains.some(({ replaces }) => matches(replaces))) return selection.leaveOut(run, source, REPEATS);
  if (matches(INSTALLS)) return selection.leaveOut(run, source, 'installs something, which is for `setup` to do');
  if (!matches(OWN) && !toolchains.some(({ provides }) => matches(provides))) {
    return selection.leaveOut(run, source, 'is not known to work after `setup`');
  }

  // A Makefile's target is the project's usual command, or another name for it.
  const kind = (['build', 'lint', 'test'] as const).find((each) => program === `make ${each}`);
  if (kind && !selection.chosen.some((choice) => choice.kind === kind)) selection.addCommand(kind, run, source);
  else if (kind && kind !== 'lint') selection.leaveOut(run, source, REPEATS);
  else selection.addCheck(run, source);
}
