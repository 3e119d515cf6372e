import { runClaude } from './claude.ts';
import { runCommand } from './command.ts';
import type { Engine } from './engine.ts';
import { Unequipped } from '../unequipped.ts';

export const runAgent: Engine = (assignment) => {
  const { engine } = assignment.agent;
  if (engine === 'claude') return runClaude(assignment);
  if (typeof engine === 'string') throw new Unequipped(`This Action has no ${engine} engine.`);
  return runCommand(engine.command, assignment);
};
