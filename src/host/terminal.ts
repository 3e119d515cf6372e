import { stripVTControlCharacters } from 'node:util';

/** Text from elsewhere, as one line that cannot move the cursor or restyle the terminal. */
export const oneLine = (text: string) => stripVTControlCharacters(text).replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A command as a person can paste it into a shell. */
export const commandLine = (words: string[]) => words.map(quoted).join(' ');
