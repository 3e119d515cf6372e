import type { Button } from '../../schema/check-run.ts';
import { capital } from '../text/names.ts';

const MOST = 3;

const DESCRIPTIONS: Record<string, string> = {
  retry: 'Lift the hold, with fresh attempts',
  replan: 'Plan again, keeping what has landed',
  resume: 'Carry on with the job',
  cancel: 'Stop the job and its running orders',
};

/** A button's identifier is the text of the command that it stands for. */
export const buttonsFor = (commands: string[]): Button[] =>
  [...new Set(commands)]
    .slice(0, MOST)
    .map((identifier) => ({
      identifier,
      label: capital(identifier.replace(' ', ' sprint ')).slice(0, 20),
      description: DESCRIPTIONS[identifier.replace(/ .*/, '')] ?? '',
    }));
