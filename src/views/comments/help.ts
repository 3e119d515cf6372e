import { COMMAND_NAMES, COMMANDS, type CommandName } from '../../schema/command.ts';
import type { Notice } from '../../schema/notice.ts';
import { codeSpan } from '../text/escape.ts';
import { blocks, collapsed, spaced, table } from '../text/markdown.ts';
import { command } from '../text/names.ts';

const usageOf = (name: CommandName) => spaced(name, COMMANDS[name].usage);
const describe = (name: CommandName) => spaced(COMMANDS[name].does, COMMANDS[name].by === 'approver' && '(approvers)');

export function helpComment({ typed, nearest }: Extract<Notice, { about: 'help' }>): string {
  const list = table(
    ['`/slipway …`', 'Does'],
    COMMAND_NAMES.map((name) => [codeSpan(usageOf(name)), describe(name)]),
  );
  if (!typed) return list;
  const meant = COMMAND_NAMES.find((name) => name === nearest);
  const advice = /^cancel\b/i.test(typed)
    ? `${command('cancel')} ends the whole job. To drop a sprint, use ${command('replan [guidance]')}.`
    : meant && `Did you mean ${command(usageOf(meant))}?`;
  return blocks(
    spaced(`Not understood: ${codeSpan(`/slipway ${typed}`, 100)}.`, advice),
    collapsed('All commands', list),
  );
}
