import { blank } from '../../schema/parse/spans.ts';

/** How one language writes tests. `declaration` and the markers are matched with comments and strings blanked. */
export interface Dialect {
  files: RegExp;
  /** Matches each comment, in group 1, and each string. */
  noise: RegExp;
  /** Matches a test from its start to the end of its name, which is group 1. */
  declaration: RegExp;
  /** Stops tests from running, always. */
  disables: RegExp;
  /** Stops tests from running on some condition, which is fair for a new test. */
  mayDisable: RegExp;
}

const SLASH_COMMENT = String.raw`(\/\/.*|\/\*[^]*?(?:\*\/|$))`;
const quoted = (quote: string, stop = '\\n') => String.raw`${quote}(?:[^${quote}\\${stop}]+|\\[^])*${quote}?`;
const tripled = (quote: string) => `${quote.repeat(3)}[^]*?(?:${quote.repeat(3)}|$)`;
const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'g');

/** Comes before comments, since a regular expression such as `/a\/*b/` may look like the start of one. */
const REGEX_LITERAL = String.raw`(?<=[(,=:] ?)\/(?![*/])(?:[^/\\\n]|\\.){1,200}\/`;

/** An option of a test or a group, as in `test.each(rows)('name', { skip`. Any other call may take such a key as data. */
const TEST_OPTION =
  /\b(?:skip|only|todo)(?<=(?:\b(?:it|test|describe|suite|context)(?:\.\w+){0,3}|[)`])\(\s{0,40}[^(){}]{0,300}['"`],\s{0,40}\{[^{}]{0,84})/
    .source;

export const JAVASCRIPT: Dialect = {
  files: /\.[cm]?[jt]sx?$/,
  noise: anyOf(REGEX_LITERAL, SLASH_COMMENT, quoted("'"), quoted('"'), quoted('`', '')),
  declaration:
    /(?<![\w$.])(?:t\.|Deno\.)?[xf]?(?:it|test)(?:\.(?!describe|step|use)\w+)*(?:(?<=each|for|If)(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|`\s*`))?\s*\(\s*(['"`]\s*['"`])/dg,
  disables: anyOf(
    /\b(?:it|test|describe|suite|context)(?:\s*\.\w+){0,3}\s*(?:\.(?:skip|only|fixme|fails|failing)\b|\.todo(?=\(['"`] *['"`],)|\[['"`] {4}['"`]\])|(?<![\w$.])(?:x(?:it|test|describe|context)|f(?:it|describe))(?=\(\s*['"`])|\bprocess\.exit\(0?\)/
      .source,
    TEST_OPTION + /\s*:\s*(?:true|['"`])/.source,
  ),
  mayDisable: anyOf(
    /\.(?:skipIf|runIf)\b|\b(?:t|ctx|context|this)\.(?:skip|todo)\(|(?<![\w$.])skip\(/.source,
    TEST_OPTION + /\b(?!\s*:\s*(?:false|true|\d|['"`]))(?=[^{}]{0,200}\},\s*(?:async|function|\(|\w+ =>))/.source,
  ),
};

export const DIALECTS: Dialect[] = [
  JAVASCRIPT,
  {
    files: /\.py$/,
    noise: anyOf('(#.*)', tripled('"'), tripled("'"), quoted("'"), quoted('"')),
    declaration: /\b(?:async )?def (test[\p{L}\p{N}_]*)/dgu,
    disables:
      /@?(?:\bpytest\.)?\bmark\.(?:skip|xfail)\b|@(?:unittest\.)?(?:skip|expectedFailure)\b|\b__test__\s*=\s*False|\b(?:os\._exit|sys\.exit)\(0?\)|\bpytest\.exit\(/g,
    mayDisable:
      /@?(?:\bpytest\.)?\bmark\.skipif\b|@(?:unittest\.)?skip(?:If|Unless)\b|\bpytest\.(?:skip|xfail|importorskip)\(|\b[sS]kipTest\b/g,
  },
  {
    files: /_test\.go$/,
    // Build constraints are comments that decide whether the file is compiled.
    noise: anyOf(String.raw`(\/\/(?!go:build).*|\/\*[^]*?(?:\*\/|$))`, quoted('"'), quoted("'"), '`[^`]*`?'),
    declaration: /\bfunc (?:\([^()]*\) )?((?:Test(?!Main\b)|Example|Fuzz)\w*)/dg,
    disables: /\/\/go:build ignore|\bos\.Exit\(0\)/g,
    mayDisable: /\/\/go:build (?!ignore).*|\.Skip(?:f|Now)?\(/g,
  },
  {
    files: /\.rs$/,
    noise: anyOf(SLASH_COMMENT, quoted('"', ''), String.raw`'\\?"'`),
    declaration: /#\[(?:\w+::)?(?:rs)?test\b[^\]]{0,200}\][^{};]{0,500}?\bfn (\w+)/dg,
    disables: /#\[ignore\b|#!?\[cfg\((?:any\(\)|false|not\(test\)\)\]\s*mod tests)/g,
    mayDisable: /#\[cfg_attr\([^\]]{0,200}\bignore\b|#\[cfg\(all\(test\b/g,
  },
  {
    files: /\.swift$/,
    noise: anyOf(SLASH_COMMENT, tripled('"'), quoted('"')),
    declaration: /(?:@Test\b[^{}]{0,500}?\bfunc |(?<!private )\bfunc (?=test))(\w+)/dg,
    disables: /\.disabled\((?!if:)|\bXCTExpectFailure\b|\bwithKnownIssue\b|#if false/g,
    mayDisable: /\bXCTSkip\w*|\.(?:enabled|disabled)\(if:/g,
  },
];

/** A text with its comments blanked, and as `code`, with the insides of its strings blanked too. */
export function withoutNoise(text: string, dialect: Dialect) {
  const uncommented = text.replace(dialect.noise, (noise, comment?: string) => (comment ? blank(noise) : noise));
  const code = uncommented.replace(dialect.noise, (noise) => noise.replace(/(?<=[^])[^\n](?=[^])/g, ' '));
  return { uncommented, code };
}
