import { spawnSync } from 'node:child_process';

/**
 * Whether tests that need these programs can run. Use as `describe.skipIf(!has('bwrap'))`.
 * `.ci/run` sets SLIPWAY_REQUIRE_TOOLS, which turns a skip into a failure.
 */
export function has(...programs) {
  const missing = programs.filter((program) => spawnSync('which', [program]).status !== 0);
  if (missing.length === 0) return true;
  if (process.env.SLIPWAY_REQUIRE_TOOLS) throw new Error(`These tests need ${missing.join(', ')}.`);
  console.warn(`Skipping tests that need ${missing.join(', ')}.`);
  return false;
}

export const hasSandbox = () => (process.platform === 'darwin' ? has('sandbox-exec') : has('bwrap', 'socat', 'rg'));
