import type { z } from 'zod';
import { orNothing } from '../schema/or-nothing.ts';

/** What a text holds, if it is JSON of this shape. */
export const readJson = <T>(schema: z.ZodType<T>, text: string) => orNothing(() => schema.parse(JSON.parse(text)));
