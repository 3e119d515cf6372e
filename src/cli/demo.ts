import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import colors from 'picocolors';
import { git } from '../git/git.ts';
import { seedRepository } from './demo/seed.ts';
import { findTools, missingToolNotes, type Tools } from './demo/tools.ts';
import { INTERRUPTED, interruption } from './interruption.ts';
import { startLocalStack } from './local-stack.ts';
import { followJob, type AskPerson } from './local/follow.ts';
import { Keyboard, NobodyThere } from './local/keyboard.ts';
import { ownerOf } from './local/owner.ts';

const CONCEPT = "A tiny command that shows tonight's moon in the terminal.";
const INTRODUCTION = `${colors.bold('The agent in this demo is scripted.')} It calls no model, and needs no key or network.
The rest is real: the App, the Action, git and every check, against a local stand-in for GitHub.`;

export async function demo(): Promise<void> {
  const signal = interruption();
  const tools = await findTools();
  console.log([INTRODUCTION, ...missingToolNotes(tools), '', `Opening an issue: "${CONCEPT}"`, ''].join('\n'));

  const folder = await mkdtemp(join(tmpdir(), 'slipway-demo-'));
  const [product, stateDir] = [join(folder, 'moon'), join(folder, 'state')];
  try {
    await ship(product, stateDir, tools, signal);
  } catch (error) {
    if (!signal.aborted && !(error instanceof NobodyThere)) throw error;
    await rm(folder, { recursive: true, force: true });
    process.exitCode = INTERRUPTED;
    return;
  }
  await rm(stateDir, { recursive: true, force: true });

  await show(product, ['--test', '--test-reporter=spec']);
  await show(product, ['moon.js']);
  console.log(`\nThe shipped product and its passing tests are in ${colors.bold(product)}`);
  if (tools.browser) console.log('Its landing page is docs/index.html.');
  console.log('Next, with real agents, in a repository of yours: slipway local "<your concept>"');
}

async function ship(product: string, stateDir: string, tools: Tools, signal: AbortSignal): Promise<void> {
  const config = await seedRepository(product, tools);
  // None of the account's keys or settings.
  const env = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    CHROME_PATH: tools.browser,
    npm_config_update_notifier: 'false',
  };
  const stack = await startLocalStack({ from: product, config, stateDir, env });
  const keyboard = process.stdin.isTTY ? new Keyboard() : undefined;
  try {
    const { issue } = await ownerOf(stack).issueFor(CONCEPT);
    await followJob(stack, issue, approver(keyboard, stateDir), signal);
    await git(['pull', '--ff-only', stack.gitDir, 'main'], { cwd: product });
  } finally {
    keyboard?.close();
    await stack.close();
  }
}

const approver =
  (keyboard: Keyboard | undefined, stateDir: string): AskPerson =>
  async (wait, _ledger, signal) => {
    if (wait.kind !== 'gate') throw new Error(`The demo should not have stopped here. Its logs are in ${stateDir}.`);
    if (keyboard) await keyboard.ask('Press Enter to approve, or Ctrl-C to stop. ', signal);
    else console.log('There is no terminal to ask, so the demo approves for you.\n');
    return { approve: true };
  };

async function show(cwd: string, args: string[]): Promise<void> {
  console.log(colors.dim(`\n$ node ${args[0]}`));
  await execa(process.execPath, args, { cwd, stdout: 'inherit', stderr: 'inherit' });
}
