import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { AgentOrder } from '../../schema/order.ts';
import { quote } from '../../schema/shell.ts';
import { runClaude } from '../engines/claude.ts';
import type { Deadline } from '../processes/deadline.ts';
import { shell, type Launcher, type ProcessOutcome } from '../processes/launcher.ts';
import type { OrderDirs } from '../workspace/order-dirs.ts';
import { startScriptedModel } from './scripted-model.ts';

export type Outcome = Pick<ProcessOutcome, 'code' | 'output'>;

export interface Place {
  dirs: OrderDirs;
  launcher: Launcher;
  deadline: Deadline;
}

const PROBE_MINUTES = 10;
/** What fits in a line of the report. */
const OUTPUT_CHARACTERS = 400;

export const IN_CLAUDE = "in Claude Code's sandbox";

export const failureText = (output: string) =>
  stripVTControlCharacters(output).trim().slice(-OUTPUT_CHARACTERS) || 'It failed, and printed nothing.';

/** Runs scripts in turn, as checks are run. */
export async function runAsChecks(scripts: string[], { launcher, deadline }: Place): Promise<Outcome[]> {
  const outcomes = [];
  for (const script of scripts)
    outcomes.push(await launcher.run({ argv: shell(script), signal: deadline.forCommand(PROBE_MINUTES * 60_000) }));
  return outcomes;
}

const AGENT: Omit<AgentOrder, 'silenceMinutes'> = {
  role: 'evaluator',
  engine: 'claude',
  instructions: 'Run the commands.',
  brief: 'Run the commands.',
  schema: { type: 'object' },
  allowanceUsd: 1,
  sprint: null,
  attempt: 1,
  reason: 'build',
  contract: null,
  findings: [],
  criteria: [],
};

/** Runs scripts in turn, as an agent's commands. Claude Code gets a dummy key and a scripted model, so nothing is spent. */
export async function runInClaude(
  scripts: string[],
  { dirs, launcher, deadline }: Place,
  commandMinutes = PROBE_MINUTES,
): Promise<Outcome[]> {
  // In files, so that Claude Code has no words of theirs to object to.
  const folder = await mkdtemp(join(launcher.paths.tmp, 'scripts-'));
  const calls = await Promise.all(
    scripts.map(async (script, index) => {
      const file = join(folder, `${index}.sh`);
      await writeFile(
        file,
        `${shell(script).map(quote).join(' ')} 2>&1 | tail -c 20000; echo "exit \${PIPESTATUS[0]}"`,
        { flag: 'wx' },
      );
      return { name: 'Bash', input: { command: `bash ${quote(file)}`, timeout: Math.ceil(commandMinutes * 60_000) } };
    }),
  );
  const model = await startScriptedModel(calls);
  const { env } = dirs.runContext;
  const direct = [env.NO_PROXY ?? env.no_proxy, '127.0.0.1'].filter(Boolean).join(',');
  const runContext = {
    ...dirs.runContext,
    credentials: { ANTHROPIC_API_KEY: 'dummy-key-for-a-scripted-model' },
    env: { ...env, ANTHROPIC_BASE_URL: model.url, NO_PROXY: direct, no_proxy: direct },
  };
  const agent = { ...AGENT, silenceMinutes: commandMinutes + 5 };
  const request = { issue: 0, agent, brief: agent.brief, images: [], runContext, launcher, deadline, commandMinutes };
  const { detail } = await runClaude({ ...request, folder: await mkdtemp(join(dirs.root, 'engine-')) }).finally(
    model.close,
  );

  return scripts.map((_, index) => {
    const text = model.results[index] ?? `Claude Code did not run it. ${detail ?? ''}`;
    const ending = [...text.matchAll(/exit (\d+)$/gm)].at(-1);
    return { code: Number(ending?.[1] ?? 1), output: text.slice(0, ending?.index) };
  });
}
