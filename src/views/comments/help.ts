import type { Notice } from '../../schema/notice.ts';
import { codeSpan } from '../text/escape.ts';
import { blocks, collapsed, spaced, table } from '../text/markdown.ts';
import { command } from '../text/names.ts';

const COMMANDS: [usage: string, does: string][] = [
  ['start [concept]', 'Start a job from this issue'],
  ['prd', 'Start by writing a PRD'],
  ['plan [path]', "Start at the planner, from a PRD file or the issue's text"],
  ['build <path>', 'Start from existing contracts'],
  ['eval <path>', 'Judge existing code against a contract'],
  ['docs', 'Docs and design review only'],
  ['status', 'Show the stage, sprints, spend and blockers'],
  ['revise <text>', 'Request changes'],
  ['answer [decision] <text>', 'Settle a decision'],
  ['retry [sprint] [guidance]', 'Lift a hold, with fresh attempts'],
  ['replan [guidance]', 'Plan again, keeping what has landed'],
  ['pause', 'Start no more orders'],
  ['resume', 'Carry on after a pause or a cancel'],
  ['cancel', 'End the job and stop its orders'],
  ['budget <dollars>', 'Set a new stop (approvers)'],
  ['signoff <login>', 'Record a sign-off given elsewhere (approvers)'],
  ['doctor', 'Check the runner'],
  ['help', 'Show this list'],
];

export function helpComment({ typed, nearest }: Extract<Notice, { about: 'help' }>): string {
  const list = table(
    ['`/slipway …`', 'Does'],
    COMMANDS.map(([usage, does]) => [codeSpan(usage), does]),
  );
  if (!typed) return list;
  const [usage] = COMMANDS.find(([each]) => each.split(' ')[0] === nearest) ?? [];
  const advice = /^cancel\b/i.test(typed)
    ? `${command('cancel')} ends the whole job. To drop a sprint, use ${command('replan [guidance]')}.`
    : usage && `Did you mean ${command(usage)}?`;
  return blocks(
    spaced(`Not understood: ${codeSpan(`/slipway ${typed}`, 100)}.`, advice),
    collapsed('All commands', list),
  );
}
