import type { Verdict } from '../../schema/answers.ts';
import type { Gate } from '../../schema/role.ts';
import { numberOf, TaskId, taskOf, TASKS } from '../../schema/task.ts';

export function taskName(id: TaskId): string {
  const { name, numberedFrom = Infinity } = taskOf(id);
  return numberOf(id) >= numberedFrom ? `${name} ${numberOf(id)}` : name;
}

/** A role, proof, stage or ending in words: `reviewer:ux` is the "UX reviewer". */
export const inWords = (name: string) =>
  name
    .replace(/(.+):(.+)/, '$2 $1')
    .replaceAll('-', ' ')
    .replace(/^(prd|ui|ux)\b/, (initials) => initials.toUpperCase());

const stages = Object.values(TASKS).map(({ stage }) => stage);
/** In order. A stage stands where its last task does. */
export const STAGES = stages.filter((stage, index) => stages.lastIndexOf(stage) === index);

export const GATES: Record<Gate, { name: string; question: string }> = {
  prd: { name: 'PRD gate', question: 'Does this capture your intent?' },
  plan: { name: 'plan gate', question: 'Does this scope look right?' },
  ship: { name: 'ship gate', question: 'Ready to ship?' },
};

export const VERDICT_ICONS: Record<Verdict, string> = { PASS: '✅', NEEDS_WORK: '❌', FAIL: '⛔' };

export const capital = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

/** A command to type, as code: there it does nothing. */
export const command = (words: string) => `\`/slipway ${words}\``;
