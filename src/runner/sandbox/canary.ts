import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { release } from 'node:os';
import { keyOf } from '../../schema/hash.ts';
import { VERSION } from '../../schema/version.ts';
import type { Launcher } from '../processes/launcher.ts';
import { askTool } from '../processes/tool.ts';
import { Unequipped } from '../result/halt.ts';
import { remove, type Cache } from '../workspace/cache.ts';

const TIMEOUT_MS = 60_000;
/** A reader ends with this whether or not it was refused, so that one that never ran is no proof. */
const LOOKED = 'the reader has looked';

const LINUX_READER = `cat "/proc/$0/cmdline" "/proc/$0/environ"; echo ${LOOKED}`;
/** `ps` would prove nothing: it is setuid, so it cannot start in a sandbox. 1 and 49 are CTL_KERN and KERN_PROCARGS2. */
const MACOS_READER = `
import ctypes, sys
name = (ctypes.c_int * 3)(1, 49, int(sys.argv[1]))
found = ctypes.create_string_buffer(65536)
size = ctypes.c_size_t(len(found))
ctypes.CDLL(None).sysctl(name, 3, found, ctypes.byref(size), None, ctypes.c_size_t(0))
sys.stdout.buffer.write(found.raw.rstrip(b"\\0") + b"${LOOKED}")`;

const LINUX = process.platform === 'linux';
const EXPOSED = `A sandboxed command could read another process's arguments or environment, where credentials may be. ${
  LINUX
    ? 'Use a bubblewrap that gives each sandbox its own process namespace.'
    : 'Upgrade Slipway, or use a Linux runner: this macOS ignores the rule against it.'
}`;
const untested = (why: string) =>
  new Unequipped(`Whether the sandbox hides other processes could not be tested. ${why}`);

/** Starts a process that holds a dummy value, and throws unless it can be read outside the sandbox and not inside. */
export async function proveProcessesHidden(
  launcher: Launcher,
  runInside = (argv: string[]): Promise<{ output: string }> => launcher.run({ argv, silenceMs: TIMEOUT_MS }),
) {
  const value = randomUUID();
  // Node, since macOS hides the environment of Apple's own programs. It ends when its input does.
  const canary = spawn(process.execPath, ['-e', 'console.log(); process.stdin.resume()', value], {
    env: { SLIPWAY_CANARY: value },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  try {
    await Promise.race([once(canary.stdout, 'readable'), once(canary, 'exit')]);
    const { env } = launcher.sandbox;
    const [program, ...args] = await readerOf(String(canary.pid), env);
    if (!(await askTool(program, args, { env }))?.includes(value))
      throw untested(`${program} could not read a test process even outside the sandbox.`);

    const { output } = await runInside([program, ...args]);
    if (output.includes(value)) throw new Unequipped(EXPOSED);
    if (!output.includes(LOOKED)) throw untested(`${program} did not run in it: ${output.trim()}`);
  } finally {
    canary.kill('SIGKILL');
  }
}

async function readerOf(pid: string, env: NodeJS.ProcessEnv): Promise<[string, ...string[]]> {
  if (LINUX) return ['/bin/sh', '-c', LINUX_READER, pid];
  // That is a launcher for the real one, and wants a cache that the sandbox refuses.
  const python = await askTool('/usr/bin/python3', ['-I', '-c', 'import sys; print(sys.executable)'], { env });
  if (!python) throw untested('It takes /usr/bin/python3. Run `xcode-select --install` on the runner.');
  return [python.trim(), '-I', '-c', MACOS_READER, pid];
}

/** Proves it, unless this account has today, with the same Slipway, system and programs. A failure is never remembered. */
export async function requireProcessesHidden(launcher: Launcher, cache: Cache, { afresh = false } = {}) {
  const key = keyOf(VERSION, release(), launcher.sandbox.env.PATH, new Date().toISOString().slice(0, 10));
  const proof = await cache.find('proofs', key);
  if (proof && !afresh) return;
  try {
    await cache.put('proofs', key, () => proveProcessesHidden(launcher));
  } catch (error) {
    if (proof) await remove(proof);
    throw error;
  }
}
