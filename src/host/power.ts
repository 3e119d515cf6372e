import { execa } from 'execa';
import { ok, warn, type DiagnosisOutcome } from '../schema/diagnosis.ts';
import { commandLine } from '../schema/shell.ts';
import type { Step } from './steps.ts';

/** On mains power only, so that a laptop still sleeps on its battery. */
export const STAY_ON: Step = {
  title: 'Keep this Mac awake on mains power, and restart it after a power cut',
  run: ['sudo', 'pmset', '-c', 'sleep', '0', 'autorestart', '1'],
};

export const checkPower = async () => judgePower((await execa('/usr/bin/pmset', ['-g'])).stdout);

/** Reads what `pmset -g` prints. A laptop has no `autorestart`. */
export function judgePower(settings: string): DiagnosisOutcome {
  const [, minutes, note = ''] = /^ *sleep\s+(\d+)(.*)/m.exec(settings) ?? [];
  const fix = `Keep it on mains power, and run \`${commandLine(STAY_ON.run)}\`.`;
  if (minutes === undefined) return warn('`pmset -g` does not say when this Mac sleeps.', fix);
  if (minutes !== '0' && !note.includes('caffeinate')) {
    return warn(`This Mac sleeps after ${minutes} min idle, which stops the App and any running order.`, fix);
  }
  if (/^ *autorestart\s+0/m.test(settings)) return warn('This Mac stays off after a power cut.', fix);
  return ok('This Mac does not sleep when idle.');
}
