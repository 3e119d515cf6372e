import { closest, distance } from 'fastest-levenshtein';
import type { Command } from '../command.ts';
import { isIntricate } from './intricacy.ts';
import { blankNodes } from './markdown.ts';
import { blank } from './spans.ts';
import { visibleText } from './visible-text.ts';

export const COMMAND_NAMES = [
  'start',
  'prd',
  'plan',
  'build',
  'eval',
  'docs',
  'status',
  'revise',
  'answer',
  'retry',
  'replan',
  'pause',
  'resume',
  'cancel',
  'budget',
  'signoff',
  'doctor',
  'help',
] as const;
type CommandName = (typeof COMMAND_NAMES)[number];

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
  const text = unquote(rest);
  const line = firstLine(rest);
  switch (name) {
    case 'start':
    case 'prd':
    case 'docs':
    case 'replan':
      return { name, text };
    case 'revise':
      return text ? { name, text } : undefined;
    case 'plan':
    case 'build':
    case 'eval': {
      const path = pathIn(line);
      if (path) return { name, path };
      // "build a habit tracker" is a concept.
      if (name === 'build' && line) return { name: 'start', text: `build ${rest.trim()}` };
      return name === 'plan' && !line ? { name } : undefined;
    }
    case 'answer': {
      const [word, answer] = firstWord(rest.trim());
      const decision = bare(word).toLowerCase();
      if (!/^d\d+$/.test(decision)) return text ? { name, text } : undefined;
      return answer ? { name, decision, text: unquote(answer) } : undefined;
    }
    case 'retry': {
      const [word, guidance] = firstWord(text.replace(/^sprint[\s-]*(?=\d)/i, ''));
      const sprint = /^#?(\d{1,6})$/.exec(bare(word))?.[1];
      return sprint ? { name, sprint: Number(sprint), text: unquote(guidance) } : { name, text };
    }
    case 'budget': {
      const dollars = Number(/^\$? ?(\d{1,6}(?:\.\d\d?)?)(?: ?(?:\$|usd|dollars))?$/i.exec(bare(line))?.[1]);
      return dollars > 0 ? { name, dollars } : undefined;
    }
    case 'signoff': {
      const login = /^@?([a-z\d][\w-]{0,38})$/i.exec(bare(firstWord(line)[0]))?.[1];
      return login ? { name, login } : undefined;
    }
    case 'cancel':
      // Whoever names a sprint does not mean the whole job.
      return /\bsprints?\b|^\W*\d+\W*$/i.test(line) ? undefined : { name };
    default:
      return { name };
  }
}

/** Several words are a path only if they are quoted or end like a file's name. */
function pathIn(line: string): string | undefined {
  const path = unquote(line);
  const isPath = path !== line || !/\s/.test(path) || /\.(ya?ml|md|txt)$/i.test(path);
  return isPath ? path.replace(/^\.\/(?=.)/, '') : undefined;
}

function firstWord(text: string): [word: string, rest: string] {
  const end = text.search(/\s|$/);
  return [text.slice(0, end), text.slice(end)];
}

const firstLine = (text: string) => text.replace(/\n[^]*/, '').trim();
const unquote = (text: string) => text.trim().replace(/^(?:["“]([^"“”]*)["”]|['‘]([^'‘’]*)['’]|`([^`]*)`)$/, '$1$2$3');
const bare = (word: string) => unquote(word.replace(/[.,:!?]$/, ''));

const completionOf = (word: string) => COMMAND_NAMES.find((name) => word.length > 2 && name.startsWith(word));

/** The closest name, if two thirds of the word are right. */
function likenessOf(word: string) {
  const name = closest(word, COMMAND_NAMES);
  return distance(word, name) <= word.length / 3 ? name : undefined;
}

/** One letter wrong, or two swapped. */
const isNearMiss = (word: string, name: string) =>
  distance(word, name) <= (lettersOf(word) === lettersOf(name) ? 2 : 1);
const lettersOf = (word: string) => word.split('').sort().join('');

export const mayHoldCommand = (body: string) => /\/slipway/i.test(body);
