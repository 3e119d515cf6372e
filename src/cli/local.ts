import { resolve } from 'node:path';
import { openProject } from './local/project.ts';
import { runConcept } from './local/run-concept.ts';
import { serveCopy } from './local/serve-copy.ts';

export interface LocalOptions {
  repo?: string;
  serve?: boolean;
  json?: boolean;
  state?: string;
}

export async function local(
  typed: string | undefined,
  { repo = '.', serve, json, state }: LocalOptions,
): Promise<void> {
  const concept = typed?.trim();
  if (serve && concept) throw new Error('Give a concept or --serve, not both.');
  if (!serve && !concept) throw new Error('Say what to build, in quotes: slipway local "A pomodoro timer".');
  if (json && !serve) throw new Error('--json goes with --serve.');

  const project = await openProject(repo);
  const stateDir = state && resolve(state);
  await (concept ? runConcept(project, concept, stateDir) : serveCopy(project, { json, state: stateDir }));
}
