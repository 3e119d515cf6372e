import { execFileSync } from 'node:child_process';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Sandbox } from '../../src/runner/sandbox/sandbox.ts';
import { hideOtherProcesses } from '../../src/runner/sandbox/seatbelt.ts';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { SANDBOXED, World } from './world.ts';

// The runtime's own generator for macOS, which its manager would choose only there.
vi.mock('@anthropic-ai/sandbox-runtime', () => ({
  SandboxManager: {
    initialize: async () => {},
    updateConfig() {},
    getLinuxHttpSocketPath() {},
    wrapWithSandbox: async (command) => wrapCommandWithSandboxMacOS({ command, needsNetworkRestriction: true }),
  },
}));

const ALLOWED = '(allow process-info* (target same-sandbox))';

/** The words that a launch would be started with on macOS. */
async function wordsOnMacOS(argv) {
  const { home } = new World();
  const env = { PATH: `${home}/bin`, HOME: home };
  const sandbox = await Sandbox.open(SANDBOXED, env, new Cache(env));
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
  const access = { readable: [], writable: [home], reachable: [], forwards: new Map() };
  const line = (await sandbox.wrap(argv, access, home)).at(-1);
  return execFileSync('sh', ['-c', line.replace(/^exec/, "printf '%s\\0'")], { encoding: 'utf8' }).split('\0');
}

test('the profile denies reading processes, and then allows only those in the same sandbox', async () => {
  const words = await wordsOnMacOS(['echo', ALLOWED]);
  const profile = words[words.indexOf('/usr/bin/sandbox-exec') + 2];
  expect(profile.match(/^.*process-info.*$/gm)).toEqual([
    '(deny process-info*)',
    '(allow process-info* (target self))',
    ALLOWED,
  ]);
  // Either of these would open the same data through sysctl.
  expect(profile).not.toMatch(/\(allow sysctl-read\)|procargs|\(allow process\*|prefix "kern\.(proc)?"/);
  expect(words.at(-2)).toContain(`'echo' '${ALLOWED}'`);
});

test('a profile that the rule cannot be added to is refused', () => {
  expect(() => hideOtherProcesses("sandbox-exec -p '(version 1)\n(allow default)' true")).toThrow('sandbox-runtime');
});
