import { rm } from 'node:fs/promises';
import { coveredBy } from '../../guards/paths.ts';
import { isExplainedBy, rewritesBetween, rewrittenAgain } from '../checks/rewrites.ts';
import type { UntouchedBase } from '../checks/untouched-base.ts';
import type { CheckoutContext } from '../execution.ts';
import type { Step } from '../services/services.ts';
import type { AgentChanges } from '../workspace/changes.ts';
import { foldersOf } from '../workspace/clutter.ts';
import { decoded, onDisk, toListing } from '../workspace/listing.ts';
import { differences, limitFiles, surveyAll, type Difference, type Expectations } from '../workspace/survey.ts';
import { log } from './log.ts';

const DELETED = '000000';

/**
 * Formats an agent's work and regenerates what follows from it, so that what is committed is what the checks test.
 * Gives the changes to commit, and the files among them that only commands wrote. Whatever fails, the agent's own are there.
 */
export async function finishWork(
  context: CheckoutContext,
  byAgent: AgentChanges,
  expected: Expectations,
  base: UntouchedBase | undefined,
) {
  const { order, workspace, services, artifact, deadline } = context;
  const own = new Set(byAgent.changes.map(({ path }) => path));
  /** The workspace after the last command that could be trusted. */
  let survey = byAgent.survey;

  const { formatter, untouched } = order;
  const commands = (kind: string) => untouched?.checks.filter((check) => check.kind === kind) ?? [];
  const format: Step[] = formatter && own.size > 0 ? [{ kind: 'format', run: formatter }] : [];
  const steps = [...commands('setup'), ...format, ...commands('build'), ...commands('lint')];
  let { changes } = byAgent;
  if (steps.length === 0) return { changes, regenerated: [] };
  try {
    // The checks will start from the work alone, without what commands wrote before the agent.
    const undoing = await differences(workspace, survey.tree, workspace.tree);
    await restore(undoing.filter(({ path }) => !own.has(path)));
    for (const step of steps) await apply(step);
    const all = await differences(workspace, workspace.tree, survey.tree);
    // A new file stays work even if a command has since had it ignored.
    const added = changes.filter(({ path }) => byAgent.survey.untracked.has(path));
    const latest = new Map([...added, ...all].map((each) => [each.path, each]));
    changes = [...latest.values()].filter(({ path }) => own.has(path));
    if (!base) return { changes, regenerated: [] };

    const regenerated = await regeneratedAmong(all, base);
    limitFiles(changes.length + regenerated.length);
    const noise = await noiseAmongOwn(base);
    return {
      changes: [...changes.filter(({ path }) => !noise.includes(path)), ...regenerated],
      regenerated: regenerated.map(({ path }) => decoded(path)),
    };
  } catch (error) {
    log(`The work is collected without what the commands regenerate: ${String(error)}`);
    return { changes, regenerated: [] };
  }

  /** Runs a command, and undoes whatever of its writing is not wanted. */
  async function apply(step: Step) {
    const isFormatter = step.kind === 'format';
    const { code, stopped, output } = await launch(step);
    const hasPassed = code === 0 && !stopped;
    const shown = await artifact.addEvidence(`finishing-${step.kind}.log`, output);
    const status = hasPassed ? 'passed' : `failed, so what it wrote is undone\n${shown.slice(-2000)}`;
    log(`finishing ${step.kind}: ${status}`);

    const earlier = survey.tree;
    survey = await surveyAll(workspace, expected, survey);
    const written = await differences(workspace, survey.tree, earlier);
    if (written.length === 0) return;
    const current = new Map(
      (await differences(workspace, workspace.tree, survey.tree)).map((each) => [each.path, each]),
    );
    const isWanted = ({ path }: Difference) => {
      if (!own.has(path)) return !isFormatter;
      // A formatter may find that an edit was only layout. Any other command that takes one back, such as `git clean`, would lose work.
      const now = current.get(path);
      return isFormatter
        ? now?.mode !== DELETED && (now !== undefined || !byAgent.survey.untracked.has(path))
        : now !== undefined;
    };
    await restore(written.filter((each) => !hasPassed || !isWanted(each)));
  }

  /** Files that the commands wrote because of the job's work: tracked ones, and new ones among those. */
  async function regeneratedAmong(all: Difference[], base: UntouchedBase) {
    const written = all.filter(({ path }) => !own.has(path));
    const isNew = ({ path }: Difference) => survey.untracked.has(path);
    const tracked = await workspace.trackedFiles();
    const folders = new Set(tracked.flatMap(foldersOf));
    /** The nearest folder below the root that holds tracked files. */
    const homeOf = (path: string) => foldersOf(path).findLast((folder) => folders.has(folder));
    const candidates = written.filter((each) => !isNew(each) || homeOf(each.path));
    if (candidates.length === 0) return [];

    const changedEarlier = await base.changedFiles();
    const onBase = await base.rewrites();
    const rewrites = await rewritesBetween(workspace, workspace.tree, survey.tree);
    const noise = new Set(rewrites.filter((each) => isExplainedBy(onBase, each)).map(({ path }) => path));
    // Where the commands leave files that nobody commits, one more is no different.
    const isTracked = new Set(tracked);
    const hasUntracked = new Set(onBase.filter(({ path }) => !isTracked.has(path)).map(({ path }) => homeOf(path)));
    return candidates.filter((each) =>
      isNew(each) ? !hasUntracked.has(homeOf(each.path)) : changedEarlier.has(each.path) || !noise.has(each.path),
    );
  }

  /** Files that the agent changed only by running the commands, which rewrite them on the base too. */
  async function noiseAmongOwn(base: UntouchedBase) {
    const onBase = base.knownRewrites ?? [];
    if (!onBase.some(({ path }) => own.has(path))) return [];

    const { findings = [] } = order.agent ?? {};
    const asked = findings.flatMap(({ file = '', title, detail }) => [file, title, detail]);
    const isDelivered = coveredBy(expected.deliverables);
    const changedEarlier = await base.changedFiles();
    const suspects = (await rewritesBetween(workspace, workspace.tree, survey.tree))
      .filter((each) => own.has(each.path) && !changedEarlier.has(each.path) && isExplainedBy(onBase, each))
      .filter(({ path }) => !isDelivered(decoded(path)) && !asked.some((text) => text.includes(decoded(path))));
    // An edit by hand can be as small, so it takes the very same content, or a file that comes out differently every time.
    const same = suspects.filter(({ path, id }) => onBase.some((each) => each.path === path && each.id === id));
    const runAgain = async () => {
      for (const step of steps) if (!format.includes(step)) await launch(step);
    };
    const always = same.length < suspects.length ? await rewrittenAgain(workspace, runAgain) : [];
    return suspects.filter((each) => same.includes(each) || isExplainedBy(always, each)).map(({ path }) => path);
  }

  /** Puts these files back to the given content. */
  async function restore(files: Difference[]) {
    if (files.length === 0) return;
    const index = await workspace.copyIndex();
    await workspace.git(['read-tree', survey.tree], { index });
    await workspace.stage(index, files);
    const present = files.filter(({ mode }) => mode !== DELETED).map(({ path }) => path);
    for (const { path } of files.filter(({ mode }) => mode === DELETED))
      await rm(onDisk(workspace, path), { force: true });
    await workspace.git(['checkout-index', '--force', '-z', '--stdin'], { index, input: toListing(present) });
    survey = await surveyAll(workspace, expected, survey);
  }

  function launch(step: Step) {
    deadline.enforce();
    services.resume();
    return services.run(step, deadline.forCommand()).finally(() => services.pause());
  }
}
