import { stripVTControlCharacters } from 'node:util';

/** Text from elsewhere, as one line that cannot move the cursor or restyle the terminal. */
export const oneLine = (text: string) => stripVTControlCharacters(text).replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');
