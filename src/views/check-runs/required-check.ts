import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import { isInDoubt } from '../../pipeline/ledger/waits.ts';
import { currentGate } from '../../pipeline/steps/gates.ts';
import type { CheckRun } from '../../schema/check-run.ts';
import type { FactOf } from '../../schema/fact.ts';
import { REQUIRED_CHECK as name } from '../../schema/names.ts';
import type { ViewContext } from '../context.ts';
import { personActions } from '../sections/person-actions.ts';
import { resumeInstructions } from '../sections/resume-instructions.ts';
import { pullUrl, room } from '../text/links.ts';
import { strong, within } from '../text/markdown.ts';
import { buttonsFor } from './buttons.ts';

type Showing = Omit<CheckRun, 'name'>;

const APPROVED: Showing = {
  conclusion: 'success',
  title: 'Passed pre-ship and approved',
  summary: 'This commit passed every machine check and verdict, and was approved at the ship gate.',
};

const WORKING: Showing = {
  title: 'Agents are at work',
  summary: "Nothing is needed from you. The pull request's description shows the progress.",
};

const endings = (ledger: Ledger): Record<FactOf<'ended'>['how'], Showing> => ({
  shipped: APPROVED,
  cancelled: {
    conclusion: 'cancelled',
    title: 'Cancelled',
    summary: `The job was cancelled. ${resumeInstructions(ledger).action}`,
    buttons: buttonsFor(resumeInstructions(ledger).commands),
  },
  'merged-without-passing': {
    conclusion: 'failure',
    title: 'Merged without passing',
    summary: 'This was merged without having passed every check and the ship gate. No release was made.',
  },
  evaluated: { conclusion: 'cancelled', title: 'Evaluation only', summary: 'This job judged code and built nothing.' },
});

/** The check to require on the default branch. */
export const requiredCheck = (context: ViewContext): CheckRun => ({
  name,
  detailsUrl: pullUrl(context),
  ...showing(context),
});

function showing(context: ViewContext): Showing {
  const { ledger, progress } = context;
  // A forged journal can claim anything, even that the job has shipped.
  const isTrusted = !isInDoubt(ledger);
  if (ledger.end && isTrusted) return endings(ledger)[ledger.end.how];
  if (progress.approved) return APPROVED;

  // A gate asks for a person only once an approval would count.
  const needs = personActions(ledger).filter(({ wait }) => wait.kind !== 'gate' || currentGate(ledger));
  const [first] = needs;
  if (!first) return WORKING;
  return {
    conclusion: 'action_required',
    title: needs.length > 1 ? `${first.title} (and ${needs.length - 1} more)` : first.title,
    summary: within(
      room(context, 30_000),
      needs.map(({ title, action }) => `${strong(title)}\n\n${action}`),
    ),
    buttons: buttonsFor([...needs.flatMap(({ commands }) => commands), ...(isTrusted ? ['cancel'] : [])]),
  };
}

export const foreignCheck = (): CheckRun => ({
  name,
  conclusion: 'success',
  title: 'not a Slipway job',
  summary:
    'Slipway did not open this pull request and has not judged it. This check passes so that it can be required.',
});

const QUEUED = {
  approved: {
    ...APPROVED,
    summary: 'The head that was queued passed every machine check and verdict, and was approved at the ship gate.',
  },
  unapproved: {
    conclusion: 'failure',
    title: 'Not approved',
    summary: "This is a Slipway job's work, and the job is not approved at the head that was queued.",
  },
  waiting: {
    title: 'Waiting for a job ahead in the queue',
    summary: 'This commit also holds a Slipway job that is not known to be approved.',
  },
} satisfies Record<string, Showing>;

/** The required check on a commit of the merge queue that holds a job's work. */
export const queuedCheck = (state: keyof typeof QUEUED): CheckRun => ({ name, ...QUEUED[state] });
