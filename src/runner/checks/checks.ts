import { stripVTControlCharacters } from 'node:util';
import { countTests } from '../../guards/test-count.ts';
import { failingLines } from '../../schema/failing-lines.ts';
import type { Check } from '../../schema/order.ts';
import { isGreen, type CheckResult } from '../../schema/result.ts';
import type { CheckoutContext } from '../execution.ts';
import type { ProcessOutcome } from '../processes/launcher.ts';
import { log } from '../result/log.ts';
import { restoreDownloads } from '../workspace/dependencies.ts';
import { obstacleTo } from './obstacles.ts';
import { unrunTestFile } from './unrun-tests.ts';

const OUTPUT_CHARACTERS = 12_000;

export interface CheckContext extends CheckoutContext {
  /** Names this set of checks in the log and the evidence. */
  label: 'check' | 'baseline' | 'base';
  /** Called after each of the project's own commands. */
  afterCommand?: (check: Check) => Promise<void>;
}

type CheckOutcome = Omit<CheckResult, keyof Check>;
type Attempt = ProcessOutcome & { refused: string[] };

/**
 * Runs checks in order, once. `results` grows as they finish, so an early ending keeps what came before.
 * After a time-out, or a failed set-up or service, the rest are not run. Services are left running.
 */
export async function runOnce(checks: Check[], context: CheckContext, nth: number, results: CheckResult[] = []) {
  await restoreDownloads(checks, context);

  const services = checks.filter(({ kind }) => kind === 'service');
  const found = new Map<string, CheckOutcome>();
  const report = (check: Check, outcome: CheckOutcome) => {
    const result = { ...check, ...outcome };
    log(`${context.label} ${check.name}: ${result.status}${isGreen(result) ? '' : `\n${result.output}`}`);
    return result;
  };
  const logName = (check: Check) => `${context.label}-${checks.indexOf(check) + 1}${nth > 1 ? `-try-${nth}` : ''}.log`;

  for (const check of checks) {
    const blocker = results.find(blocksTheRest);
    // A set-up that could not connect may have failed for want of this very service.
    const mayBeCause = check.kind === 'service' && blocker?.obstacle?.kind === 'network';
    if (blocker && !mayBeCause) {
      results.push({ ...check, status: 'not-run', output: '', seconds: 0 });
      continue;
    }
    const outcome = found.get(check.run) ?? (await examine(check, services, logName(check), context));
    found.set(check.run, outcome);
    results.push(report(check, outcome));
    if (check.kind !== 'service' && check.kind !== 'verify') await context.afterCommand?.(check);
  }

  for (const check of services) {
    const ending = context.services.endingOf(check);
    if (!ending) continue;
    const outcome = await outcomeOf(check, { ...ending, refused: [] }, logName(check), context);
    results[checks.indexOf(check)] = report(check, { ...outcome, seconds: 0 });
  }
  return results;
}

/** What hung once would most likely hang the next command too. */
const blocksTheRest = (result: CheckResult) =>
  !isGreen(result) && (result.kind === 'setup' || result.kind === 'service' || result.obstacle?.kind === 'time');

async function examine(check: Check, services: Check[], logName: string, context: CheckContext): Promise<CheckOutcome> {
  const startedAt = performance.now();
  let tried = await attempt(check, context);
  // Set-up comes first, since it may install a service. One that also needs a service, to migrate it, has it this time.
  if (check.kind === 'setup' && services.length > 0 && statusOf(tried) === 'failed' && !tried.stopped) {
    for (const service of services) await attempt(service, context);
    tried = await attempt(check, context);
  }
  const seconds = Math.round(performance.now() - startedAt) / 1000;
  return { ...(await outcomeOf(check, tried, logName, context)), seconds, tests: countTests(tried.output) };
}

async function outcomeOf(check: Check, tried: Attempt, logName: string, { artifact, launcher }: CheckContext) {
  const { stopped, refused } = tried;
  const status = statusOf(tried);
  const printed = stripVTControlCharacters(tried.output);
  if (status === 'passed')
    return { status, output: (await artifact.addEvidence(logName, printed)).slice(-OUTPUT_CHARACTERS) };

  const notes = [
    refused.length > 0 &&
      `The sandbox refused connections to ${refused.join(', ')}. To allow a host, add it to \`sandbox.network\`.`,
    stopped &&
      check.kind !== 'service' &&
      'The command did not finish in time and was stopped. If it is only slow, raise `commands.timeout`.',
  ].filter(Boolean);
  const whole = await artifact.addEvidence(logName, [printed, ...notes].filter(Boolean).join('\n'));
  const output = whole
    .split('\n')
    .slice(0, -notes.length || undefined)
    .join('\n');
  const circumstances = {
    wasStopped: stopped !== undefined,
    refused: await artifact.scrubber.value(refused),
    sharesPorts: !launcher.sandbox.isolatesLoopback,
  };
  return { status, output: excerpt(whole), obstacle: obstacleTo({ ...check, status, output }, circumstances) };
}

/** The end of a failure's output. In a long run the failing tests may lie before it. */
function excerpt(output: string) {
  if (output.length <= OUTPUT_CHARACTERS) return output;
  return `${failingLines(output)}\n…\n${output.slice(-OUTPUT_CHARACTERS)}`;
}

async function attempt(check: Check, { workspace, launcher, services, deadline }: CheckContext): Promise<Attempt> {
  const { kind, run } = check;
  const refusedEarlier = launcher.sandbox.refused.length;
  await services.sharePorts();
  const outcome =
    kind === 'service' ? await services.start(check, deadline) : await services.run(check, deadline.forCommand());
  deadline.enforce();
  const refused = [...new Set(launcher.sandbox.refused.slice(refusedEarlier))].slice(0, 10);

  const file = statusOf(outcome) === 'passed' && (await unrunTestFile(run, outcome.output, workspace));
  if (!file) return { ...outcome, refused };
  const note = `None of the tests in ${file} ran, though node:test counts the file as a pass. Something that it imports ends the process early, such as an unguarded main() that calls process.exit(0).`;
  return { ...outcome, refused: [], code: 1, output: `${outcome.output}\n${note}` };
}

function statusOf({ code, stopped }: ProcessOutcome): CheckResult['status'] {
  if (stopped) return 'failed';
  if (code === 0) return 'passed';
  return code === 126 || code === 127 ? 'unstartable' : 'failed';
}
