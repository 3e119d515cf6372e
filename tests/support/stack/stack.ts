import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { startApp } from '../../../src/app/start.ts';
import { WORKFLOW_PATH } from '../../../src/schema/installed.ts';
import { CONFIG_PATHS } from '../../../src/schema/names.ts';
import { javascript } from '../projects.ts';
import { ScriptedAgents, writeFiles } from '../scripted-agents.ts';
import { startTestStandIn } from '../stand-in/stand-in.ts';
import { Repository } from './repository.ts';

export { CONCEPT, REQUEST } from './repository.ts';
export { javascript, pytest, python, sprint } from '../projects.ts';
export { finding, grades, PRD } from '../scripted-agent-honest.ts';

const ACTION = fileURLToPath(new URL('../../../action/dist/index.mjs', import.meta.url));
const WORKFLOW = readFileSync(new URL('../../../templates/workflow.yml', import.meta.url), 'utf8');
const TIME_SCALE = 0.05;

/**
 * The stand-in, the real App, the real Action, scripted agents and one repository, until the test ends.
 *
 *     const { repo, agents } = await startStack({ agents: { evaluator: [{ verdict: 'NEEDS_WORK' }] } });
 *     const job = await repo.openIssue();
 *     await job.approve('plan');
 *     await job.driveTo('shipped');
 *     expect(agents.turns('builder')).toHaveLength(2);
 *
 * A comment by Slipway that the test has not read, with `job.reply()` or `job.held()`, fails the test.
 * SLIPWAY_TEST_LOG=debug shows the App's log.
 *
 * @param options.project `javascript` (the default), `python` or `pytest`
 * @param options.files laid over the project's files; `null` leaves one out
 * @param options.config laid over the configuration
 * @param options.plan laid over the honest planner's answer, such as `{ sprints: [sprint(1, 'src/a.js')] }`
 * @param options.agents scripts by role: see `ScriptedAgents`
 * @param options.sandbox whether orders run in the real sandbox: pass `hasSandbox()`
 * @param options.github laid over the stand-in's options, such as `slots`, `faults`, `secrets` and `runnerEnv`
 * @param options.app laid over the App's settings; `{ webhookSecret: undefined }` makes it poll
 */
export async function startStack(options = {}) {
  const stack = new TestStack({ registries: inject('registries'), ...options });
  onTestFinished(({ task }) => stack.close(task.result?.state !== 'fail'));
  await stack.open();
  return stack;
}

export class TestStack {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'stack-')));
  repos = [];
  #options;
  #isClosed = false;

  constructor(options) {
    this.#options = { project: javascript, sandbox: false, ...options };
  }

  async open() {
    const { project, plan, agents, github } = this.#options;
    this.agents = await ScriptedAgents.start({ scripts: agents, project, plan });
    this.github = await startTestStandIn({
      stateDir: join(this.root, 'github'),
      actionBundle: ACTION,
      slots: 3,
      timeScale: TIME_SCALE,
      ...github,
      runnerEnv: { ...this.#runnerEnv(), ...github?.runnerEnv },
    });
    this.repo = await this.addRepository('tally');
    await this.startApp();
  }

  async addRepository(name, { files = this.#options.files, config } = {}) {
    const all = { ...this.#options.project.files, [WORKFLOW_PATH]: WORKFLOW, ...this.configFile(config), ...files };
    const repo = await Repository.create(this, name, all);
    this.repos.push(repo);
    return repo;
  }

  /** The configuration with these changes, as files to push. */
  configFile(changes) {
    const { project, sandbox, config } = this.#options;
    const given = { ...config, ...changes };
    const network = [...(given.sandbox?.network ?? []), ...(sandbox ? [this.agents.host] : [])];
    const whole = { engine: this.agents.engine(sandbox), commands: project.commands, ...given };
    return { [CONFIG_PATHS[0]]: stringify({ ...whole, sandbox: { enabled: sandbox, ...given.sandbox, network } }) };
  }

  /** `api('GET /repos/owner/tally')`. Resolves to the reply's JSON. */
  async api(route, body, as = 'owner') {
    const [method, path] = route.split(' ');
    const headers = { authorization: `token ${this.github.tokens[as]}`, 'content-type': 'application/json' };
    const response = await fetch(this.github.apiUrl + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok)
      throw Object.assign(new Error(`${route}: ${response.status} ${text}`), { status: response.status });
    return text ? JSON.parse(text) : undefined;
  }

  /** The App's settings, also for a test that starts a second one. */
  appSettings(changes) {
    const { app, apiUrl, serverUrl } = this.github;
    return {
      appId: app.id,
      privateKey: app.privateKey,
      webhookSecret: app.webhookSecret,
      journalKeys: ['a journal key that only scenarios use'],
      apiUrl,
      serverUrl,
      cacheDir: join(this.root, 'app'),
      host: '127.0.0.1',
      port: 0,
      notifyUrls: [],
      logLevel: process.env.SLIPWAY_TEST_LOG ?? 'silent',
      timeScale: TIME_SCALE,
      ...this.#options.app,
      ...changes,
    };
  }

  async startApp(changes) {
    const settings = this.appSettings(changes);
    this.app = await startApp(settings);
    this.github.deliverTo(settings.webhookSecret && `${this.app.url}/api/github/webhooks`);
  }

  async stopApp({ loseCache = false } = {}) {
    this.github?.deliverTo(undefined);
    await this.app?.stop();
    this.app = undefined;
    if (loseCache) await rm(join(this.root, 'app'), { recursive: true, force: true });
  }

  async restartApp({ loseCache, ...changes } = {}) {
    await this.stopApp({ loseCache });
    await this.startApp(changes);
  }

  /** The log of every Actions job, oldest first. */
  jobLogs() {
    const folder = join(this.root, 'github/logs');
    const logs = readdirSync(folder).filter((name) => name.endsWith('.log'));
    return logs.toSorted((a, b) => parseInt(a) - parseInt(b)).map((name) => readFileSync(join(folder, name), 'utf8'));
  }

  assertSound() {
    if (this.#isClosed) throw new Error('The test has ended.');
    if (this.agents.errors.length > 0) throw this.agents.errors[0];
  }

  async close(hasPassed) {
    this.#isClosed = true;
    try {
      await this.stopApp();
      if (!hasPassed) return;
      const unexpected = await Promise.all(this.repos.flatMap(({ jobs }) => jobs.map((job) => job.inbox.unexpected())));
      expect(unexpected.flat(), 'comments that the test did not expect').toEqual([]);
      expect(this.agents.errors).toEqual([]);
    } finally {
      await this.github?.close();
      this.agents?.close();
      await rm(this.root, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** The system's programs come first, because a version manager's shims are slow to start. */
  #runnerEnv() {
    const cache = join(this.root, 'cache/slipway-runner');
    mkdirSync(cache, { recursive: true });
    writeFiles(cache, { pruned: '' });
    if (this.#options.registries) symlinkSync(this.#options.registries, join(cache, 'registries'));
    const path = [dirname(process.execPath), '/usr/bin', '/bin', process.env.PATH];
    return { XDG_CACHE_HOME: dirname(cache), PATH: path.join(delimiter) };
  }
}
