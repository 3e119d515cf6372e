import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { amendProfile } from '../../src/runner/sandbox/seatbelt.ts';
import { SANDBOXED, World } from './world.ts';

const mac = vi.hoisted(() => ({ config: undefined, folders: {} }));

// The runtime's own generator for macOS, which its manager would choose only there.
vi.mock('@anthropic-ai/sandbox-runtime', () => ({
  SandboxManager: {
    initialize: async () => {},
    reset: async () => {},
    updateConfig: (config) => (mac.config = config),
    getLinuxHttpSocketPath() {},
    async wrapWithSandbox(command) {
      const { filesystem, network, allowPty } = mac.config;
      return wrapCommandWithSandboxMacOS({
        command,
        needsNetworkRestriction: true,
        allowPty,
        ...network,
        readConfig: { denyOnly: filesystem.denyRead, allowWithinDeny: filesystem.allowRead },
        writeConfig: { allowOnly: filesystem.allowWrite, denyWithinAllow: filesystem.denyWrite },
      });
    },
  },
}));
// Only `getconf` answers.
vi.mock('../../src/runner/processes/tool.ts', async (original) => ({
  ...(await original()),
  askTool: async (_program, [name]) => mac.folders[name],
}));

const ALLOWED = '(allow process-info* (target same-sandbox))';

/** What a launch would be started with on macOS. */
async function launchOnMacOS(argv = ['true']) {
  const { root, home } = new World();
  mac.folders = { DARWIN_USER_TEMP_DIR: join(root, 'T'), DARWIN_USER_CACHE_DIR: join(root, 'C') };
  for (const folder of Object.values(mac.folders)) mkdirSync(folder);
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
  vi.resetModules();
  const { Sandbox } = await import('../../src/runner/sandbox/sandbox.ts');
  const { Launcher } = await import('../../src/runner/processes/launcher.ts');
  const { Cache } = await import('../../src/runner/workspace/cache.ts');

  const env = { PATH: `${home}/bin`, HOME: home };
  const sandbox = await Sandbox.open(SANDBOXED, env, new Cache(env));
  onTestFinished(() => sandbox.close());
  const [workspace, ownHome, tmp] = ['workspace', 'own-home', 'tmp'].map((name) => join(root, name));
  const launcher = new Launcher({ workspace, home: ownHome, tmp, readable: [] }, sandbox);
  const line = (await sandbox.wrap(argv, launcher.access(), launcher.paths)).at(-1);
  const words = execFileSync('sh', ['-c', line.replace(/^exec/, "printf '%s\\0'")], { encoding: 'utf8' }).split('\0');
  return { root, launcher, profile: words[words.indexOf('/usr/bin/sandbox-exec') + 2], command: words.at(-2) };
}

test('the profile denies reading processes, and then allows only those in the same sandbox', async () => {
  const { profile, command } = await launchOnMacOS(['echo', ALLOWED]);
  expect(profile.match(/^.*process-info.*$/gm)).toEqual([
    '(deny process-info*)',
    '(allow process-info* (target self))',
    ALLOWED,
  ]);
  // Either of these would open the same data through sysctl.
  expect(profile).not.toMatch(/\(allow sysctl-read\)|procargs|\(allow process\*|prefix "kern\.(proc)?"/);
  expect(command).toContain(`'echo' '${ALLOWED}'`);
});

test("the profile opens certificates, watchers, its own terminals, System V locks and Chromium's service, and no more", async () => {
  const { profile, launcher } = await launchOnMacOS();
  expect(profile.match(/^.*(trustd|FSEvents|mach-register|pseudo-tty|ptmx|ttys|ipc-sysv).*$/gm)).toEqual([
    '(allow pseudo-tty)',
    '(allow file-write* file-ioctl (literal "/dev/ptmx"))',
    '(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
    '(allow mach-register mach-lookup (global-name-prefix "org.chromium.Chromium.MachPortRendezvousServer."))',
    '(allow ipc-sysv-sem ipc-sysv-shm)',
    '(allow mach-lookup (global-name "com.apple.trustd"))',
    '(allow mach-lookup (global-name "com.apple.trustd.agent"))',
    '(allow mach-lookup (global-name "com.apple.FSEvents"))',
  ]);
  expect(profile).not.toMatch(/windowserver|appleevent|lsopen|\(allow network\*\)/);
  expect(profile.split('; File write')[1]).toMatch(/\(allow file-write\*[^;]*\(subpath "\/dev\/fd"\)/);

  // Claude Code is given this very policy.
  const { network, filesystem } = launcher.sandbox.policy(launcher.access());
  expect(network.allowMachLookup).toEqual(['com.apple.trustd', 'com.apple.trustd.agent', 'com.apple.FSEvents']);
  expect(filesystem.allowWrite).toContain('/dev/fd');
});

test("Apple's programs are led to folders of the workspace's own, and the account's stay hidden", async () => {
  const { root, profile, command, launcher } = await launchOnMacOS(['printenv']);
  const { sandbox, paths } = launcher;
  const variables = execFileSync('bash', ['-c', command], {
    env: { PATH: '/usr/bin:/bin', HOME: paths.home },
    encoding: 'utf8',
  });
  for (const line of [
    `CFFIXED_USER_HOME=${paths.home}`,
    `MAC_CHROMIUM_TMPDIR=${paths.tmp}`,
    `xcrun_db=${paths.tmp}/xcrun_db`,
  ])
    expect(variables.split('\n')).toContain(line);
  expect(sandbox.env).not.toHaveProperty('xcrun_db');

  const [, suffix] = /^DIRHELPER_USER_DIR_SUFFIX=(.+)$/m.exec(variables);
  const [reading, writing] = profile.split('; File write');
  await sandbox.appleFolders.make(paths.home);
  for (const shared of [join(root, 'T'), join(root, 'C')]) {
    expect(reading).toContain(`(subpath "${shared}")`);
    expect(writing.split('(deny')[0]).toContain(`(subpath "${shared}/${suffix}")`);
    expect(writing.split('(deny')[0]).not.toContain(`(subpath "${shared}")`);
    expect(existsSync(join(shared, suffix))).toBe(true);
  }
  await sandbox.close();
  expect(existsSync(join(root, 'T', suffix))).toBe(false);
});

test('a profile that the rules cannot be added to is refused', () => {
  expect(() => amendProfile("sandbox-exec -p '(version 1)\n(allow default)' true")).toThrow('sandbox-runtime');
});
