#!/usr/bin/env node
// Each command's code is imported only when it runs, so that `--help` and `status` start at once.
import { Command, Option } from 'commander';
import { DEFAULT_ENGINE, ENGINE_IDS, ENGINES, secretChoices } from '../schema/engine.ts';
import { RUNNER_ACCOUNT } from '../schema/runner-account.ts';
import { VERSION } from '../schema/version.ts';
import { accountName, actionReference, issueNumber, login, portNumber, runnerCount, webAddress } from './arguments.ts';

const REPO = ['--repo <owner/name>', "the repository (default: this clone's remote)"] as const;
const system = (description: string) => new Option('--os <system>', description).choices(['macos', 'linux']);

const program = new Command('slipway')
  .description('Open an issue with a concept; get one pull request with a PRD, a plan, tested code and docs.')
  .version(VERSION)
  .helpCommand(false)
  .showHelpAfterError('Add --help to see how the command is used.');

program.commandsGroup('Try it on this machine, with no GitHub:');

program
  .command('demo')
  .summary('watch a scripted agent ship a small product; needs no key')
  .description('Take one concept down the whole line with a scripted agent. It needs no key and no network.')
  .action(async () => (await import('./demo.ts')).demo());

program
  .command('local')
  .summary('take a concept down the whole line, with real agents')
  .description(
    'Run a job on a copy of what is committed in a repository, and answer its gates here. The result is a branch: ' +
      'your working tree is never touched. Ctrl-C saves, and the same command resumes. ' +
      `Set ${secretChoices(DEFAULT_ENGINE)} first.`,
  )
  .argument('[concept]', 'what to build, in quotes')
  .option('--repo <folder>', 'the repository (default: this one)')
  .option('--state <folder>', 'where to keep everything (default: under SLIPWAY_HOME; with --serve, nowhere)')
  .option('--serve', "instead of running a job, serve the copy through GitHub's API until stopped")
  .option('--json', 'with --serve, print { api, repo, clone, tokens }')
  .action(async (concept, options) => (await import('./local.ts')).local(concept, options));

program.commandsGroup('Set up, in this order (each is safe to run again):');

program
  .command('setup')
  .summary('register your private GitHub App')
  .description('Register a private GitHub App, and store its secrets in SLIPWAY_HOME (default: ~/.config/slipway).')
  .option('--org <login>', 'register it under the organisation that owns your repositories', login)
  .option('--url <address>', "receive webhooks at this host's public address, instead of polling", webAddress)
  .option('--service', 'install `slipway serve` as a launchd or systemd service (uses sudo)')
  .option('--port <number>', 'the local port of the registration page, for an SSH tunnel; 0 picks one', portNumber, 0)
  .option('--no-open', "print the page's address without opening a browser")
  .action(async (options) => (await import('./setup.ts')).setup(options));

program
  .command('init')
  .summary('add the workflow, configuration and issue form to a repository')
  .description("Write Slipway's files under .github/ in this clone. Run again, it upgrades them and keeps your edits.")
  .addOption(system("the runners' system (default: as last time, or macos)"))
  .option('--action <reference>', 'use owner/repo/action@sha; "copy" goes back to the runner\'s', actionReference)
  .action(async (options) => (await import('./init.ts')).init(options));

const runner = program
  .command('runner')
  .summary('prepare this machine to run the agents')
  .description(
    'Create an account for agents, install the Action, the agent program and a browser, and start runners at boot. Uses sudo.',
  )
  .option(...REPO)
  .addOption(new Option('--org <login>', 'serve a whole organisation instead').argParser(login).conflicts('repo'))
  .option('--count <number>', 'how many runners', runnerCount, 3)
  .option('--account <name>', 'the account that they run under', accountName, RUNNER_ACCOUNT)
  .addOption(
    new Option('--action-only', 'only install the Action, for runners that you registered').conflicts(['repo', 'org']),
  )
  .option('--dry-run', 'print the steps and change nothing')
  .addOption(system('with --dry-run, the system to print them for'))
  .action(async (options) => (await import('./runner.ts')).runner(options));
for (const id of ENGINE_IDS.filter((id) => id !== DEFAULT_ENGINE)) {
  const description = `install ${ENGINES[id].name} as well as ${ENGINES[DEFAULT_ENGINE].name}`;
  // Commander would store a hyphenated id in camel case.
  runner.addOption(new Option(`--${id}`, description).implies({ [id]: true }).conflicts('actionOnly'));
}

program
  .command('serve')
  .summary('run the App')
  .description('Run the App until SIGTERM or SIGINT. Settings come from the environment, over what `setup` stored.')
  .action(async () => (await import('./serve.ts')).serve());

program
  .command('doctor')
  .summary('check the set-up, and say how to fix what is wrong')
  .description(
    'Check the App and the repository; exit 1 on a failure. `/slipway doctor` on an issue checks the runner.',
  )
  .option(...REPO)
  .option('--runner', 'instead, try ordinary work in the sandboxes on this machine; needs no GitHub and no key')
  .option('--json', 'print a list of { name, status, detail, fix }')
  .action(async (options) => (await import('./doctor.ts')).doctor(options));

program.commandsGroup('Run and follow jobs:');

program
  .command('status')
  .summary("show a job's stage, sprints, spend and what it waits for")
  .description("Fetch and show a job's status, in any clone of its repository. Exits 3 if there is no such job.")
  .argument('<issue>', "the issue's number", issueNumber)
  .option('--json', 'print status.json')
  .action(async (issue, options) => (await import('./status.ts')).status(issue, options));

program
  .command('report')
  .summary("chart a job's timeline, or sum up holds, attempts, time and spend across jobs")
  .description('Report on one job, or on all, in any clone of the repository. Exits 3 if there is no such job.')
  .argument('[issue]', "the issue's number (default: every job)", issueNumber)
  .option('--json', 'print the figures as JSON')
  .option('--html <file>', 'write one self-contained page, with a Gantt chart for each job')
  .action(async (issue, options) => (await import('./report.ts')).report(issue, options));

program
  .command('check')
  .summary('validate a configuration, contract, plan or PRD')
  .description('Show what Slipway understands from a file. If it is wrong, name the file and line, and exit 1.')
  .argument('<path>', 'a file such as .github/slipway.yml, or a folder of them')
  .action(async (path) => (await import('./check.ts')).check(path));

program
  .command('schema')
  .summary("print the configuration's JSON Schema, for editors")
  .description('Print the JSON Schema of .github/slipway.yml.')
  .action(async () =>
    console.log(JSON.stringify((await import('../schema/parse/config.ts')).configJsonSchema(), null, 2)),
  );

try {
  await program.parseAsync();
} catch (error) {
  const brief = error instanceof Error && process.env.LOG_LEVEL !== 'debug';
  console.error('slipway:', brief ? error.message : error);
  // Node's own errors name the file, but no fix.
  if (brief && 'path' in error) console.error('Check that path: its folders must exist, and be open to this account.');
  process.exit(1);
}
