import type { Finding } from '../../schema/finding.ts';
import { blankNodes } from '../../schema/parse/markdown.ts';
import { blank } from '../../schema/parse/spans.ts';
import { textOf } from '../manifests.ts';
import { isDoc, isDocumentation, isPage, isTest } from '../paths.ts';
import { red } from '../red.ts';
import { notApplicable, type Outcome, outcome, type Release } from './row.ts';

const YOURS = String.raw`your[-_]?(?:github[-_]?)?(?:user(?:[-_]?name)?|name|org(?:ani[sz]ation)?|account|handle|repo(?:sitory)?|project|package)\b`;
const MADE_UP_REPOSITORY = new RegExp(
  String.raw`git(?:hub|lab)(?:usercontent)?(?:\.com)?[/:](?:(?:<|&lt;)?${YOURS}|<(?:user(?:name)?|owner|org)>|username/|(?:user|owner|org)/repo\b)`,
  'i',
);
const MADE_UP_ADDRESS = new RegExp(
  String.raw`(?:https?://|mailto:|git@)(?:[\w-]{1,63}[.@]){0,5}(?:example\.(?:com|org|net)|your[-_]?(?:domain|site|company)\.\w+)\b(?!\.\w)|[/@:]${YOURS}[/.]`,
  'i',
);
const INSTALLS =
  /\b(?:git clone|(?:pip[3x]?|npm|pnpm|yarn|brew|cargo|go|gem|uv) (?:install|add|get|tap|i)\b|docker pull)|\| *(?:sudo )?(?:ba)?sh\b/;

/** No link or install address in what the job wrote is made up. A code sample may use `example.com`. */
export async function placeholdersRow({ changes, after, pages = [] }: Release): Promise<Outcome> {
  const docs = changes.filter(
    ({ path, added }) => added.length > 0 && (isDoc(path) || (isPage(path) && !isTest(path))),
  );
  if (docs.length === 0) return notApplicable('No docs were changed.');

  const findings: Finding[] = [];
  for (const { path: file, added } of docs) {
    const prose = withoutSamples(file, await textOf(after, file)).split('\n');
    const found = added.flatMap(({ line, text }) => {
      const linked = INSTALLS.test(text) ? text : (prose[line - 1] ?? '');
      const placeholder = MADE_UP_REPOSITORY.exec(linked) ?? MADE_UP_ADDRESS.exec(linked);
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
  return blankNodes(text, ['code', 'inlineCode']);
}
