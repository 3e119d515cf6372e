import type { Finding } from '../../schema/finding.ts';
import { blank } from '../../schema/parse/spans.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { isDoc, isDocumentation, isPage, isTest } from '../paths.ts';
import { red } from '../red.ts';
import { notApplicable, outcome, type Release, type RowOutcome } from './row.ts';
import { blankCode } from './samples.ts';

const YOURS = String.raw`your[-_]?(?:github[-_]?)?(?:user(?:[-_]?name)?|name|org(?:ani[sz]ation)?|account|handle|repo(?:sitory)?|project|package)\b`;
const MADE_UP_REPOSITORY = new RegExp(
  String.raw`git(?:hub|lab)(?:usercontent)?(?:\.com)?[/:](?:(?:<|&lt;)?${YOURS}|<(?:user(?:name)?|owner|org)>|(?:username|example(?:[-_]?(?:org|user))?)/|(?:user|owner|org)/repo\b)`,
  'i',
);
const MADE_UP_ADDRESS = new RegExp(
  String.raw`(?:https?://|mailto:|git@)(?:[\w-]{1,63}[.@]){0,5}(?:example\.(?:com|org|net)|your[-_]?(?:domain|site|company)\.\w+)\b(?!\.\w)|[/@:]${YOURS}[/.]`,
  'i',
);
const UNFILLED_CLONE =
  /\bclone (?:-\S+ ){0,4}(?:<|&lt;)(?![\w -]{0,40}fork)[\w -]{0,40}(?:repo|url)[\w -]{0,40}(?:>|&gt;)/i;
/** Up to the package that is fetched and run. What follows are its arguments, which may be examples. */
const RUNS_PACKAGE = /\b(?:npx|bunx|uvx|dlx|(?:pipx|go|deno|uv tool) run)(?: +-\S+){0,4} +\S+/;
const INSTALLS =
  /\b(?:(?:git|gh repo) clone|git remote add|(?:pip[3x]?|npm|pnpm|yarn(?: global)?|bun|deno|brew|cargo|go|gem|poetry|uv(?: tool)?) (?:install|add|get|tap|i)\b|docker pull)|\| *(?:sudo )?(?:ba)?sh\b/;

/** No link or install address in what the job wrote is made up. A code sample may use `example.com`. */
export async function placeholdersRow({ changes, after, pages = [] }: Release): Promise<RowOutcome> {
  const docs = changes.filter(
    ({ path, added }) => added.length > 0 && (isDoc(path) || (isPage(path) && !isTest(path))),
  );
  if (docs.length === 0) return notApplicable('No docs were changed.');

  const findings: Finding[] = [];
  for (const { path: file, added } of docs) {
    const prose = withoutSamples(file, await textOf(after, file)).split('\n');
    const found = added.flatMap(({ line, text }) => {
      const linked = INSTALLS.test(text) ? text : `${prose[line - 1] ?? ''} ${RUNS_PACKAGE.exec(text)?.[0] ?? ''}`;
      const placeholder =
        MADE_UP_REPOSITORY.exec(linked) ?? MADE_UP_ADDRESS.exec(linked) ?? UNFILLED_CLONE.exec(linked);
      return placeholder ? [{ line, text: `"${placeholder[0]}" on line ${line}` }] : [];
    });
    if (found.length === 0) continue;
    const list = found.slice(0, 10).map(({ text }) => text);
    const detail = `Made-up address: ${list.join(', ')}. Use the real one, or leave it out; put a mere example in a code sample.`;
    const cause = isDocumentation(file, pages) ? 'docs' : 'ui';
    findings.push(red(cause, { file, line: found[0]?.line, title: 'Placeholder address', detail }));
  }
  return outcome(findings, 'No placeholder link or install address.');
}

function withoutSamples(file: string, text: string): string {
  if (isPage(file)) return text.replace(/<(pre|code|script)\b[^]*?(?:<\/\1>|$)|\bplaceholder="[^"]*"/gi, blank);
  if (file.endsWith('.rst')) return text.replace(/^[ \t]+(?!:target:)\S.*|``[^`]*``/gm, blank);
  return blankCode(text, ['code', 'inlineCode']);
}
