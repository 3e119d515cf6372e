import type { Call } from '../../pipeline/effects.ts';
import type { Command } from '../../schema/command.ts';
import { parseCommand } from '../../schema/parse/command.ts';
import type { Reply } from './follow.ts';

export const HINTS: Record<Call['kind'], string> = {
  gate: 'Type "yes" to approve, or "revise" and what to change.',
  decision: "Type an option's number, or your own answer.",
  hold: 'Type the command, such as "retry" and any guidance.',
};

/** Ctrl-C takes the place of `pause` and `cancel`. */
const STEERING: Command['name'][] = ['revise', 'replan', 'answer', 'retry', 'budget', 'signoff', 'status'];

/** What a typed line asks for. Anything unclear asks for nothing: a typo must neither approve nor spend. */
export function readReply(call: Call, line: string): Reply | undefined {
  if (call.kind === 'gate' && /^y(es)?$/i.test(line)) return { approve: true };
  const lead = call.kind === 'decision' ? `/slipway answer ${call.id}` : '/slipway';
  const comment = /^\/slipway\b/i.test(line) ? line : `${lead} ${line}`;
  const command = parseCommand(comment);
  return command && STEERING.includes(command.name) ? { comment } : undefined;
}
