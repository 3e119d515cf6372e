import { fail, ok, warn, type Diagnosis } from '../../schema/diagnosis.ts';
import type { CheckResult } from '../../schema/result.ts';
import { runChecks } from '../checks/repeated-checks.ts';
import type { OrderContext } from '../execution.ts';
import { failureText, IN_CLAUDE, runInClaude } from './shells.ts';

const FIX =
  'Run it in a fresh clone of the default branch. If it passes there, give the runner what it lacks: a program, a host in `sandbox.network`, or a variable in `sandbox.env`.';

/** Runs the repository's own commands on the order's commit as checks, and those that pass as Claude Code would too. */
export async function tryProjectCommands(context: OrderContext, usesClaude: boolean): Promise<Diagnosis[]> {
  const { order, dirs, store, deadline } = context;
  if (order.checks.length === 0) return [];
  const results: CheckResult[] = [];
  try {
    const checkout = await dirs.checkOut('work', order, store, order.commit);
    await runChecks(order.checks, { ...context, ...checkout, label: 'check' }, results);
    const diagnoses = results.map((result) => ({ name: nameOf(result), ...verdict(result) }));

    const repeated = results.filter(
      ({ kind, status }) => status === 'passed' && kind !== 'setup' && kind !== 'service',
    );
    if (!usesClaude || repeated.length === 0) return diagnoses;
    // Claude Code runs git outside its sandbox.
    checkout.services.pause();
    await checkout.workspace.renewGit();
    checkout.services.resume();
    const outcomes = await runInClaude(
      repeated.map(({ run }) => run),
      { dirs, launcher: checkout.launcher, deadline },
      order.commandMinutes,
    );
    // Before they are cut, which could leave half of a secret.
    const scrubbed = await context.artifact.scrubber.value(outcomes);
    const inClaude = repeated.map((result, index) => {
      const { code, output = '' } = scrubbed[index] ?? {};
      const fix =
        'Builders cannot run it, though it will judge them. Give them a command that they can run, or use a Linux runner.';
      return {
        name: `${nameOf(result)}, ${IN_CLAUDE}`,
        ...(code === 0 ? ok('It passes.') : warn(failureText(output), fix)),
      };
    });
    return [...diagnoses, ...inClaude];
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    return [
      ...results.map((result) => ({ name: nameOf(result), ...verdict(result) })),
      {
        name: "The repository's commands",
        ...fail(failureText(why), 'Put right any other failure, then check again.'),
      },
    ];
  }
}

const nameOf = ({ name }: CheckResult) => `Command ${name}`;

function verdict({ status, output }: CheckResult) {
  if (status === 'passed') return ok('It passes on the default branch.');
  if (status === 'not-run') return warn('It was not run.', 'Put right the command before it.');
  if (status === 'flaky') return warn(failureText(output), 'It passed on another try. Make it pass every time.');
  return fail(failureText(output), FIX);
}
