import type { Snapshot } from '../../schema/change.ts';
import { AUTHOR } from '../../schema/names.ts';
import { CONVENTIONAL_TYPES, type ChangeNote, type LoggedCommit, type Style } from '../../schema/style.ts';
import { fieldAt, parseJson, textOf } from '../../toolchains/common/manifests.ts';
import { VERSION_NUMBER } from '../../toolchains/common/versions.ts';
import { holdsCode, isDoc, isManifestOrLockfile, isMedia, isVisual } from '../paths.ts';
import { changelogsOf, changeNoteFileOf, hasReleaseTool } from './change-note.ts';
import { contributionGuideOf, pullTemplateOf } from './guides.ts';
import { prohibitions, type Topic } from './wording.ts';

const TEMPLATE_CHARACTERS = 6000;
const GUIDE_CHARACTERS = 100_000;
const MATERIAL = /\.(txt|csv|tsv|json|ya?ml|toml|xlsx?|docx?)$|(^|\/)\.?[^./]*$/i;
const COMMITLINT = /^(\.config\/)?(\.commitlintrc[\w.]*|commitlint\.config\.\w+)$/;
const CONVENTIONAL = new RegExp(String.raw`^(?:${CONVENTIONAL_TYPES.join('|')})(?:\(.*?\))?!?: `);
const ASKS_CONVENTIONAL = /\bconventional[ -]?commits?\b/i;
const ASKS_SIGN_OFF = /signed-off-by|developer(?:['’]s)? certificate of origin|\bcommit (?:-s|--signoff)\b|\bDCO\b/i;
/** "Do not add an entry for typos" is no ban on entries. */
const CONDITIONAL = /\b(?:if|unless|when|except|for)\b/i;

/** Commits that show how the repository's people write. */
export const byPeople = (commits: LoggedCommit[]) =>
  commits.filter(({ author }) => author !== AUTHOR && !author.includes('[bot]'));

/** Whether a repository holds no product yet: only prose, data, mock-ups and settings, and no release. */
export async function isUnstarted(tree: Snapshot): Promise<boolean> {
  const isMaterial = (path: string) =>
    path.startsWith('.') ||
    isDoc(path) ||
    isMedia(path) ||
    isVisual(path) ||
    isManifestOrLockfile(path) ||
    MATERIAL.test(path);
  const changelogs = await Promise.all(changelogsOf(tree).map((file) => textOf(tree, file)));
  const paths = [...tree.files.keys()];
  return !holdsCode(paths) && paths.every(isMaterial) && changelogs.join().search(VERSION_NUMBER) < 0;
}

export async function styleOf(tree: Snapshot, history: LoggedCommit[], isCreatedBySlipway: boolean): Promise<Style> {
  const recent = byPeople(history);
  const read = async (path = '') => (await textOf(tree, path)).slice(0, GUIDE_CHARACTERS);
  const template = await read(pullTemplateOf(tree));
  const guides = `${await read(contributionGuideOf(tree))}\n\n${template}`;
  const isBanned = (topic: Topic) => prohibitions(guides, topic).some((sentence) => !CONDITIONAL.test(sentence));
  const mostMatch = (pattern: RegExp) =>
    recent.filter(({ message }) => pattern.test(message)).length > recent.length / 2;

  const commitlint = await commitlintOf(tree);
  const isAutomated = await hasReleaseTool(tree);
  const isConventional = isAutomated || commitlint !== '' || ASKS_CONVENTIONAL.test(guides) || mostMatch(CONVENTIONAL);
  const file = await changeNoteFileOf(tree, recent);
  const otherwise: ChangeNote = { kind: isConventional ? 'subject' : 'none' };
  return {
    isOwn: isCreatedBySlipway && !isAutomated && !isBanned('version'),
    changeNote: file?.kind === 'changelog' && isBanned('changelog') ? otherwise : (file ?? otherwise),
    subjects: isConventional ? 'conventional' : mostMatch(/^\p{Ll}/u) ? 'lowercase' : 'capitalised',
    types: [...new Set(recent.flatMap(({ message }) => /^[a-z]{2,12}(?=(?:\(.*?\))?!?: )/.exec(message) ?? []))],
    signsOff:
      tree.files.has('.github/dco.yml') || ASKS_SIGN_OFF.test(guides + commitlint) || mostMatch(/^Signed-off-by: /m),
    template:
      template
        .replace(/<!--[^]*?(?:-->|$)/g, '')
        .trim()
        .slice(0, TEMPLATE_CHARACTERS) || undefined,
  };
}

/** The text of commitlint's settings, or nothing if it has none. */
async function commitlintOf(tree: Snapshot): Promise<string> {
  const file = [...tree.files.keys()].find((path) => COMMITLINT.test(path));
  const inManifest = fieldAt(parseJson(await textOf(tree, 'package.json')), 'commitlint');
  return file ? textOf(tree, file) : inManifest ? JSON.stringify(inManifest) : '';
}
