import type { Snapshot } from '../../schema/change.ts';
import { blank, placeFinder } from '../../schema/parse/spans.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { VERSION_NUMBER, type StatedVersion } from '../../toolchains/common/versions.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import { isPage } from '../paths.ts';
import { versionOf } from '../version.ts';
import { readmesOf, type Versioned } from './row.ts';
import { blankCode } from './samples.ts';

// Each pattern is tried on the words that lead up to a version number, within its line or HTML element.
const LABEL = /^[^\w#]*(?:(?:the )?(?:current|latest) (?:version|release)(?: is)?|version)\W*v?$|badge\/version-v?$/i;
const TITLE = /^\W*(?:version |v)$/i;
const MENTION = /(?<!\b(?:since|in|from|before|after|until|than) )\b(?:version:? v?|v)$/i;
const PIN = /([\w@/.-]+)(?:@v?|==)$/;

/** Versions in the README and landing page that claim to be this project's present one. */
export async function statedInDocs({ before, after, pages = [] }: Versioned, expected: string) {
  const [previous, name] = [await versionOf(before), await projectName(after)];
  const statements: StatedVersion[] = [];
  for (const file of new Set([...readmesOf(after), ...pages.filter(isPage), 'index.html', 'docs/index.html'])) {
    const text = await textOf(after, file);
    const prose = isPage(file)
      ? text.replace(/<(pre|script|style)\b[^]*?(?:<\/\1>|$)/gi, blank)
      : blankCode(text, ['code']);
    const placeAt = placeFinder(text);
    // A page that names the new version may mention older ones too.
    const isBehind = !text.includes(expected);

    for (const { 0: version, index } of text.matchAll(VERSION_NUMBER)) {
      if (version.split('.').length < expected.split('.').length) continue;
      const isPinned = name !== undefined && PIN.exec(leadOf(text, index))?.[1] === name;
      const lead = leadOf(prose, index);
      const isMentioned =
        TITLE.test(lead) || (MENTION.test(lead) && (version === previous || lead.endsWith(`${name} v`)));
      if (isPinned || LABEL.test(lead) || (isBehind && isMentioned))
        statements.push({ file, version, ...placeAt(index) });
    }
  }
  return statements;
}

const leadOf = (text: string, index: number) => text.slice(Math.max(0, index - 80), index).replace(/^[^]*[\n>]/, '');

const NAME_READERS = fromToolchains(({ versions }) => versions?.projectName);
const projectName = async (tree: Snapshot) => (await Promise.all(NAME_READERS.map((read) => read(tree)))).find(Boolean);
