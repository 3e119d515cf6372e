import { rm } from 'node:fs/promises';

import { coveredBy } from '../../guards/paths.ts';
import type { Order } from '../../schema/order.ts';
import { isExplainedBy, rewritesBetween, rewrittenAgain } from '../checks/rewrites.ts';
import type { UntouchedBase } from '../checks/untouched-base.ts';
import type { OrderContext } from '../execution.ts';
import { foldersOf } from '../workspace/clutter.ts';
import { onDisk, readable, toListing } from '../workspace/listing.ts';
import type { Checkout } from '../workspace/order-dirs.ts';
import {
  differences,
  limitFiles,
  surveyAll,
  type Difference,
  type Expectations,
  type Survey,
} from '../workspace/survey.ts';
import { log } from './log.ts';

const DELETED = '000000';

interface Step {
  kind: string;
  run: string;
}

/** An agent's changes, and the workspace as it left it. */
export interface Left {
  changes: Difference[];
  survey: Survey;
}

/** Formats an agent's work and regenerates what follows from it, so that what is committed is what the checks test. */
export class Finishing {
  readonly #order: Order;
  readonly #context: OrderContext;
  readonly #checkout: Checkout;
  readonly #expected: Expectations;
  readonly #own: Set<string>;
  readonly #left: Left;
  /** The workspace after the last command that could be trusted. */
  #survey: Survey;

  constructor(order: Order, context: OrderContext, checkout: Checkout, expected: Expectations, left: Left) {
    this.#order = order;
    this.#context = context;
    this.#checkout = checkout;
    this.#expected = expected;
    this.#own = new Set(left.changes.map(({ path }) => path));
    this.#left = left;
    this.#survey = left.survey;
  }

  /** The changes to commit, and the files among them that only commands wrote. Whatever fails, the agent's own are there. */
  async run(base: UntouchedBase | undefined): Promise<{ changes: Difference[]; regenerated: string[] }> {
    const { formatter, untouched } = this.#order;
    const commands = (kind: string) => untouched?.checks.filter((check) => check.kind === kind) ?? [];
    const format = formatter && this.#own.size > 0 ? [{ kind: 'format', run: formatter }] : [];
    const steps = [...commands('setup'), ...format, ...commands('build'), ...commands('lint')];
    const { workspace } = this.#checkout;
    let { changes } = this.#left;
    try {
      if (steps.length === 0) return { changes, regenerated: [] };
      // The checks will start from the work alone, without what commands wrote before the agent.
      const undoing = await differences(workspace, this.#survey.tree, workspace.tree);
      await this.#restore(undoing.filter(({ path }) => !this.#own.has(path)));
      for (const step of steps) await this.#apply(step);
      const all = await differences(workspace, workspace.tree, this.#survey.tree);
      // A new file stays work even if a command has since had it ignored.
      const added = changes.filter(({ path }) => this.#left.survey.untracked.has(path));
      const latest = new Map([...added, ...all].map((each) => [each.path, each]));
      changes = [...latest.values()].filter(({ path }) => this.#own.has(path));
      if (!base) return { changes, regenerated: [] };

      const regenerated = await this.#regenerated(all, base);
      limitFiles(changes.length + regenerated.length);
      const noise = await this.#noiseAmongOwn(base, () => this.#runAll(steps.filter((step) => !format.includes(step))));
      return {
        changes: [...changes.filter(({ path }) => !noise.includes(path)), ...regenerated],
        regenerated: regenerated.map(({ path }) => readable(path)),
      };
    } catch (error) {
      log(`The work is collected without what the commands regenerate: ${String(error)}`);
      return { changes, regenerated: [] };
    }
  }

  /** Runs a command, and undoes whatever of its writing is not wanted. */
  async #apply(step: Step) {
    const { kind: name } = step;
    const isFormatter = name === 'format';
    const { workspace } = this.#checkout;
    const { code, stopped, output } = await this.#launch(step);
    const hasPassed = code === 0 && !stopped;
    const shown = await this.#context.artifact.addEvidence(`finishing-${name}.log`, output);
    log(`finishing ${name}: ${hasPassed ? 'passed' : `failed, so what it wrote is undone\n${shown.slice(-2000)}`}`);

    const earlier = this.#survey.tree;
    this.#survey = await surveyAll(workspace, this.#expected, this.#survey);
    const written = await differences(workspace, this.#survey.tree, earlier);
    if (written.length === 0) return;
    const standing = new Map(
      (await differences(workspace, workspace.tree, this.#survey.tree)).map((each) => [each.path, each]),
    );
    const isWanted = ({ path }: Difference) => {
      if (!this.#own.has(path)) return !isFormatter;
      // A formatter may find that an edit was only layout. Any other command that takes one back, such as `git clean`, would lose work.
      const now = standing.get(path);
      return isFormatter
        ? now?.mode !== DELETED && (now !== undefined || !this.#left.survey.untracked.has(path))
        : now !== undefined;
    };
    await this.#restore(written.filter((each) => !hasPassed || !isWanted(each)));
  }

  /** Files that the commands wrote because of the job's work: tracked ones, and new ones among those. */
  async #regenerated(all: Difference[], base: UntouchedBase) {
    const { workspace } = this.#checkout;
    const written = all.filter(({ path }) => !this.#own.has(path));
    const isNew = ({ path }: Difference) => this.#survey.untracked.has(path);
    const tracked = await workspace.trackedFiles();
    const folders = new Set(tracked.flatMap(foldersOf));
    /** The nearest folder below the root that holds tracked files. */
    const homeOf = (path: string) => foldersOf(path).findLast((folder) => folders.has(folder));
    const candidates = written.filter((each) => !isNew(each) || homeOf(each.path));
    if (candidates.length === 0) return [];

    const changedEarlier = await base.changedFiles();
    const onBase = await base.rewrites();
    const rewrites = await rewritesBetween(workspace, workspace.tree, this.#survey.tree);
    const noise = new Set(rewrites.filter((each) => isExplainedBy(onBase, each)).map(({ path }) => path));
    // Where the commands leave files that nobody commits, one more is no different.
    const isTracked = new Set(tracked);
    const littered = new Set(onBase.filter(({ path }) => !isTracked.has(path)).map(({ path }) => homeOf(path)));
    return candidates.filter((each) =>
      isNew(each) ? !littered.has(homeOf(each.path)) : changedEarlier.has(each.path) || !noise.has(each.path),
    );
  }

  /** Files that the agent changed only by running the commands, which rewrite them on the base too. */
  async #noiseAmongOwn(base: UntouchedBase, runAgain: () => Promise<void>) {
    const { workspace } = this.#checkout;
    const onBase = base.knownRewrites ?? [];
    if (!onBase.some(({ path }) => this.#own.has(path))) return [];

    const { findings = [] } = this.#order.agent ?? {};
    const asked = findings.flatMap(({ file = '', title, detail }) => [file, title, detail]);
    const isDelivered = coveredBy(this.#expected.deliverables);
    const changedEarlier = await base.changedFiles();
    const suspects = (await rewritesBetween(workspace, workspace.tree, this.#survey.tree))
      .filter((each) => this.#own.has(each.path) && !changedEarlier.has(each.path) && isExplainedBy(onBase, each))
      .filter(({ path }) => !isDelivered(readable(path)) && !asked.some((text) => text.includes(readable(path))));
    // An edit by hand can be as small, so it takes the very same content, or a file that comes out differently every time.
    const same = suspects.filter(({ path, id }) => onBase.some((each) => each.path === path && each.id === id));
    const always = same.length < suspects.length ? await rewrittenAgain(workspace, runAgain) : [];
    return suspects.filter((each) => same.includes(each) || isExplainedBy(always, each)).map(({ path }) => path);
  }

  /** Puts these files back to the given content. */
  async #restore(files: Difference[]) {
    if (files.length === 0) return;
    const { workspace } = this.#checkout;
    const index = await workspace.copyIndex();
    await workspace.git(['read-tree', this.#survey.tree], { index });
    await workspace.stage(index, files);
    const present = files.filter(({ mode }) => mode !== DELETED).map(({ path }) => path);
    for (const { path } of files.filter(({ mode }) => mode === DELETED))
      await rm(onDisk(workspace, path), { force: true });
    await workspace.git(['checkout-index', '--force', '-z', '--stdin'], { index, input: toListing(present) });
    this.#survey = await surveyAll(workspace, this.#expected, this.#survey);
  }

  async #runAll(steps: Step[]) {
    for (const step of steps) await this.#launch(step);
  }

  #launch(step: Step) {
    const { deadline } = this.#context;
    deadline.enforce();
    const { services } = this.#checkout;
    services.resume();
    return services.run(step, deadline.forCommand()).finally(() => services.pause());
  }
}
