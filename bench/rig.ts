import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { nodeAction } from '../src/local/actions/process.ts';
import { APP } from '../src/local/state/state.ts';
import { packagePath } from '../src/schema/package.ts';
import { TestStack } from '../tests/support/stack/stack.ts';

const CLI = packagePath('dist/slipway.js');
const PROBE = packagePath('bench/probe.cjs');
const GITHUB_LIMITS = { primaryLimit: 5000, secondaryLimit: 80 };

/** The tests' stack in real time, with the sandbox and rate limits on, and the App in a process of its own. */
class Rig extends TestStack {
  /** All that crossed the wire, with when. */
  exchanges = [];
  /** When each Action process was started. */
  starts;
  #process;

  constructor({ github, app, ...options }) {
    const starts = [];
    const execute = (env, control) => {
      starts.push(Date.now());
      const probe = { NODE_OPTIONS: `--require "${PROBE}"`, USAGE_LOG: join(this.root, 'actions.jsonl') };
      return nodeAction(packagePath('action/dist/index.mjs'))({ ...env, ...probe }, control);
    };
    super({
      sandbox: true,
      ...options,
      github: { timeScale: 1, execute, ...github, faults: { ...GITHUB_LIMITS, ...github?.faults } },
      app: { timeScale: 1, ...app },
    });
    this.starts = starts;
  }

  async open() {
    await super.open();
    this.github.onExchange(({ kind, actor, route, status }) => {
      this.exchanges.push({ kind, actor, route, status, at: Date.now() });
    });
  }

  /** Resolves once the App has made a pass over every repository. */
  async startApp(changes) {
    const settings = this.appSettings(changes);
    const options = { env: this.#variablesFor(settings), execArgv: ['--require', PROBE] };
    this.#process = fork(CLI, ['serve'], { ...options, stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
    const { value: greeting } = await createInterface(this.#process.stdout)[Symbol.asyncIterator]().next();
    if (!greeting) throw new Error('The App did not start.');
    const url = greeting.split(' ').at(-1);
    this.github.deliverTo(settings.webhookSecret && `${url}/api/github/webhooks`);
    await until(async () => (await (await fetch(`${url}/health`)).json()).caughtUp === this.repos.length);
  }

  async stopApp(options) {
    const app = this.#process;
    this.#process = undefined;
    if (app?.kill()) await once(app, 'exit');
    await super.stopApp(options);
  }

  /** `{ cpuMs, peakMb }` since the App started. */
  async appUsage() {
    this.#process.send('usage');
    return (await once(this.#process, 'message'))[0];
  }

  /** The usage of each Action that has ended since the last call. */
  takeActionUsage() {
    return takeLog(join(this.root, 'actions.jsonl'));
  }

  /** Runs a command of `slipway`. Resolves to `{ ms, cpuMs, peakMb }`. */
  async cli(args, cwd = this.root) {
    const USAGE_LOG = join(this.root, 'cli.jsonl');
    const env = { ...this.#variablesFor(this.appSettings()), USAGE_LOG };
    const ms = await timed(() =>
      promisify(execFile)(process.execPath, ['-r', PROBE, CLI, ...args], { cwd, env, maxBuffer: Infinity }),
    );
    return { ms, ...takeLog(USAGE_LOG)[0] };
  }

  /** Slipway's own exchanges of one kind since then: the App's and the Action's. */
  ours(kind, since = 0) {
    const isOurs = (actor) => actor === APP.login || actor === 'github-actions[bot]';
    return this.exchanges.filter((each) => each.kind === kind && each.at >= since && isOurs(each.actor));
  }

  /** Waits until Slipway has asked nothing of GitHub's API for a second. */
  rest() {
    const from = Date.now();
    const lastCall = () => this.ours('rest', from).findLast(({ status }) => status !== 304)?.at ?? from;
    return until(() => Date.now() - lastCall() > 1000);
  }

  #variablesFor(settings) {
    return {
      PATH: process.env.PATH,
      HOME: this.root,
      APP_ID: settings.appId,
      PRIVATE_KEY: settings.privateKey,
      WEBHOOK_SECRET: settings.webhookSecret,
      SLIPWAY_JOURNAL_KEY: settings.journalKeys[0],
      GITHUB_API_URL: settings.apiUrl,
      GITHUB_SERVER_URL: settings.serverUrl,
      SLIPWAY_CACHE_DIR: settings.cacheDir,
      SLIPWAY_TIME_SCALE: settings.timeScale,
      LOG_LEVEL: settings.logLevel,
      PORT: 0,
    };
  }
}

/** Takes the options of `startStack`. */
export async function withRig(options, work) {
  const rig = new Rig(options);
  try {
    await rig.open();
    return await work(rig);
  } finally {
    await rig.close(false);
  }
}

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const PATIENCE_MS = 5 * 60_000;

export async function until(isSo) {
  const giveUpAt = Date.now() + PATIENCE_MS;
  while (!(await isSo())) {
    if (Date.now() > giveUpAt) throw new Error(`Waited in vain for ${isSo}`);
    await sleep(50);
  }
}

function takeLog(file) {
  if (!existsSync(file)) return [];
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  rmSync(file);
  return lines.map((line) => JSON.parse(line));
}
