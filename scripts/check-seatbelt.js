import { readFile } from 'node:fs/promises';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { transform } from 'esbuild';

/** Throws if Slipway's change to the Seatbelt profile no longer fits sandbox-runtime, which would otherwise show only on a Mac. */
export async function checkSeatbelt() {
  const { code } = await transform(await readFile('src/runner/sandbox/seatbelt.ts'), { loader: 'ts' });
  const { amendProfile } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  amendProfile(wrapCommandWithSandboxMacOS({ command: 'true', needsNetworkRestriction: true }));
}
