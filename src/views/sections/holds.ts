import { historyOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { canReplan } from '../../pipeline/people/commands.ts';
import { isGreen } from '../../schema/result.ts';
import { sprintOf } from '../../schema/task.ts';
import type { HoldRule, WaitOf } from '../../schema/wait.ts';
import { command } from '../text/names.ts';
import { stillOpen } from './findings.ts';
import { pushRemedy } from './push-remedy.ts';

type Hold = WaitOf<'hold'>;

interface Wording {
  cause: string;
  /** What a person does next. `retry` is that command, aimed at the held sprint. */
  next: (retry: string, canReplan: boolean, detail: string) => string;
  /** The commands that can lift it with one press. */
  buttons: ('retry' | 'replan')[];
}

const stuck = (cause: string): Wording => ({
  cause,
  next: (retry, canReplan) =>
    `Comment ${command(retry)} for fresh attempts, with any guidance after it${canReplan ? `, or ${command('replan')} to change the plan` : ''}.`,
  buttons: ['retry', 'replan'],
});

const after = (cause: string, step: string): Wording => ({
  cause,
  next: (retry) => `${step}, then comment ${command(retry)}.`,
  buttons: ['retry'],
});

const unaided = (cause: string, step: string): Wording => ({
  cause,
  next: () => `${step}. The hold then lifts itself.`,
  buttons: [],
});

const HOLDS: Record<HoldRule, Wording> = {
  attempts: stuck('Every attempt is used'),
  'same-finding': stuck('The same finding survived two fixes'),
  identical: stuck('The new attempt is identical to an earlier one'),
  'red-twice': stuck('Machine checks were red twice in a row'),
  rounds: stuck('Three rounds of fixes did not clear the findings'),
  failed: stuck('The verdict is FAIL'),
  malformed: after('The agent gave an unusable answer twice in a row', "Check the role's prompt and engine"),
  allowance: after('The judge used up its allowance twice', 'Raise `roles.<role>.allowance` in `.github/slipway.yml`'),
  lost: after('Three runs in a row were lost', `Check the runner with ${command('doctor')}`),
  timeout: after(
    'The run went silent or timed out twice',
    'Find what hangs in its log, or raise `roles.<role>.timeout`',
  ),
  'usage-limit': after(
    "The model's usage limit or outage has not lifted after many waits",
    'Check the account at the provider',
  ),
  revisions: after(
    'Changes were requested five times at this gate',
    'Consider editing the files on the branch yourself',
  ),
  clock: {
    cause: 'The job reached its limit of running time',
    next: (retry) => `Comment ${command(retry)} to restart the clock.`,
    buttons: ['retry'],
  },
  alarm: {
    cause: 'Spend reached the alarm',
    next: (retry) =>
      `Comment ${command(retry)} to go on up to the stop, or ${command('budget <dollars>')} to move both.`,
    buttons: ['retry'],
  },
  stop: {
    cause: 'Spend reached the stop',
    next: () => `An approver can comment ${command('budget <dollars>')} to set a higher one.`,
    buttons: [],
  },
  credential: after(
    'The model credential is missing or was rejected',
    "Put a valid one in the repository's Actions secrets",
  ),
  refused: after('The model provider refused the request', 'Put right what it names above'),
  unequipped: after('The runner lacks something that this order needs', `Equip it (${command('doctor')} checks it)`),
  environment: after(
    'The environment is broken, and no agent can mend it',
    'Put right what is named above (settings are in `.github/slipway.yml` on the default branch)',
  ),
  workflow: after("GitHub would not run Slipway's workflow", 'Put right what is named above'),
  'stuck-run': after(
    'GitHub never finished a run',
    'Check githubstatus.com, and restart the runner if it is still busy',
  ),
  'artifact-quota': after(
    "The account's artifact storage is full, so the result is waiting on the runner",
    'Delete artifacts in any of its repositories or raise its budget, allow 6 to 12 hours for GitHub to count again',
  ),
  config: unaided('The configuration is invalid', 'Correct it on the default branch'),
  records: unaided('An edited PRD or contract is invalid', "Correct it on this pull request's branch"),
  'push-refused': {
    cause: "GitHub refused Slipway's push",
    next: (retry, _, detail) =>
      `${pushRemedy(detail)}, then comment ${command(retry)}. Finished work is kept, and is not paid for again. To stop the job instead, comment ${command('cancel')}.`,
    buttons: ['retry'],
  },
  rewritten: after('The branch was force-pushed or deleted', 'Check that the branch holds what you want'),
  ci: {
    cause: "The repository's own CI needs a person",
    next: (retry) =>
      `Re-run or repair it, then comment ${command(retry)}. If a check is not about this code, an approver can comment ${command('waive <check>')}.`,
    buttons: ['retry'],
  },
  journal: {
    cause: 'The journal was altered or rewound, or its key has changed',
    next: () =>
      `An admin who trusts \`refs/slipway/journal\` as it stands can comment ${command('retry')} to accept it.`,
    buttons: ['retry'],
  },
  fault: after('Slipway itself hit an error', "Read the App's log"),
};

const retryOf = ({ task }: Hold) => (sprintOf(task) === undefined ? 'retry' : `retry ${sprintOf(task)}`);

export const holdCause = ({ rule }: Hold) => HOLDS[rule].cause;

export const holdRemedy = (ledger: Ledger, hold: Hold) =>
  HOLDS[hold.rule].next(retryOf(hold), canReplan(ledger), hold.detail ?? '');

/** The commands behind a hold that fail on the base too, and that no other task has repaired since. */
export function failingWithoutChange(ledger: Ledger, { task }: Hold): string[] {
  const open = stillOpen(ledger, task);
  const passedElsewhere = historyOf(ledger, 'checks')
    .flatMap((each) => (each.task === task ? [] : each.checks))
    .filter(isGreen);
  return (ledger.survey?.checks ?? [])
    .filter((check) => !isGreen(check) && check.status !== 'not-run')
    .filter(({ name, run }) => open.some(({ title }) => title === `${name} fails: ${run}`))
    .map(({ run }) => run)
    .filter((run) => !passedElsewhere.some((check) => check.run === run));
}

export const holdCommands = (ledger: Ledger, hold: Hold) =>
  HOLDS[hold.rule].buttons.flatMap((name) => (name === 'retry' ? retryOf(hold) : canReplan(ledger) ? name : []));
