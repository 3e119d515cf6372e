import { z } from 'zod';

/** The kinds of run that a plan's estimate is made of. The first two are builds, by their contract's complexity. */
export const RunKind = z.enum(['simple', 'complex', 'judge', 'review', 'docs']);
export type RunKind = z.infer<typeof RunKind>;

/** What one run of each kind took on average, and how many runs that is the average of. */
export const RunFigures = z.partialRecord(RunKind, z.object({ usd: z.number(), minutes: z.number(), runs: z.int() }));
export type RunFigures = z.infer<typeof RunFigures>;
