import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CLAUDE_BINARY, startModelServer } from '../support/model-server.ts';

export const MODEL_KEY = 'stand-in-model-key-7731';

/** Installs the real Claude Code on a world's runner, and points it at a scripted model. */
export async function withClaude(world, script, credential = 'anthropic-api-key') {
  const { url, requests, close } = await startModelServer(script);
  onTestFinished(close);
  symlinkSync(CLAUDE_BINARY, join(world.bin, 'claude'));
  world.env.ANTHROPIC_BASE_URL = url;
  world.inputs[credential] = MODEL_KEY;
  return {
    requests,
    agent: (role, settings) => world.agent(role, '', { engine: 'claude', model: 'sonnet', ...settings }),
  };
}
