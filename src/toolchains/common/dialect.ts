import { blank } from '../../schema/parse/spans.ts';

/** How one language writes tests. `declaration` and the markers are matched with comments and strings blanked. */
export interface Dialect {
  files: RegExp;
  /** Whether any source file may hold tests. */
  inSource?: true;
  /** Matches each comment, in group 1, and each string. */
  noise: RegExp;
  /** Matches a test from its start to the end of its name, which is group 1. */
  declaration: RegExp;
  /** Stops tests from running, always. */
  disables: RegExp;
  /** Stops tests from running on some condition, which is fair for a new test. */
  mayDisable: RegExp;
}

export const SLASH_COMMENT = String.raw`(\/\/.*|\/\*[^]*?(?:\*\/|$))`;
export const quoted = (quote: string, stop = '\\n') => String.raw`${quote}(?:[^${quote}\\${stop}]+|\\[^])*${quote}?`;
export const tripled = (quote: string) => `${quote.repeat(3)}[^]*?(?:${quote.repeat(3)}|$)`;
export const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'g');

/** A text with its comments blanked, and as `code`, with the insides of its strings blanked too. */
export function withoutNoise(text: string, dialect: Dialect) {
  const uncommented = text.replace(dialect.noise, (noise, comment?: string) => (comment ? blank(noise) : noise));
  const code = uncommented.replace(dialect.noise, (noise) => noise.replace(/(?<=[^])[^\n](?=[^])/g, ' '));
  return { uncommented, code };
}
