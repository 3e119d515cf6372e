import { runClaude } from './claude.ts';
import { runCodex } from './codex.ts';
import { runCommand } from './command.ts';
import type { Assignment, Performance } from './engine.ts';

/** Runs the agent on its engine. An engine throws only if no model has been called. */
export function runAgent(assignment: Assignment): Promise<Performance> {
  const { engine } = assignment.agent;
  if (engine === 'claude') return runClaude(assignment);
  if (engine === 'codex') return runCodex(assignment);
  return runCommand(engine.command, assignment);
}
