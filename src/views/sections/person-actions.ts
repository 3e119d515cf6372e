import { passed, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { holdsFor, isInDoubt, liveWaits } from '../../pipeline/ledger/waits.ts';
import type { Wait } from '../../schema/wait.ts';
import { text } from '../text/escape.ts';
import { command, GATES, taskName } from '../text/names.ts';
import { holdCause, holdCommands, holdRemedy } from './holds.ts';

/** Something that only a person can do. */
export interface PersonAction {
  wait: Wait;
  /** Slipway's own words, so they are safe in any format. */
  title: string;
  /** Markdown. */
  action: string;
  commands: string[];
}

const URGENCY: Wait['kind'][] = ['pause', 'hold', 'decision', 'gate'];

export function personActions(ledger: Ledger): PersonAction[] {
  // Until a journal in doubt is accepted, every other command is refused.
  const waits = isInDoubt(ledger) ? holdsFor(ledger, 'journal') : liveWaits(ledger);
  return URGENCY.flatMap((kind) => waits.filter((wait) => wait.kind === kind)).flatMap(
    (wait) => personActionFor(ledger, wait) ?? [],
  );
}

export function personActionFor(ledger: Ledger, wait: Wait): PersonAction | undefined {
  const need = (title: string, action: string, commands: string[] = []) => ({ wait, title, action, commands });
  const where = wait.task ? ` (${taskName(wait.task)})` : '';
  switch (wait.kind) {
    case 'pause':
      return need('Paused', `${text(wait.by)} paused the job. Comment ${command('resume')} to carry on.`, ['resume']);
    case 'hold':
      return need(`Held${where}: ${holdCause(wait)}`, holdRemedy(ledger, wait), holdCommands(ledger, wait));
    case 'decision':
      return need(
        `Decision needed${where}`,
        `${text(wait.question.text)} Comment ${command(`answer ${wait.id} <your answer>`)}.`,
      );
    case 'gate':
      return passed(ledger, wait.key)
        ? need(
            'Sign-off needed',
            `Those named approve this pull request, or an approver comments ${command('signoff <login>')}.`,
          )
        : need(
            `Review needed at the ${GATES[wait.gate].name}`,
            `${GATES[wait.gate].question} Approve this pull request, or request changes.`,
          );
    case 'provider':
    case 'backoff':
      return undefined;
  }
}
