import { countTests } from '../guards/test-count.ts';
import type { Check } from '../schema/order.ts';
import { type CheckResult, isGreen } from '../schema/result.ts';
import type { Artifact } from './artifact.ts';
import type { Deadline } from './deadline.ts';
import { isDownloadFailure } from './download-failure.ts';
import { Halt } from './halt.ts';
import { type Launcher, type Outcome, shell } from './launcher.ts';
import { log } from './log.ts';
import { unrunTestFile } from './unrun-tests.ts';
import type { Workspace } from './workspace/workspace.ts';

const OUTPUT_CHARACTERS = 12_000;
/** A check that hangs must leave time for the others, and for saying that it failed. */
export const CHECK_SHARE = 2 / 3;

export interface Bench {
  /** Names this set of checks in the log and the evidence. */
  label: 'check' | 'baseline';
  workspace: Workspace;
  launcher: Launcher;
  deadline: Deadline;
  artifact: Artifact;
}

type Finding = Omit<CheckResult, keyof Check>;

/** Runs checks in order, yielding each result. After a failed set-up the rest are not run. */
export async function* runChecks(checks: Check[], bench: Bench): AsyncGenerator<CheckResult> {
  const found = new Map<string, Finding>();
  let isSetUp = true;
  for (const [position, check] of checks.entries()) {
    if (!isSetUp) {
      yield { ...check, status: 'not-run', output: '', seconds: 0 };
      continue;
    }
    const finding = found.get(check.run) ?? (await examine(check, `${bench.label}-${position + 1}.log`, bench));
    found.set(check.run, finding);
    const result = { ...check, ...finding };
    log(`${bench.label} ${check.name}: ${result.status}${isGreen(result) ? '' : `\n${result.output}`}`);
    if (check.kind === 'setup' && !isGreen(result)) {
      if (isDownloadFailure(result.output))
        throw new Halt('lost', `Set-up could not download.\n${result.output.slice(-4000)}`);
      isSetUp = false;
    }
    yield result;
  }
}

async function examine(check: Check, logName: string, bench: Bench): Promise<Finding> {
  const startedAt = performance.now();
  const first = await attempt(check, bench);
  const last = statusOf(first) === 'failed' && !first.stopped ? await attempt(check, bench) : first;
  const status = last !== first && statusOf(last) === 'passed' ? 'flaky' : statusOf(last);
  const seconds = Math.round(performance.now() - startedAt) / 1000;
  // For a flake, the failure is what is worth reading.
  const output = await bench.artifact.addEvidence(logName, (status === 'flaky' ? first : last).output);
  return { status, output: output.slice(-OUTPUT_CHARACTERS), seconds, tests: countTests(last.output) };
}

async function attempt({ run }: Check, { workspace, launcher, deadline }: Bench): Promise<Outcome> {
  const { refused } = launcher.sandbox;
  const refusedEarlier = refused.length;
  const outcome = await launcher.run({ argv: shell(run), signal: deadline.share(CHECK_SHARE) });
  deadline.enforce();
  if (statusOf(outcome) === 'passed') {
    const file = await unrunTestFile(run, outcome.output, workspace);
    if (!file) return outcome;
    const note = `None of the tests in ${file} ran, though node:test counts the file as a pass. Something that it imports ends the process early, such as an unguarded main() that calls process.exit(0).`;
    return { ...outcome, code: 1, output: `${outcome.output}\n${note}` };
  }

  const hosts = [...new Set(refused.slice(refusedEarlier))].slice(0, 10).join(', ');
  const notes = [
    hosts && `The sandbox refused connections to ${hosts}. To allow a host, add it to \`sandbox.network\`.`,
    outcome.stopped &&
      "The command did not finish in time and was stopped. If it is only slow, raise the role's `timeout`.",
  ];
  return { ...outcome, output: [outcome.output, ...notes].filter(Boolean).join('\n') };
}

function statusOf({ code, stopped }: Outcome) {
  if (stopped) return 'failed';
  if (code === 0) return 'passed';
  return code === 126 || code === 127 ? 'unstartable' : 'failed';
}
