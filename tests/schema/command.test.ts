import { expect, test } from 'vitest';
import { parseCommand } from '../../src/schema/parse/command.ts';
import { helpComment } from '../../src/views/comments/help.ts';

test.each([
  ['/slipway', { name: 'help' }],
  ['Thanks!\r\n\r\n  /Slipway   STATUS. \r\n', { name: 'status' }],
  ['> /slipway cancel\n\n/slipway pause', { name: 'pause' }],
  ['/slipway cancel, please!', { name: 'cancel' }],
  ['/slipway cancel this job now\n\nWe no longer need the second sprint.', { name: 'cancel' }],
  ['/slipway cancel no longer needed', { name: 'cancel' }],
  ['/slipway pause until Monday', { name: 'pause' }],
  ['/slipway status ?', { name: 'status' }],
  ['/slipway start', { name: 'start', text: '' }],
  ['/slipway “a habit tracker”', { name: 'start', text: 'a habit tracker' }],
  ['/slipway build a habit tracker', { name: 'start', text: 'build a habit tracker' }],
  ['/slipway 家計簿アプリ', { name: 'start', text: '家計簿アプリ' }],
  ['/slipway plan\n\nAs described above.', { name: 'plan' }],
  ['/slipway plan `./docs/PRD.md`', { name: 'plan', path: 'docs/PRD.md' }],
  ['/slipway build "my sprints/Été"\nThanks', { name: 'build', path: 'my sprints/Été' }],
  ['/slipway eval s.yml', { name: 'eval', path: 's.yml' }],
  ['/slipway revise Use:\r\n```\r\nx\r\n```\r\n<!-- no -->', { name: 'revise', text: 'Use:\n```\nx\n```' }],
  ['/slipway answer D2: "SQLite"', { name: 'answer', decision: 'd2', text: 'SQLite' }],
  ['/slipway answer 2', { name: 'answer', text: '2' }],
  ['/slipway retry', { name: 'retry', text: '' }],
  ['/slipway retry sprint-002 use a map', { name: 'retry', sprint: 2, text: 'use a map' }],
  ['/slipway retry 2nd time lucky', { name: 'retry', text: '2nd time lucky' }],
  ['/slipway budget $40.50', { name: 'budget', dollars: 40.5 }],
  ['/slipway signoff @A-b', { name: 'signoff', login: 'A-b' }],
])('reads %j', (body, command) => expect(parseCommand(body)).toEqual(command));

test.each([
  ['stauts', 'status'],
  ['retyr 2', 'retry'],
  ['sign-off @a', 'signoff'],
  ['cancelled', 'cancel'],
  ['budget 1,000', 'budget'],
  ['budget -5', 'budget'],
  ['build', 'build'],
  ['answer d1', 'answer'],
  ['revise', 'revise'],
  ['cancel the second sprint please', 'cancel'],
  ['cancel #2', 'cancel'],
  ['stat', 'status'],
  ['star', 'start'],
  ['approve', undefined],
])('answers %j with help on %s', (typed, nearest) => {
  expect(parseCommand(`/slipway ${typed}`)).toMatchObject({ name: 'invalid', nearest });
});

test.each([
  'Type /slipway cancel to stop.',
  '/slipways cancel',
  '`/slipway cancel`',
  '`x` /slipway cancel',
  '```\n/slipway cancel\n```',
  '~~~\n/slipway cancel',
  '    /slipway cancel',
  '> Earlier:\n/slipway cancel',
  '<!--\n/slipway cancel\n-->',
  '<div><!--\n\n/slipway cancel\n\n--></div>',
  '<blockquote>\n\n/slipway cancel\n\n</blockquote>',
])('ignores %j', (body) => expect(parseCommand(body)).toBeUndefined());

test('help does not offer to cancel everything to someone who asked for less', () => {
  const help = (typed) => helpComment({ about: 'help', typed, nearest: 'cancel' });
  expect(help('Cancel sprint 2')).toContain('`/slipway cancel` ends the whole job');
  expect(help('cancle')).toContain('Did you mean `/slipway cancel`?');
});
