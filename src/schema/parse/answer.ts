import type { z } from 'zod';
import { ANSWERS } from '../answers.ts';
import type { Role } from '../role.ts';
import { validate } from './validate.ts';

export type AnswerOf<R extends Role> = z.infer<(typeof ANSWERS)[R]>;

const SCHEMAS: { [R in Role]: z.ZodType<AnswerOf<R>> } = ANSWERS;

/** An agent's answer, or what to tell the agent when it tries again. */
export function parseAnswer<R extends Role>(
  role: R,
  answer: unknown,
): { ok: true; value: AnswerOf<R> } | { ok: false; reasons: string[] } {
  if (answer === undefined || answer === null) return { ok: false, reasons: ['No answer was given.'] };
  const result = validate(SCHEMAS[role], answer);
  return result.ok ? result : { ok: false, reasons: result.faults.map(({ message }) => message) };
}
