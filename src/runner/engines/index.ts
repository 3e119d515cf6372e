import type { EngineId } from '../../schema/engine.ts';
import { runClaude } from './claude.ts';
import { runCodex } from './codex.ts';
import { runCommand } from './command.ts';
import type { AgentRequest, AgentResult } from './engine.ts';

const RUNNERS: Record<EngineId, (request: AgentRequest) => Promise<AgentResult>> = {
  claude: runClaude,
  codex: runCodex,
};

/** Runs the agent on its engine. An engine throws only if no model has been called. */
export function runAgent(request: AgentRequest): Promise<AgentResult> {
  const { engine } = request.agent;
  return typeof engine === 'string' ? RUNNERS[engine](request) : runCommand(engine.command, request);
}
