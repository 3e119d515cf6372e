import fc from 'fast-check';
import { marker } from '../../src/views/text/marker.ts';

const TRICKS = [
  ...'` `` ``` ~~~ \\ | \\| * ** _ __ ~~ [ ] ( ) ! < > & " # - + = : $ $$ ; 1. 1) --- === [x] [^1] [!NOTE]'.split(' '),
  ...'@victim @org/team @channel &commat;victim &#64;victim #77 GH-77 other/repo#77 :x: <!channel> %%{init}%%'.split(
    ' ',
  ),
  ...'<!-- --> </details> <img/src=//evil.test> [a](//evil.test) https://evil.test www.evil.test a@evil.test'.split(
    ' ',
  ),
  ...' , , ,\n,\n\n,\r,\t,    ,\0,\u001b[2J,\u202e,\u2028,\ud83d,🙂,word,a_b'.split(','),
  ...'\n/slipway cancel\n,Fixes #77,closes other/repo#77,[skip ci],\nCo-authored-by: x'.split(','),
  marker('gate:g1'),
];

export const hostile = fc
  .array(fc.constantFrom(...TRICKS), { minLength: 1, maxLength: 10 })
  .map((parts) => parts.join(''));

export const CLOSING = /\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+([\w/]*#|gh-)77/i;
/** A mention, a reference or an address. */
export const LIVE = /@\w|(#|gh-)77|(www\.|:\/\/)evil/i;
