import * as reads from './parse/arguments.ts';

/**
 * One that `starts` a job names its route, or leaves that to intake. One that `steers` a job adds facts, in
 * `pipeline/people/commands.ts`. One that `informs` needs no job, and is answered in `app/observe/commands.ts`.
 */
type CommandKind = 'starts' | 'steers' | 'informs';

/** `read` takes what follows the name, and gives nothing if that is wrong. `usage` and `does` are for `help`. */
const command = <Kind extends CommandKind, Given extends object>(
  kind: Kind,
  by: 'writer' | 'approver',
  read: (rest: string) => Given | undefined,
  usage: string,
  does: string,
) => ({ kind, by, read, usage, does });

/** What people can ask for with `/slipway …`. */
export const COMMANDS = {
  start: command('starts', 'writer', reads.anyText, '[concept]', 'Start a job from this issue'),
  prd: command('starts', 'writer', reads.anyText, '', 'Start by writing a PRD'),
  plan: command(
    'starts',
    'writer',
    reads.anyPath,
    '[path]',
    "Start at the planner, from a PRD file or the issue's text",
  ),
  build: command('starts', 'writer', reads.path, '<path>', 'Start from existing contracts'),
  eval: command('starts', 'writer', reads.path, '<path>', 'Judge existing code against a contract'),
  docs: command('starts', 'writer', reads.anyText, '', 'Docs and design review only'),
  status: command('informs', 'writer', reads.nothing, '', 'Show the stage, sprints, spend and blockers'),
  revise: command('steers', 'writer', reads.text, '<text>', 'Request changes'),
  answer: command('steers', 'writer', reads.decisionAndText, '[decision] <text>', 'Settle a decision'),
  retry: command('steers', 'writer', reads.sprintAndText, '[sprint] [guidance]', 'Lift a hold, with fresh attempts'),
  replan: command('steers', 'writer', reads.anyText, '[guidance]', 'Plan again, keeping what has landed'),
  pause: command('steers', 'writer', reads.nothing, '', 'Start no more orders'),
  resume: command('steers', 'writer', reads.nothing, '', 'Carry on after a pause or a cancel'),
  cancel: command('steers', 'writer', reads.noSprint, '', 'End the job and stop its orders'),
  budget: command('steers', 'approver', reads.dollars, '<dollars>', 'Set a new stop'),
  signoff: command('steers', 'approver', reads.login, '<login>', 'Record a sign-off given elsewhere'),
  waive: command('steers', 'approver', reads.check, '<check>', "Set aside someone else's check, for this code"),
  doctor: command('informs', 'writer', reads.nothing, '', 'Check the runner'),
  help: command('informs', 'writer', reads.nothing, '', 'Show this list'),
};

type Commands = typeof COMMANDS;
export type CommandName = keyof Commands;
export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];

export type CommandThat<Kind = CommandKind> = {
  [Name in CommandName]: Commands[Name]['kind'] extends Kind
    ? { name: Name } & NonNullable<ReturnType<Commands[Name]['read']>>
    : never;
}[CommandName];

/** `invalid` is unknown, or has a missing or bad argument. With `isUnread`, it was too intricate to parse. */
export type Command = CommandThat | { name: 'invalid'; typed: string; nearest?: CommandName; isUnread?: true };

export const isKind = <Kind extends CommandKind>(given: Command, kind: Kind): given is Command & CommandThat<Kind> =>
  given.name !== 'invalid' && COMMANDS[given.name].kind === kind;
