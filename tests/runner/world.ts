import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runOrder } from '../../src/runner/run-order.ts';
import { runContextFrom } from '../../src/runner/start/run-context.ts';
import { sha256 } from '../../src/schema/hash.ts';
import { JOURNAL_REF, journalPaths } from '../../src/schema/names.ts';
import { BUNDLE_FILE, BUNDLE_REF, Result, RESULT_FILE } from '../../src/schema/result.ts';

export const GITHUB_TOKEN = 'stand-in-github-token-0451';
export const SANDBOXED = { enabled: true, network: [], env: [] };
export const check = (run, kind = 'test') => ({ kind, name: kind, run });
export const answering = (answer = { status: 'ready' }) => `echo '${JSON.stringify({ answer, costUsd: 0.25 })}'`;

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path));
    else writeFileSync(join(root, path), content);
  }
}

/** A repository with a journal, and a runner's account. `run` plays the App's part for one order. */
export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'runner-')));
  repo = join(this.root, 'acme/app.git');
  home = join(this.root, 'home');
  bin = join(this.home, 'bin');
  env = {};
  inputs = {};
  log = '';
  #orders = 0;

  constructor(files = { 'README.md': '# App\n' }) {
    onTestFinished(() => rmSync(this.root, { recursive: true, force: true }));
    const spy = vi.spyOn(process.stdout, 'write').mockImplementation((text) => Boolean((this.log += text)));
    onTestFinished(() => spy.mockRestore());
    mkdirSync(this.repo, { recursive: true });
    this.git('init', '--quiet', '--template=');
    this.commit(files);
    // Package managers that name no registry, and say so at once.
    for (const name of ['npm', 'yarn', 'python3', 'go']) this.install(name, 'exit 1');
    symlinkSync(process.execPath, join(this.bin, 'node'));
  }

  git(...args) {
    return this.#git(args);
  }

  #git(args, input = '') {
    const settings = ['user.name=Test', 'user.email=test@localhost', 'core.quotePath=false'].flatMap((each) => [
      '-c',
      each,
    ]);
    return execFileSync('git', [...settings, ...args], {
      cwd: this.repo,
      env: GIT_ENV,
      input,
      stdio: 'pipe',
      maxBuffer: Infinity,
    })
      .toString()
      .trim();
  }

  commit(files, message = 'Change') {
    writeFiles(this.repo, files);
    this.git('add', '--all', '--force');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    return (this.head = this.git('rev-parse', 'HEAD'));
  }

  install(name, script) {
    writeFiles(this.bin, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(this.bin, name), 0o755);
  }

  /** Replaces the journal's files. */
  journal(files) {
    const entries = Object.entries(files).map(
      ([path, text]) => `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${String(text)}\n`,
    );
    const parent = this.#orders > 1 ? `from ${JOURNAL_REF}^0\n` : '';
    const header = `commit ${JOURNAL_REF}\ncommitter App <app@localhost> 0 +0000\ndata 0\n${parent}deleteall\n`;
    this.#git(['fast-import', '--quiet', '--force'], header + entries.join(''));
  }

  /** An agent for an order. A script runs on the `command` engine. */
  agent(role, script, settings = {}) {
    const file = join(this.home, 'agents', `${sha256(script)}.sh`);
    writeFiles('/', { [file]: script });
    const task = { sprint: 1, attempt: 1, reason: 'build', contract: null, findings: [], criteria: [] };
    const limits = { allowanceUsd: 2, silenceMinutes: 5 };
    const words = { instructions: 'Be the role.', brief: 'Do the work.', schema: { type: 'object' } };
    return { role, engine: { command: ['bash', file] }, ...words, ...limits, ...task, ...settings };
  }

  /** Journals an order, and gives the inputs and variables of the run for it. */
  dispatch(settings = {}, binding = { run: 7, attempt: 1 }) {
    const id = `1-${++this.#orders}`;
    const sandbox = { enabled: false, network: [], env: [] };
    const defaults = { format: 1, id, issue: 1, resumes: [], timeoutMinutes: 5, sandbox, checks: [], onRed: 'stop' };
    const text = JSON.stringify({ ...defaults, commit: this.head, ...settings });
    const files = { [journalPaths.order(id)]: text };
    const bind = (to) => this.journal({ ...files, ...(to && { [journalPaths.binding(id)]: JSON.stringify(to) }) });
    bind(binding);
    const github = { GITHUB_SERVER_URL: `file://${this.root}`, GITHUB_REPOSITORY: 'acme/app', GITHUB_RUN_ID: '7' };
    return {
      id,
      bind,
      inputs: { order: id, hash: sha256(text), 'github-token': GITHUB_TOKEN, ...this.inputs },
      env: {
        PATH: `${this.bin}:/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin`,
        HOME: this.home,
        ...github,
        ...this.env,
      },
    };
  }

  run(settings) {
    return this.carryOut(this.dispatch(settings));
  }

  /** What the run uploaded, if anything. */
  async carryOut({ id, inputs, env }, { signal = new AbortController().signal, deliver } = {}) {
    const uploaded = join(this.root, 'uploads', id);
    const copy = async (_order, dir) => cpSync(dir, uploaded, { recursive: true });
    const [owner, repo] = env.GITHUB_REPOSITORY.split('/');
    const run = { runId: Number(env.GITHUB_RUN_ID), runAttempt: Number(env.GITHUB_RUN_ATTEMPT) };
    const github = { serverUrl: env.GITHUB_SERVER_URL, repo: { owner, repo }, ...run };
    await runOrder(
      runContextFrom((name) => inputs[name] ?? '', github, env),
      deliver ?? copy,
      signal,
    );
    return existsSync(uploaded) ? this.open(uploaded) : undefined;
  }

  open(uploaded) {
    const files = readdirSync(uploaded, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const everything = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('\n');
    const result = Result.parse(JSON.parse(readFileSync(join(uploaded, RESULT_FILE), 'utf8')));
    if (!existsSync(join(uploaded, BUNDLE_FILE))) return { ...result, everything };
    this.git('fetch', '--quiet', join(uploaded, BUNDLE_FILE), BUNDLE_REF);
    const work = this.git('rev-parse', 'FETCH_HEAD');
    const changes = this.git('diff', '--no-renames', '--name-status', `${work}^`, work)
      .replaceAll('\t', ' ')
      .split('\n');
    return { ...result, everything, work, changes };
  }
}
