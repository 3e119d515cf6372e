/** One word, as a shell reads it. */
export const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

export const quoteIfNeeded = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word));

/** A command as a person can paste it into a shell. */
export const commandLine = (words: string[]) => words.map(quoteIfNeeded).join(' ');
