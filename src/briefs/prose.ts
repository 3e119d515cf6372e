import { stringify } from 'yaml';
import { fenced } from '../schema/fence.ts';

/** A piece of a brief, or a condition that did not hold. */
export type Part = string | false | undefined;

export const paragraphs = (...parts: Part[]) => parts.filter(Boolean).join('\n\n');

export const section = (title: string, ...parts: Part[]) => paragraphs(`## ${title}`, ...parts);

/** Text from people, agents or the repository. */
export const quote = (text: string, language = 'text') => fenced(text.trimEnd(), language);

export const quoteData = (value: unknown) =>
  quote(stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }), 'yaml');

/** A section that lists things, or nothing if there are none. */
export const listing = (title: string, lead: string, items: unknown[]): Part =>
  items.length > 0 && section(title, lead, quoteData(items));
