import { basename } from 'node:path';
import { z } from 'zod';
import { isForTagsOnly, parseWorkflow, Triggers } from '../../../schema/parse/workflow.ts';
import { describeProblem } from '../../../schema/problem.ts';
import { quoteIfNeeded } from '../../../schema/shell.ts';
import { publishes, splitCommands } from '../../../toolchains/common/effects.ts';
import type { Worktree } from '../worktree.ts';

/** A command that the repository's CI runs. */
export interface CiCommand {
  run: string;
  source: string;
  /** Why it cannot run in a plain checkout. */
  obstacle?: string;
}

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String).nullish();
const RunSettings = z.object({ shell: Text, 'working-directory': Text });
const shared = { name: Text, env: z.unknown().optional() };
const conditional = { if: Text, 'continue-on-error': Text, uses: Text };
const scope = { permissions: z.unknown().optional(), defaults: z.object({ run: RunSettings.nullish() }).nullish() };

const Step = RunSettings.extend({ ...shared, ...conditional, run: Text });
const Job = z.looseObject({ ...shared, ...conditional, ...scope, steps: z.array(Step).default([]) });
const Workflow = z.object({ ...shared, ...scope, on: Triggers, jobs: z.record(z.string(), Job) });
type Step = z.infer<typeof Step>;
type Job = z.infer<typeof Job>;
type Workflow = z.infer<typeof Workflow>;

const Variables = z.record(z.string(), Text).catch({});
const SECRET = /\bsecrets\.|github\.token/;
const INSTALLS_TOOL =
  /\b(sudo|apt|apt-get|brew|curl|wget|docker|(playwright|cargo|go) install)\b|\binstall (-g|--global)\b/;
const PREPARES = /setup-(deno|graalvm|chrome)|install-action|rust-toolchain@(nightly|miri)/;
const SAYS_ONLY = /^(echo|printf|set|ls|pwd|exit)\b|\s(--version|-v|version)$|^(npm|git|yarn|pnpm) config\b/;

const json = (...values: unknown[]) => JSON.stringify(values);

/** The commands of the workflows that run on pull requests and on pushes to branches, and the files that were unreadable. */
export function readCi(tree: Worktree) {
  const workflows = new Map<string, Workflow>();
  const problems: string[] = [];
  for (const file of tree.list('.github/workflows').filter((path) => /\.ya?ml$/.test(path))) {
    const parsed = parseWorkflow(file, tree.bytes(file), Workflow);
    if (parsed.ok) workflows.set(file, parsed.value);
    else problems.push(...parsed.problems.map(describeProblem));
  }

  function commandsOf(file: string, onPulls: boolean, callers: string[], inherited?: string): CiCommand[] {
    const workflow = workflows.get(file);
    if (!workflow || callers.includes(file)) return [];
    return Object.entries(workflow.jobs).flatMap(([id, job]) => {
      const obstacle = inherited ?? jobObstacle(workflow, id, job, onPulls);
      if (job.uses) return commandsOf(job.uses.replace(/^[.$]\//, ''), onPulls, [...callers, file], obstacle);
      const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
      return job.steps.flatMap((step, index) =>
        commandsOfStep(
          step,
          basename(file),
          obstacle ?? stepObstacle({ ...defaults, ...step }, job.steps.slice(0, index)),
        ),
      );
    });
  }

  const commands = [...workflows].flatMap(([file, { on }]) => {
    const onPulls = 'pull_request' in on || 'merge_group' in on;
    return onPulls || ('push' in on && !isForTagsOnly(on.push)) ? commandsOf(file, onPulls, []) : [];
  });
  return { commands, problems };
}

function commandsOfStep({ run, env }: Step, source: string, obstacle: string | undefined): CiCommand[] {
  const commands = splitCommands(run ?? '').filter((command) => !SAYS_ONLY.test(command));
  if (commands.length === 0) return [];
  // Its lines depend on each other, so none is taken alone.
  if (commands.some((command) => /[$`|<>&]|^(cd|pushd|export|source|\.|if|for|while|case)\s/.test(command))) {
    const run = commands.length > 1 ? `${commands[0]} …` : commands.join('');
    return [{ run, source, obstacle: obstacle ?? 'needs the shell or the variables of its job' }];
  }
  const assignments = Object.entries(Variables.parse(env)).map(
    ([name, value]) => `${name}=${value ? quoteIfNeeded(value) : ''} `,
  );
  const why = obstacle ?? (commands.some(publishes) ? 'publishes' : undefined);
  return commands.map((command) => ({ run: `${why ? '' : assignments.join('')}${command}`, source, obstacle: why }));
}

function jobObstacle(workflow: Workflow, id: string, job: Job, onPulls: boolean): string | undefined {
  const permissions = json(job.permissions ?? workflow.permissions);
  // Where only a push starts it, a job with a secret or the right to write is there to change something.
  const changes =
    publishes(workflow.name ?? '') ||
    SECRET.test(json(job)) ||
    /"(contents|id-token|packages|pages)":"write|write-all/.test(permissions);
  if (job.environment || publishes(`${id} ${job.name}`) || (!onPulls && changes)) return 'is in a job that publishes';
  if (SECRET.test(json(workflow.env, job.env))) return 'needs a secret';
  if (job.services || job.container) return 'needs a container';
  if (/windows/i.test(json(job['runs-on']))) return 'runs on Windows';
  return conditionObstacle(job);
}

function stepObstacle(step: Step, earlier: Step[]): string | undefined {
  const used = json(step.run, step.env);
  if (SECRET.test(used)) return 'needs a secret';
  if (used.includes('${{')) return 'needs an expression';
  if (!/^\.?\/?$/.test(step['working-directory'] ?? '')) return 'runs in another folder';
  if (!/^(ba)?sh\b/.test(step.shell ?? 'bash')) return 'needs another shell';
  if (earlier.some(({ run }) => /(?<!&)& *$/m.test(run ?? ''))) return 'needs a server that its job starts';
  const needsTool = earlier.some(({ run, uses }) => INSTALLS_TOOL.test(run ?? '') || PREPARES.test(uses ?? ''));
  return conditionObstacle(step) ?? (needsTool ? 'needs a tool that its job installs' : undefined);
}

function conditionObstacle({ if: condition, 'continue-on-error': mayFail }: Job | Step): string | undefined {
  if (mayFail === 'true') return 'is allowed to fail';
  const text = condition ?? '';
  const byEvent = /github\.ref|event_name/.test(text) && !/(?<!!= *')pull_request/.test(text);
  const isSpecial = /^false$|label|failure\(\)|== *'(windows|nightly)/i.test(text);
  return byEvent || isSpecial ? 'does not run on every pull request' : undefined;
}
