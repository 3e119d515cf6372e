// Readers for what follows a command's name.

export function firstWord(words: string): [word: string, rest: string] {
  const end = words.search(/\s|$/);
  return [words.slice(0, end), words.slice(end)];
}

export const firstLine = (words: string) => words.replace(/\n[^]*/, '').trim();
export const unquote = (words: string) =>
  words.trim().replace(/^(?:["“]([^"“”]*)["”]|['‘]([^'‘’]*)['’]|`([^`]*)`)$/, '$1$2$3');
export const bare = (word: string) => unquote(word.replace(/[.,:!?]$/, ''));

export const nothing = () => ({});
export const anyText = (rest: string) => ({ text: unquote(rest) });
export const text = (rest: string) => (unquote(rest) ? anyText(rest) : undefined);

/** Several words are a path only if they are quoted or end like a file's name. */
export function path(rest: string) {
  const line = firstLine(rest);
  const words = unquote(line);
  const isPath = words !== line || !/\s/.test(words) || /\.(ya?ml|md|txt)$/i.test(words);
  return words && isPath ? { path: words.replace(/^\.\/(?=.)/, '') } : undefined;
}

export const anyPath = (rest: string): { path?: string } | undefined => (firstLine(rest) ? path(rest) : {});

export function decisionAndText(rest: string): { decision?: string; text: string } | undefined {
  const [word, answer] = firstWord(rest.trim());
  const decision = bare(word).toLowerCase();
  if (!/^d\d+$/.test(decision)) return text(rest);
  return answer ? { decision, ...anyText(answer) } : undefined;
}

export function sprintAndText(rest: string): { sprint?: number; text: string } {
  const [word, guidance] = firstWord(unquote(rest).replace(/^sprint[\s-]*(?=\d)/i, ''));
  const sprint = /^#?(\d{1,6})$/.exec(bare(word))?.[1];
  return sprint ? { sprint: Number(sprint), ...anyText(guidance) } : anyText(rest);
}

/** Whoever names a sprint does not mean the whole job. */
export const noSprint = (rest: string) => (/\bsprints?\b|^\W*\d+\W*$/i.test(firstLine(rest)) ? undefined : {});

export function dollars(rest: string) {
  const amount = Number(/^\$? ?(\d{1,6}(?:\.\d\d?)?)(?: ?(?:\$|usd|dollars))?$/i.exec(bare(firstLine(rest)))?.[1]);
  return amount > 0 ? { dollars: amount } : undefined;
}

export function login(rest: string) {
  const name = /^@?([a-z\d][\w-]{0,38})$/i.exec(bare(firstWord(firstLine(rest))[0]))?.[1];
  return name ? { login: name } : undefined;
}

export function check(rest: string) {
  const name = unquote(firstLine(rest));
  return name ? { check: name } : undefined;
}
