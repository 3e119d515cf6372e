import { z } from 'zod';

/** As `Date.toISOString` writes it, so that times compare as text. */
export const Time = z.iso.datetime({ offset: true }).transform((time) => new Date(time).toISOString());

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

export const maybe = <T>(schema: z.ZodType<T>) => schema.nullish().transform((value) => value ?? undefined);

/** A deleted account counts as a bot, so that nothing it left behind carries weight. */
export const User = z
  .object({ login: z.string(), type: z.string().optional() })
  .nullish()
  .transform((user) => ({ login: user?.login ?? 'ghost', isBot: !user || user.type === 'Bot' }));
export type User = z.infer<typeof User>;

export const Ignored = z.unknown().transform((): void => undefined);
