import { existsSync } from 'node:fs';
import type { SandboxManager, SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { Sandbox as Settings } from '../../schema/config.ts';
import { quote } from '../../schema/shell.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import { reservePort } from '../processes/own-port.ts';
import { Unequipped } from '../result/halt.ts';
import type { Cache } from '../workspace/cache.ts';
import { AppleFolders, type Folders } from './apple-folders.ts';
import { allowedEnvironment, assignments, networkSettings, pick } from './environment.ts';
import { forwardHostPorts, loopbackPort, openPorts, UNTIL_PROXY_LISTENS, type Forwards } from './forwarding.ts';
import { isWithin, privateFolders, toolchainsOf } from './paths.ts';
import { registriesOf, type Registries } from './registries.ts';
import { amendProfile } from './seatbelt.ts';

export interface Access {
  readable: string[];
  writable: string[];
  /** Hosts, as `name` or `name:port`. */
  reachable: string[];
  forwards: Forwards;
}

const LINUX = process.platform === 'linux';
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
/** sandbox-runtime lets every sandbox write here, which would join one order to the next. */
const COMMON_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

/** Certificate checks for Go and pip, and file watchers. */
const MACOS_SERVICES = ['com.apple.trustd', 'com.apple.trustd.agent', 'com.apple.FSEvents'];
const PRELUDES = fromToolchains(({ sandbox }) => sandbox?.prelude);

/** What is asked of the machine as a sandbox opens. */
interface Machine {
  registries: Registries;
  appleFolders: AppleFolders;
  reservation: Awaited<ReturnType<typeof reservePort>>;
}

/** One order's rules on files, network and environment. sandbox-runtime is a singleton, so a process has one open at a time. */
export class Sandbox {
  readonly enabled: boolean;
  /** Whether each launch has a loopback of its own. Otherwise all share the machine's. */
  readonly isolatesLoopback: boolean;
  /** All that a command's environment holds, but for its home. */
  readonly env: Record<string, string>;
  /** The hosts that were refused, oldest first. */
  readonly refused: string[] = [];
  readonly appleFolders: AppleFolders;
  readonly remedy = LINUX
    ? 'Install bubblewrap, socat and ripgrep on the runner, and allow unprivileged user namespaces.'
    : 'The sandbox needs macOS or Linux, and cannot start inside another sandbox.';

  readonly #hosts: string[];
  readonly #private: string[];
  readonly #toolchains: string[];
  readonly #reservation: Machine['reservation'];
  #forwarding: Awaited<ReturnType<typeof forwardHostPorts>> | undefined;
  #runtime: Promise<typeof SandboxManager> | undefined;

  private constructor(settings: Settings, env: NodeJS.ProcessEnv, cache: Cache, machine: Machine) {
    const { registries, appleFolders, reservation } = machine;
    const toolchains = toolchainsOf(env);
    this.enabled = settings.enabled;
    this.isolatesLoopback = settings.enabled && LINUX;
    this.env = {
      ...(settings.enabled ? {} : networkSettings(env)),
      PORT: String(reservation.port),
      ...registries.env,
      ...toolchains.env,
      ...allowedEnvironment(env, settings.env),
    };
    this.#hosts = [...registries.hosts, ...settings.network];
    this.appleFolders = appleFolders;
    this.#reservation = reservation;
    this.#private = [...new Set([...privateFolders(env, cache.root), ...appleFolders.roots])];
    this.#toolchains = toolchains.readable;
  }

  /** With a folder for their sockets, allowed loopback ports are open to programs that know nothing of proxies. */
  static async open(settings: Settings, env: NodeJS.ProcessEnv, cache: Cache, socketFolder?: string) {
    const [registries, appleFolders, reservation] = await Promise.all([
      registriesOf(env, cache),
      AppleFolders.find(),
      reservePort(),
    ]);
    const sandbox = new Sandbox(settings, env, cache, { registries, appleFolders, reservation });
    const ports = new Set(sandbox.#hosts.flatMap((host) => loopbackPort(host) ?? []));
    if (sandbox.isolatesLoopback && socketFolder)
      sandbox.#forwarding = await forwardHostPorts([...ports], socketFolder);
    return sandbox;
  }

  /** The allowed ports of the machine's loopback, where launches do not share it. */
  get hostPorts(): Forwards {
    return this.#forwarding?.forwards ?? new Map();
  }

  /** The order's port is for the commands that run beside a service. A PORT that `sandbox.env` names stays. */
  withoutOwnPort(argv: string[]) {
    return this.env.PORT === String(this.#reservation.port) ? ['env', '-u', 'PORT', ...argv] : argv;
  }

  /** The rules, in the form that sandbox-runtime and Claude Code share. */
  policy({ readable, writable, reachable }: Access) {
    const isHidden = (path: string) => this.#private.some((folder) => isWithin(path, folder));
    const allowRead = [...this.#toolchains, ...readable].filter(
      (path) => isHidden(path) && !this.#private.includes(path),
    );
    const common = COMMON_FOLDERS.filter((folder) => !LINUX || existsSync(folder));
    return {
      filesystem: {
        denyRead: [...this.#private, ...common],
        // Linux mounts writable folders back by itself, and would make them read-only if they were listed here.
        allowRead: LINUX ? allowRead : [...allowRead, ...writable],
        // /dev/fd holds only what a process already has open. The shell's `<(…)` goes through it.
        allowWrite: LINUX ? writable : [...writable, '/dev/fd'],
        denyWrite: common,
      },
      network: {
        allowedDomains: [...this.#hosts, ...reachable],
        deniedDomains: [],
        allowLocalBinding: true,
        // Test runners and browsers need sockets of their own. Linux cannot filter them by path, but hides their folders.
        ...(LINUX ? { allowAllUnixSockets: true } : { allowUnixSockets: writable, allowMachLookup: MACOS_SERVICES }),
      },
    };
  }

  /** Bash that comes before each command, inside sandbox-runtime's sandbox or Claude Code's. */
  prelude({ reachable, forwards }: Access, folders: Folders) {
    // Both set these variables to values of their own.
    const own = { TMPDIR: folders.tmp, ...pick(this.env, ['JAVA_TOOL_OPTIONS']), ...this.proxyExceptions(reachable) };
    const lines = [
      'unset JAVA_TOOL_OPTIONS',
      `export ${assignments({ ...own, ...this.appleFolders.variables(folders) })}`,
      ...(this.enabled ? PRELUDES : []),
      ...(this.enabled && LINUX ? [UNTIL_PROXY_LISTENS] : []),
    ];
    return `${lines.join('\n')}\n${openPorts(forwards)}`;
  }

  /** Variables that keep loopback off the proxy, unless an allowed port on it is not forwarded. */
  proxyExceptions(reachable: string[] = []): Record<string, string> {
    if (!this.enabled) return {};
    const proxied = [...this.#hosts.filter((host) => !this.hostPorts.has(loopbackPort(host) ?? 0)), ...reachable];
    const outside = new Set(proxied.map((host) => host.replace(/:\d+$/, '')));
    const direct = LOOPBACK.filter((host) => !LINUX || !outside.has(host)).join(',');
    return { NO_PROXY: direct, no_proxy: direct };
  }

  /** Starts sandbox-runtime and its proxy, once. */
  start() {
    return (this.#runtime ??= this.#startRuntime());
  }

  async wrap(argv: string[], access: Access, folders: Folders): Promise<string[]> {
    if (!this.enabled) return argv;
    const runtime = await this.start();
    const bridge = runtime.getLinuxHttpSocketPath();
    runtime.updateConfig(this.#config({ ...access, readable: [...access.readable, ...(bridge ? [bridge] : [])] }));
    const command = `${this.prelude(access, folders)}env ${argv.map(quote).join(' ')}`;
    const wrapped = await runtime.wrapWithSandbox(command);
    return ['sh', '-c', `exec ${LINUX ? wrapped : amendProfile(wrapped)}`];
  }

  async close() {
    this.#forwarding?.close();
    this.#reservation.release();
    await this.appleFolders.remove();
    const runtime = await this.#runtime?.catch(() => undefined);
    await runtime?.reset();
  }

  async #startRuntime() {
    const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime');
    const refuse = ({ host }: { host: string }) => {
      this.refused.push(host);
      return Promise.resolve(false);
    };
    await SandboxManager.initialize(
      this.#config({ readable: [], writable: [], reachable: [], forwards: new Map() }),
      refuse,
    ).catch((error: Error) => {
      throw new Unequipped(`${error.message}. ${this.remedy}`);
    });
    return SandboxManager;
  }

  #config(access: Access): SandboxRuntimeConfig {
    // The bundle has no Java agent. Naming none would make sandbox-runtime run npm to look for one.
    return { ...this.policy(access), javaAgentJarPath: '/dev/null', mandatoryDenySearchDepth: 1 };
  }
}
