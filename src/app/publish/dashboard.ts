import { isOpen, passed, pullOf, waitsOf } from '../../pipeline/ledger/ledger.ts';
import { isInDoubt } from '../../pipeline/ledger/waits.ts';
import { shipApproval } from '../../pipeline/tasks/ship.ts';
import type { CheckRun } from '../../schema/check-run.ts';
import { keyOf } from '../../schema/hash.ts';
import { requiredCheck } from '../../views/check-runs/required-check.ts';
import type { ViewContext } from '../../views/context.ts';
import { pullDrawing } from '../../views/pull/description.ts';
import { redraw, type Drawing, type PullText } from '../../views/pull/redraw.ts';
import type { RepoContext } from '../context.ts';
import { externalIdOf, requiredCheckOn } from '../observe/integrity.ts';
import { withWorkingButtons } from './buttons.ts';

/** What the pull request and its required check should show. */
export interface DashboardState {
  seq: number;
  head: string;
  check: CheckRun;
  pull?: { number: number; nodeId: string; drawing: Drawing; key: string; draft: boolean | undefined };
}

export function dashboardStateOf(context: ViewContext, branch: string | undefined): DashboardState | undefined {
  const { ledger, progress } = context;
  const isDoubted = isInDoubt(ledger);
  const head = isDoubted ? branch : ledger.head.pushed ? ledger.head.commit : undefined;
  if (!head) return undefined;

  const check = { ...requiredCheck(context), externalId: externalIdOf(ledger.issue, ledger.seq) };
  const state = { seq: ledger.seq, head, check };
  const { id: number, nodeId } = pullOf(ledger) ?? {};
  if (!number || !nodeId || isDoubted) return state;

  const isReady =
    progress.done.has('ship') ||
    isOnlyBeingChecked(context) ||
    waitsOf(ledger, 'gate').some(({ gate }) => gate === 'ship');
  // GitHub merges no draft, which keeps skip markers off the default branch.
  const isDraft = !isReady || ledger.isMarked;
  const drawing = pullDrawing(context);
  const pull = { number, nodeId, drawing, key: keyOf(drawing), draft: ledger.end ? undefined : isDraft };
  return { ...state, pull };
}

/** It is approved, and all that is left is checks, or a merge of the default branch that no agent has to mend. */
const isOnlyBeingChecked = (context: ViewContext) =>
  passed(context.ledger, shipApproval(context).key) &&
  context.progress.tasks.every(
    ({ id, seed, delivers }) => delivers === 'verdict' || seed || context.progress.done.has(id),
  ) &&
  ![...context.ledger.findings.values()].some(isOpen);

const lookOf = ({ conclusion, title, summary }: Pick<CheckRun, 'title' | 'summary'> & { conclusion?: string }) =>
  keyOf(conclusion, title, summary);

/** Sends a state where it differs from what GitHub shows. What it remembers of that is only a cache. */
export class Dashboard {
  #check?: { head: string; id: number; look: string; isComplete: boolean };
  /** The pull request's text as last seen, and the drawing that it is known to hold. */
  #text?: { seen: string; holds?: string };
  #draft?: boolean;
  /** Whether the last check sent was a success. */
  isGreen = false;

  saw(pull: PullText): void {
    if (this.#text?.seen !== textOf(pull)) this.#text = { seen: textOf(pull) };
  }

  shows({ head, check, pull }: DashboardState): boolean {
    const showsCheck = this.#check?.head === head && this.#check.look === lookOf(check);
    return showsCheck && (!pull || (this.#text?.holds === pull.key && (pull.draft ?? this.#draft) === this.#draft));
  }

  /** The check goes first: it is what lets a merge through. */
  async draw(repo: RepoContext, { head, check, pull }: DashboardState): Promise<void> {
    await this.#drawCheck(repo, head, withWorkingButtons(repo.settings, check));
    if (pull) await this.drawPull(repo, pull);
  }

  async drawPull({ client }: RepoContext, pull: NonNullable<DashboardState['pull']>): Promise<void> {
    if (this.#text?.holds !== pull.key || this.#draft === undefined) {
      // GitHub has no conditional write, so people's edits are read at the last moment.
      const shown = await client.pull(pull.number);
      this.saw(shown);
      this.#draft = shown.draft;
      const wanted = redraw(shown, pull.drawing);
      const title = wanted.title === shown.title ? undefined : wanted.title;
      if (textOf(wanted) !== textOf(shown)) await client.updatePull(pull.number, { title, body: wanted.body });
      this.#text = { seen: textOf(wanted), holds: pull.key };
    }
    if (pull.draft === undefined || pull.draft === this.#draft) return;
    this.#draft = undefined;
    await client.setDraft(pull.nodeId, pull.draft);
    this.#draft = pull.draft;
  }

  async #drawCheck(repo: RepoContext, head: string, check: CheckRun): Promise<void> {
    const look = lookOf(check);
    let shown = this.#check;
    if (!shown) {
      const found = await requiredCheckOn(repo, head);
      const isLonger = Number(found?.externalId?.split('/')[1]) > Number(check.externalId?.split('/')[1]);
      shown = found && {
        head,
        id: found.id,
        look: isLonger ? '' : lookOf(found),
        isComplete: found.status === 'completed',
      };
    }
    if (shown?.head !== head || shown.look !== look) {
      // Forgotten first: if the write fails, what GitHub shows is unknown.
      this.#check = undefined;
      const open = shown?.head === head && !shown.isComplete ? shown.id : undefined;
      const { id } = await (open ? repo.client.updateCheck(open, check) : repo.client.createCheck(head, check));
      shown = { head, id, look, isComplete: check.conclusion !== undefined };
    }
    this.#check = shown;
    this.isGreen = check.conclusion === 'success';
  }
}

const textOf = ({ title, body }: PullText) => keyOf(title, body.replaceAll('\r\n', '\n').trim());
