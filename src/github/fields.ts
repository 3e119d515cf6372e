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

/** A reply that matters only for not being a 404. */
export const Found = z.unknown().transform(() => true);

type Camel<Name> = Name extends `${infer First}_${infer Rest}` ? `${First}${Capitalize<Camel<Rest>>}` : Name;
type Renamed<T> = { [Name in keyof T as Name extends 'html_url' ? 'url' : Camel<Name>]: T[Name] };

const renamed = (name: string) => name.replace(/^html_|_(.)/g, (_, letter = '') => String(letter).toUpperCase());

/** An object of GitHub's, with its fields in camel case, and `html_url` as `url`. */
export const fields = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.object(shape).transform((object) => {
    const entries = Object.entries(object).map(([name, value]) => [renamed(name), value]);
    return Object.fromEntries(entries) as Renamed<typeof object>;
  });
