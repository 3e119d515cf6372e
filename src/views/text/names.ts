import type { Stage } from '../../pipeline/output/status.ts';
import type { Verdict } from '../../schema/answers.ts';
import type { Gate } from '../../schema/role.ts';

const TASKS: Record<string, string> = {
  prd: 'PRD',
  'review:1': 'review',
  suite: 'full suite',
  ship: 'pre-ship',
  'merge-check': 'merge with the default branch',
};

export const taskName = (task: string) => TASKS[task] ?? task.replace(':', ' ');

/** A role, or a proof such as `reviewer:security`. */
export const actorName = (actor: string) =>
  actor
    .replace(/^reviewer:(.+)/, '$1 reviewer')
    .replace('-', ' ')
    .replace(/^(prd|ui|ux)\b/, (initials) => initials.toUpperCase());

export const LINE: Stage[] = ['prd', 'plan', 'build', 'review', 'fix', 'sync', 'docs', 'ship'];

export const STAGE_NAMES: Record<Stage, string> = {
  prd: 'PRD',
  plan: 'plan',
  build: 'build',
  review: 'review',
  fix: 'fix',
  sync: 'sync',
  docs: 'docs',
  ship: 'ship',
  shipped: 'shipped',
  cancelled: 'cancelled',
  'merged-without-passing': 'merged without passing',
  evaluated: 'evaluated',
};

export const GATES: Record<Gate, { name: string; question: string }> = {
  prd: { name: 'PRD gate', question: 'Does this capture your intent?' },
  plan: { name: 'plan gate', question: 'Does this scope look right?' },
  ship: { name: 'ship gate', question: 'Ready to ship?' },
};

export const VERDICT_ICONS: Record<Verdict, string> = { PASS: '✅', NEEDS_WORK: '❌', FAIL: '⛔' };

export const capital = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

/** A command to type, as code: there it does nothing. */
export const command = (words: string) => `\`/slipway ${words}\``;
