import { z } from 'zod';

/** What is wrong with a file, and where. */
export const Problem = z.object({ file: z.string(), line: z.int().optional(), message: z.string() });
export type Problem = z.infer<typeof Problem>;

export type Parsed<T> = { ok: true; value: T } | { ok: false; problems: Problem[] };

export const describeProblem = ({ file, line, message }: Problem) => `${file}${line ? `:${line}` : ''}: ${message}`;
