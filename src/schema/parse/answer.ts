import type { z } from 'zod';
import { ANSWERS } from '../answers.ts';
import { LIMITS } from '../limits.ts';
import { validate } from './validate.ts';

type Form = keyof typeof ANSWERS;
type AnswerOf<F extends Form> = z.infer<(typeof ANSWERS)[F]>;

const SCHEMAS: { [F in Form]: z.ZodType<AnswerOf<F>> } = ANSWERS;

/** An agent's answer, or what to tell the agent when it tries again. */
export function parseAnswer<F extends Form>(
  form: F,
  answer: unknown,
): { ok: true; value: AnswerOf<F> } | { ok: false; reasons: string[] } {
  if (answer === undefined || answer === null) return { ok: false, reasons: ['No answer was given.'] };
  const result = validate(SCHEMAS[form], answer);
  if (!result.ok) return { ok: false, reasons: result.faults.map(({ message }) => message) };
  // A PRD or a plan has a limit of its own, and is of no use in part.
  return form === 'prd' || form === 'plan' ? result : { ok: true, value: shortened(result.value) };
}

/** Any text in an answer may end up in the journal and in later briefs. */
function shortened<T>(answer: T): T {
  const most = LIMITS.answerCharacters;
  return JSON.parse(
    JSON.stringify(answer, (_, value: unknown) =>
      typeof value === 'string' && value.length > most ? `${value.slice(0, most - 1)}…` : value,
    ),
  ) as T;
}
