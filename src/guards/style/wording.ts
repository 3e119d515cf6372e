// What people write about versions and change notes. These read plain English only: an agent reads the rest.

/** The project's own version, and not that of Node, a dependency or a `--version` flag. */
const VERSION = String.raw`(?:^|\b(?:the|any|an?|no|or|and|bump|package|project|root|command|library)(?:['’]s)? |, )version\b(?! (?:of|flag|option|command|check|control))|\bversion bump`;
const RELEASE = String.raw`\b(?:a|no|or) (?:new |patch |minor |major )?release\b(?! (?:script|note|workflow|process|page|branch|build|manager))`;

const TOPICS = {
  version: `${VERSION}|${RELEASE}`,
  changelog: String.raw`\bchange ?log\b|\b(?:changes|history|news)\.(?:md|rst|txt)\b|\b(?:release|change) notes?\b`,
  changeset: String.raw`\bchangesets?\b|\bchange notes?\b`,
  fragment: String.raw`\bfragments?\b|\bchange notes?\b`,
};
export type Topic = keyof typeof TOPICS;

const EDIT = String.raw`(?:updat|edit|chang|modify|touch|bump|add|writ|includ|mak|creat|cut|rais|set)\w*`;
const DO_NOT = String.raw`\b(?:(?:do|must|should) ?n[o'’]t|never|no need to|avoid)(?: \w+ly)?`;

/** "No PR is merged without a changelog entry", "Don't edit old entries". */
const NO_BAN = /\bwithout\b|\b(?:old|past|earlier|released) (?:entr|section)/i;

const sentencesOf = (text: string) =>
  text
    .split(/[.!?;](?:\s|$)|\n\s*(?:\n|[-*#])/)
    .map((sentence) => sentence.replace(/[`*_]/g, '').replace(/\s+/g, ' ').trim());

/** The sentences that rule out changing it. */
export function prohibitions(text: string, topic: Topic): string[] {
  const it = `(?:${TOPICS[topic]})`;
  const forms = [
    `${DO_NOT} (?=${EDIT}).{0,80}?${it}`,
    String.raw`^(?=no\b)(?:.{0,60}\b(?=no ))?(?:no [\w -]{0,30}?)?${it}`,
    String.raw`\b(?:leave|keep) .{0,60}?${it}.{0,60}\b(?:alone|unchanged|untouched|as (?:it is|they are|is))`,
    String.raw`${it}.{0,40}\b(?:must not (?:be )?${EDIT}|(?:stays?|remains?) (?:unchanged|untouched|at|as))`,
    String.raw`^(?:please )?(?:skip|drop|omit) (?:the )?${it}`,
    ...(topic === 'version' ? [`${DO_NOT} (?:bump|release)(?: it| this| anything| yet)?$`] : []),
  ];
  const pattern = new RegExp(forms.join('|'), 'i');
  return sentencesOf(text).filter((sentence) => pattern.test(sentence) && !NO_BAN.test(sentence));
}

const NUMBER = String.raw`v?\d+\.\d[\w.-]*`;
/** Only an instruction counts: "Release 1.0.0 broke this" and "When I make a release" ask for nothing. */
const RELEASE_REQUEST = new RegExp(
  String.raw`(?:^|\b(?:and|then|please|also|(?:can|could) (?:you|we)|(?:should|shall) (?:I|we)) )(?:` +
    [
      String.raw`(?:cut|make|tag|publish|ship|prepare|do) (?:${RELEASE}|a (?:new|patch|minor|major) version\b)`,
      String.raw`(?:bump|raise) the (?:package |project |patch |minor |major )?version\b(?! (?:of|in)\b)`,
      String.raw`(?:release|publish|ship) (?:it|this|the \w+) as (?:(?:version )?${NUMBER}|an? (?:new|patch|minor|major)\b)`,
      String.raw`(?:release|publish|ship) (?:version )?${NUMBER}(?:$| (?:with|once|after\w*|when|too|please)\b)`,
      String.raw`(?<=^|^then |please )release (?:it|this)\b`,
    ].join('|') +
    ')',
  'i',
);
const NAMES_VERSION = new RegExp(
  String.raw`(?:${VERSION})(?: number)?(?: in \S+)? (?:to|should be) ${NUMBER}|\brelease\b.{0,20} ${NUMBER}$`,
  'i',
);
const ABOUT_RELEASING = new RegExp(
  String.raw`\bbump\w* .{0,20}\bversion\b(?! of)|\bversion bump|\b(?:change|raise|set) the version\b(?! of)|${RELEASE}`,
  'i',
);

export const asksForRelease = (text: string) =>
  prohibitions(text, 'version').length === 0 && sentencesOf(text).some((sentence) => RELEASE_REQUEST.test(sentence));

/** `other` settles it in a way that only an agent can follow, such as by naming a version. */
export type Stance = 'for' | 'against' | 'other';

/** What a person's words, which may answer a question, say about changing it. Nothing, if it does not come up. */
export function stanceOn(topic: Topic, words: string, question = ''): Stance | undefined {
  const own = stanceIn(topic, words);
  if (own) return own;
  const asked =
    stanceIn(topic, question) ?? (topic === 'version' && ABOUT_RELEASING.test(question) ? 'other' : undefined);
  if (!asked) return undefined;
  if (asked === 'for' && /^\W*(?:no|don['’]?t|do not)\b/i.test(words)) return 'against';
  return /^\W*yes\b/i.test(words) ? asked : 'other';
}

function stanceIn(topic: Topic, text: string): Stance | undefined {
  if (prohibitions(text, topic).length > 0) return 'against';
  if (topic !== 'version') return new RegExp(TOPICS[topic], 'i').test(text) ? 'for' : undefined;
  if (sentencesOf(text).some((sentence) => NAMES_VERSION.test(sentence))) return 'other';
  return asksForRelease(text) ? 'for' : undefined;
}
