import { join } from 'node:path';
import { homeOf } from '../../host/home.ts';
import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import { keyOf } from '../../schema/hash.ts';
import { describeProblem } from '../../schema/problem.ts';
import { dollars } from '../../views/text/units.ts';
import { INTERRUPTED, interruption } from '../interruption.ts';
import { startLocalStack, type LocalStack } from '../local-stack.ts';
import { followJob, type AskPerson } from './follow.ts';
import { holdPointers } from './hold.ts';
import { Keyboard, NobodyThere } from './keyboard.ts';
import { ownerOf, requireApprover } from './owner.ts';
import type { Project } from './project.ts';
import { hintFor, readReply } from './replies.ts';
import { catchUp, deliverBranch } from './result-branch.ts';
import { requireCredentials } from './runner-settings.ts';

const UNANSWERED = 2;

/** One job from concept to branch, answered in the terminal. Its state is found again by repository and concept. */
export async function runConcept(project: Project, concept: string, state: string | undefined): Promise<void> {
  if (!project.config.ok) throw new Error(project.config.problems.map(describeProblem).join('\n'));
  const config = project.config.value;
  requireApprover(config);
  requireCredentials(process.env, config);

  const signal = interruption();
  const stateDir = state ?? join(homeOf(process.env).dir, 'local', keyOf(project.gitDir, concept));
  const stack = await startLocalStack({ from: project.root, config, stateDir, env: process.env });
  const keyboard = new Keyboard();
  try {
    await catchUp(project, stack);
    const { issue, isNew } = await ownerOf(stack).issueFor(concept);
    console.log(`${isNew ? 'Working on a copy of what is committed in' : 'Resuming the job for'} ${project.root}.`);
    console.log(`Agents may spend up to ${dollars(config.budget.stop)}. Ctrl-C saves the job in ${stateDir}.\n`);

    const ledger = await followJob(stack, issue, askAtKeyboard(keyboard, project, stack), signal);
    console.log(`\nSpent ${dollars(ledger.spentUsd)}. ${await whereToLook(project, stack, ledger)}`.trimEnd());
  } catch (error) {
    if (!signal.aborted && !(error instanceof NobodyThere)) throw error;
    console.log(`\n${signal.aborted ? 'Saving the job' : 'No answer came'}. Run the same command to resume.`);
    process.exitCode = signal.aborted ? INTERRUPTED : UNANSWERED;
  } finally {
    keyboard.close();
    await stack.close();
  }
}

const askAtKeyboard =
  (keyboard: Keyboard, project: Project, stack: LocalStack): AskPerson =>
  async (wait, ledger, signal) => {
    if (wait.kind === 'hold') for (const line of holdPointers(stack, ledger, wait)) console.log(line);
    if (ledger.head.pushed) console.log(await whereToLook(project, stack, ledger));
    for (;;) {
      const reply = readReply(wait, await keyboard.ask(`${hintFor(ledger, wait)}\n> `, signal));
      if (reply) return reply;
    }
  };

async function whereToLook(project: Project, stack: LocalStack, ledger: Ledger): Promise<string> {
  if (!ledger.head.pushed) return '';
  const branch = await deliverBranch(project, stack, ledger);
  return ledger.end?.how === 'shipped'
    ? `The result is the branch ${branch}. To take it: git merge ${branch}`
    : `To read the work so far: git diff ${ledger.base.slice(0, 12)} ${branch}`;
}
