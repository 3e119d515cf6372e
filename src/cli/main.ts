#!/usr/bin/env node
// Each command's code is imported only when it runs, so that `--help` and `status` start at once.
import { Command, InvalidArgumentError } from 'commander';
import { VERSION } from '../schema/version.ts';

function issueNumber(text: string): number {
  if (!/^#?[1-9]\d{0,9}$/.test(text)) throw new InvalidArgumentError("Give the issue's number, such as 41.");
  return Number(text.replace('#', ''));
}

const program = new Command('slipway')
  .description('Open an issue with a concept; get one pull request with a PRD, a plan, tested code and docs.')
  .version(VERSION)
  .helpCommand(false)
  .showHelpAfterError('Add --help to see how the command is used.');

program.commandsGroup('Follow jobs:');

program
  .command('status')
  .summary("show a job's stage, sprints, spend and what it waits for")
  .description("Fetch and show a job's status, in any clone of its repository. Exits 3 if there is no such job.")
  .argument('<issue>', "the issue's number", issueNumber)
  .option('--json', 'print status.json')
  .action(async (issue, options) => (await import('./status.ts')).status(issue, options));

try {
  await program.parseAsync();
} catch (error) {
  const brief = error instanceof Error && process.env.LOG_LEVEL !== 'debug';
  console.error('slipway:', brief ? error.message : error);
  process.exit(1);
}
