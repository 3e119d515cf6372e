import { closest, distance } from 'fastest-levenshtein';
import { COMMAND_NAMES, COMMANDS, type Command, type CommandName } from '../command.ts';
import { bare, firstLine, firstWord, unquote } from './arguments.ts';
import { isIntricate } from './intricacy.ts';
import { blankNodes } from './markdown.ts';
import { blank } from './spans.ts';
import { visibleText } from './visible-text.ts';

const QUOTING_HTML = /<(blockquote|code|pre)\b[^]*?(?:<\/\1>|$)/gi;

/** The first command that starts a line of a comment, outside code, quoted replies and hidden text. */
export function parseCommand(body: string): Command | undefined {
  if (!mayHoldCommand(body)) return undefined;
  const text = visibleText(body);
  if ([body, text].some(isIntricate)) return { name: 'invalid', typed: '', isUnread: true };
  const spoken = blankNodes(text, ['code', 'inlineCode', 'blockquote']).replace(QUOTING_HTML, blank);
  const call = [...text.matchAll(/^[^\S\n]*\/slipway(?=\s|$)/gim)].find(
    (match) => spoken[match.index + match[0].indexOf('/')] === '/',
  );
  return call && interpret(text.slice(call.index + call[0].length).trim());
}

function interpret(request: string): Command {
  const [typed, rest] = firstWord(request);
  if (!typed) return { name: 'help' };
  const word = bare(typed).toLowerCase();
  const name = COMMAND_NAMES.find((known) => known === word);
  if (name) return withArguments(name, rest) ?? { name: 'invalid', typed: firstLine(request), nearest: name };

  const nearMiss = COMMAND_NAMES.find((known) => isNearMiss(word, known));
  const isLoneWord = !rest && /^[\w-]+$/.test(word);
  if (nearMiss || isLoneWord)
    return { name: 'invalid', typed, nearest: completionOf(word) ?? nearMiss ?? likenessOf(word) };
  return { name: 'start', text: unquote(request) };
}

function withArguments(name: CommandName, rest: string): Command | undefined {
  const given = COMMANDS[name].read(rest);
  if (given) return { name, ...given } as Command;
  // "build a habit tracker" is a concept.
  return name === 'build' && firstLine(rest) ? { name: 'start', text: `build ${rest.trim()}` } : undefined;
}

const completionOf = (word: string) => COMMAND_NAMES.find((name) => word.length > 2 && name.startsWith(word));

/** The closest name, if two thirds of the word are right. */
function likenessOf(word: string) {
  const name = closest(word, COMMAND_NAMES) as CommandName;
  return distance(word, name) <= word.length / 3 ? name : undefined;
}

/** One letter wrong, or two swapped. */
const isNearMiss = (word: string, name: string) =>
  distance(word, name) <= (lettersOf(word) === lettersOf(name) ? 2 : 1);
const lettersOf = (word: string) => word.split('').sort().join('');

export const mayHoldCommand = (body: string) => /\/slipway/i.test(body);
