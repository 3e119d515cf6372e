/** A Markdown fence longer than any run of backticks in the text, so that the text cannot break out. */
export const fenceFor = (text: string, least = 3) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

export const fenced = (text: string, language = '') => `${fenceFor(text)}${language}\n${text}\n${fenceFor(text)}`;
