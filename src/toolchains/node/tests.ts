import { anyOf, quoted, SLASH_COMMENT, type Dialect } from '../common/dialect.ts';
import { fieldsOf, parseJson, wholeText } from '../common/manifests.ts';
import { pathsNamed } from '../common/names.ts';
import { eachMatch, phrases, sumCounts, tally, type CountReader } from '../common/test-counts.ts';
import type { Toolchain } from '../toolchain.ts';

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

const nodeTest: CountReader = (output) =>
  eachMatch(output, /^[#ℹ] tests \d+\n(?:[#ℹ] [a-z]+ +\d+(?:\n|$))+/gm, ([summary]) =>
    sumCounts(eachMatch(summary, /([a-z]+) +(\d+)/g, ([, word, amount]) => tally(word, amount))),
  );

const vitestOrJest = phrases(/^ *Tests(?: {2,}(?:\d+ [a-z].*\(\d+\)|no tests)|: +(?:\d+ [a-z]+, )*\d+ total) *$/gm);

export const nodeTests: Toolchain['tests'] = {
  names: ['test-*.{js,cjs,mjs}'],
  dialect: JAVASCRIPT,
  settings: [
    [
      /(^|\/)(vitest|jest|ava|playwright|cypress|karma|wdio)\.([\w-]+\.)?(conf(ig)?|workspace|projects|setup)\.[^/]*$/,
      wholeText,
    ],
    [pathsNamed(['.{mocharc,taprc,nycrc,c8rc}*', 'setupTests.*', 'node.config.json']), wholeText],
    [pathsNamed(['package.json']), fieldsOf(parseJson, ['jest', 'mocha', 'ava', 'vitest', 'tap', 'c8', 'nyc'])],
    [pathsNamed(['vite.config.*']), (text) => text.match(/\btest: *\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*/g)],
    [pathsNamed(['.npmrc']), (text) => text.match(/^ *(script-shell|node-options|if-present)\b.*/gm)],
  ],
  counts: [nodeTest, vitestOrJest],
};
