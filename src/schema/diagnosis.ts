import { z } from 'zod';

/** One line of `slipway doctor`. */
export const Diagnosis = z.object({
  name: z.string(),
  status: z.enum(['ok', 'warn', 'fail']),
  detail: z.string(),
  fix: z.string().optional(),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export type DiagnosisOutcome = Omit<Diagnosis, 'name'>;

export const ok = (detail: string): DiagnosisOutcome => ({ status: 'ok', detail });
export const warn = (detail: string, fix: string): DiagnosisOutcome => ({ status: 'warn', detail, fix });
export const fail = (detail: string, fix: string): DiagnosisOutcome => ({ status: 'fail', detail, fix });

/** A check that cannot be made has failed, and does not keep the others from running. */
export async function examine(
  name: string,
  check: () => DiagnosisOutcome | Promise<DiagnosisOutcome>,
): Promise<Diagnosis> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    return { name, ...fail(`Could not be checked: ${why}`, 'Put right any other failure, then check again.') };
  }
}
