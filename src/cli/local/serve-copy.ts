import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Config } from '../../schema/config.ts';
import { interruption } from '../interruption.ts';
import { startLocalStack, type LocalStack } from '../local-stack.ts';
import type { Project } from './project.ts';

/** Serves a copy of the repository to scripts, until told to stop. */
export async function serveCopy(project: Project, { json, state }: { json?: boolean; state?: string }): Promise<void> {
  const stopped = once(interruption(), 'abort');
  const stateDir = state ?? (await mkdtemp(join(tmpdir(), 'slipway-local-')));
  // The App reports an invalid configuration on the issue, as it would on GitHub.
  const config = project.config.ok ? project.config.value : Config.parse({});
  try {
    const stack = await startLocalStack({ from: project.root, config, stateDir, env: process.env, isShared: true });
    const access = accessTo(stack);
    console.log(json ? JSON.stringify(access) : describe(access));
    await stopped;
    await stack.close();
  } finally {
    if (!state) await rm(stateDir, { recursive: true, force: true });
  }
}

function accessTo({ standIn, repo, clone }: LocalStack) {
  const { owner, writer, reader } = standIn.registration.tokens;
  return { api: standIn.url, repo, clone, tokens: { owner, writer, reader } };
}

const describe = ({ api, repo, clone, tokens }: ReturnType<typeof accessTo>) =>
  [
    `Serving ${repo} until Ctrl-C.`,
    ...Object.entries({ api, clone, ...tokens }).map(([name, value]) => `  ${name.padEnd(8)}${value}`),
  ].join('\n');
