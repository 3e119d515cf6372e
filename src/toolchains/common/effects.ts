/** What one shell command does, as far as its words tell. */

const REWRITES =
  /\s--(write|fix|apply(-unsafe)?|update-?snapshots?|in-place)(?![\w-])|\b(prettier|gofmt|goimports|shfmt)\b.*\s-w\b|\b(jest|vitest)\b.*\s-u\b|spotless:?apply|\bgo (fmt|generate|mod tidy)\b|\bmake (fmt|format|fix|tidy)(\s|$)|\bpre-commit run\b/i;
/** These rewrite unless they are told only to check. */
const FORMATTERS = /(^|[\s/])(oxfmt|black|isort|(dprint|deno|cargo|vp) fmt|ruff format|prettier-standard)(\s|$)/;
const ONLY_CHECKS = /\bcheck\b|\s(--diff|--list-different|-[cl])\b/;
const NAMED_TO_REWRITE = /\s(format|fmt|prettier|([\w-]+[:-])?fix(:\w+)?)$/;

export const rewrites = (command: string) =>
  REWRITES.test(command) || (FORMATTERS.test(command) && !ONLY_CHECKS.test(command));

/** A script called `format` or `fix` is taken at its word, unless something that it runs says that it checks. */
export const mayRewrite = ([call = '', ...rest]: string[]) =>
  NAMED_TO_REWRITE.test(call) && !rest.some((command) => ONLY_CHECKS.test(command));

/** As a word or a script's name: not `--release`, and not the file `test/upload.js`. */
const PUBLISHES =
  /(?<![\w/.]|--)(deploy|publish|release|upload|codecov|coveralls|gh-pages)|(?<!tests?)\/(deploy|publish|release)[\w-]*(\.\w+)?(\s|$)|\b(git|docker) push\b|\bchangeset version\b/i;

/** A workspace member's name, in front of its command, is not part of it. */
export const publishes = (command: string) => PUBLISHES.test(command.replace(/^\(\S*\) /, ''));

export const neverEnds = (command: string) =>
  /\s--watch(All)?(\s|$)|\b(nodemon|http-server)\b|\b(vite|next|astro|nuxt) (dev|start|preview)\b/.test(command);

/** `CI=1 make` is `make`. */
export const withoutVariables = (command: string) => command.replace(/^(\w+=('[^']*'|"[^"]*"|\S*) )+/, '');

/** The commands of a script, in order. Quotes are respected; other shell syntax stays in the command that has it. */
export const splitCommands = (script: string): string[] =>
  (
    script
      .replaceAll('\\\n', ' ')
      .replaceAll(/^\s*#.*/gm, '')
      .match(/(?:"[^"]*"|'[^']*'|(?!&&)[^;\n])+|&&/g) ?? []
  )
    .map((command) => command.trim())
    .filter((command) => command && command !== '&&');
