import type { EngineId } from '../../schema/engine.ts';
import { runClaude } from './claude.ts';
import { runCodex } from './codex.ts';
import { runCommand } from './command.ts';
import type { AgentResult, AgentRun } from './engine.ts';

const RUNNERS: Record<EngineId, (run: AgentRun) => Promise<AgentResult>> = { claude: runClaude, codex: runCodex };

/** Runs the agent on its engine. An engine throws only if no model has been called. */
export function runAgent(run: AgentRun): Promise<AgentResult> {
  const { engine } = run.agent;
  return typeof engine === 'string' ? RUNNERS[engine](run) : runCommand(engine.command, run);
}
