import { logFileOf } from '../../local/state/state.ts';
import { lastClosed, unlandedWork, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { commandLine } from '../../schema/shell.ts';
import type { HoldRule, WaitOf } from '../../schema/wait.ts';
import type { ViewContext } from '../../views/context.ts';
import { findingLine, stillOpen } from '../../views/sections/findings.ts';
import { holdCause } from '../../views/sections/holds.ts';
import { attemptOf, spendInFull, statusLine } from '../../views/sections/status-line.ts';
import { codeBlock, plainLines } from '../../views/text/escape.ts';
import { blocks, section } from '../../views/text/markdown.ts';
import { taskName } from '../../views/text/names.ts';
import type { LocalStack } from '../local-stack.ts';

type Hold = WaitOf<'hold'>;

/** The job takes in new commits and variables only when the command starts. */
const restarting = (step: string) => `Press Ctrl-C, ${step}, and run the same command again.`;
const configuring = (change: string) => restarting(`commit ${change} in \`.github/slipway.yml\``);

/** What has to change on this machine before a retry can do any better. */
const FIRST: Partial<Record<HoldRule, string>> = {
  malformed: "Check the role's prompt and engine.",
  allowance: configuring('a higher `roles.<role>.allowance`'),
  lost: 'Find in the log why they were lost.',
  timeout: `Find what hangs in the log. If nothing does: ${configuring('a higher `roles.<role>.timeout`')}`,
  credential: restarting('put a valid key in the environment'),
  unequipped: restarting('install what is missing'),
  config: configuring('a correction'),
};

/** A hold, for someone with a terminal and no pull request. The verdicts that led to it are on the screen above. */
export function holdPage(context: ViewContext, hold: Hold): string {
  const { task, rule, detail = '' } = hold;
  return blocks(
    statusLine(context, task && taskName(task), 'held', task && attemptOf(context, task)),
    `## ${holdCause(hold)}`,
    codeBlock(plainLines(detail, 4000), Infinity),
    section('Still open', ...stillOpen(context.ledger, task).map((finding) => `- ${findingLine(finding)}`)),
    `**Spend:** ${spendInFull(context)}`,
    FIRST[rule] && `**First:** ${FIRST[rule]}`,
  );
}

/** Lines to copy, which must not be wrapped. */
export function holdPointers({ standIn, gitDir }: LocalStack, ledger: Ledger, { task }: Hold): string[] {
  const run = lastClosed(ledger, task)?.binding?.run;
  const work = task && unlandedWork(ledger, task);
  const fetch = work && commandLine(['git', 'fetch', '--quiet', gitDir, work]);
  return [
    ...(run ? [`Log of the last run: ${logFileOf(standIn, standIn.db.runs.get(run).jobId)}`] : []),
    ...(fetch ? [`To read the held work: ${fetch} && git diff ${ledger.base.slice(0, 12)} FETCH_HEAD`] : []),
  ];
}
