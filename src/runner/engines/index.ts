import { runClaude } from './claude.ts';
import { runCodex } from './codex.ts';
import { runCommand } from './command.ts';
import type { AgentResult, AgentRun } from './engine.ts';

/** Runs the agent on its engine. An engine throws only if no model has been called. */
export function runAgent(run: AgentRun): Promise<AgentResult> {
  const { engine } = run.agent;
  if (engine === 'claude') return runClaude(run);
  if (engine === 'codex') return runCodex(run);
  return runCommand(engine.command, run);
}
