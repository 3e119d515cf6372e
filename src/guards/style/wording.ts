// What people write about versions and change notes. These read plain English only: an agent reads the rest.

/** The project's own version, and not that of Node, a dependency or a `--version` flag. */
const VERSION = String.raw`(?:^|\b(?:the|any|an?|no|its|or|and|bump|package|project|root|command|library)(?:['’]s)? |, )versions?\b(?! (?:of|flag|option|command|check|control))|\bversion (?:bump|number)`;
const RELEASE = String.raw`\b(?:a|no|or) (?:new |patch |minor |major )?release\b(?! (?:script|note|workflow|process|page|branch|build))`;

const TOPICS = {
  version: `${VERSION}|${RELEASE}`,
  changelog: String.raw`\bchange ?log\b|\b(?:changes|history|news)\.(?:md|rst|txt)\b|\b(?:release|change) notes?\b`,
  changeset: String.raw`\bchangesets?\b|\bchange notes?\b`,
  fragment: String.raw`\bfragments?\b|\bchange notes?\b`,
};
export type Topic = keyof typeof TOPICS;

const EDIT = String.raw`(?:updat|edit|chang|modify|touch|bump|add|writ|includ|mak|creat|cut|rais|set)\w*`;
const DO_NOT = String.raw`\b(?:(?:do|must|should) ?n[o'’]t|never|no need to|avoid)(?: \w+ly)?`;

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
    ...(topic === 'version' ? [`${DO_NOT} (?:bump|release)(?: it| this| anything| yet)?$`] : []),
  ];
  const pattern = new RegExp(forms.join('|'), 'i');
  return sentencesOf(text).filter((sentence) => pattern.test(sentence));
}

const RELEASE_REQUEST = new RegExp(
  [
    String.raw`\b(?:cut|make|tag|publish|ship|prepare|do|as) (?:${RELEASE}|a (?:new|patch|minor|major) version\b)`,
    String.raw`\b(?:bump|raise) the (?:package |project |patch |minor |major )?version\b(?! of)`,
    String.raw`(?:^|\b(?:and|then|please) )(?:release|publish|ship) (?:(?:it|this|the \w+) as )?(?:version |v)?\d+\.\d`,
    String.raw`(?:^(?:then )?|\bplease )release (?:it|this)\b`,
  ].join('|'),
  'i',
);

export const asksForRelease = (text: string) =>
  prohibitions(text, 'version').length === 0 && sentencesOf(text).some((sentence) => RELEASE_REQUEST.test(sentence));

/** Whether it comes up at all, for or against. */
export function speaksOf(text: string, topic: Topic): boolean {
  if (topic !== 'version') return new RegExp(TOPICS[topic], 'i').test(text);
  const isNamed = new RegExp(
    String.raw`\bbump|\bversion (?:number|to v?\d)|\b${EDIT} the version\b(?! of)|${RELEASE}`,
    'i',
  ).test(text);
  return isNamed || asksForRelease(text) || prohibitions(text, topic).length > 0;
}
