import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import type { PersonWait } from '../../pipeline/output/effects.ts';
import type { Command } from '../../schema/command.ts';
import { parseCommand } from '../../schema/parse/command.ts';
import type { HoldRule } from '../../schema/wait.ts';
import { holdCommands } from '../../views/sections/holds.ts';
import type { TypedReply } from './follow.ts';

const HOLD_REPLIES: Partial<Record<HoldRule, string>> = {
  alarm: 'Type "retry" to go on up to the stop, or "budget" and a new stop in dollars.',
  stop: 'Type "budget" and a higher stop in dollars. Nothing else lifts it.',
};

export function hintFor(ledger: Ledger, wait: PersonWait): string {
  if (wait.kind === 'gate') return 'Type "yes" to approve, or "revise" and what to change.';
  if (wait.kind === 'decision') return "Type an option's number, or your own answer.";
  const commands = holdCommands(ledger, wait).map((command) => `"${command}"`);
  const usual = commands.length > 0 ? `Type ${commands.join(' or ')}, and any guidance.` : 'The hold lifts itself.';
  return HOLD_REPLIES[wait.rule] ?? usual;
}

/** Ctrl-C takes the place of `pause` and `cancel`. */
const STEERING: Command['name'][] = ['revise', 'replan', 'answer', 'retry', 'budget', 'signoff', 'status'];

/** What a typed line asks for. Anything unclear asks for nothing: a typo must neither approve nor spend. */
export function readReply(wait: PersonWait, line: string): TypedReply | undefined {
  if (wait.kind === 'gate' && /^y(es)?$/i.test(line)) return { approve: true };
  const lead = wait.kind === 'decision' ? `/slipway answer ${wait.id}` : '/slipway';
  const comment = /^\/slipway\b/i.test(line) ? line : `${lead} ${line}`;
  const command = parseCommand(comment);
  return command && STEERING.includes(command.name) ? { comment } : undefined;
}
