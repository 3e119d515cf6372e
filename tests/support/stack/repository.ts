import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, isolatedEnv } from '../../../src/git/git.ts';
import { JOURNAL_REF, LABEL } from '../../../src/schema/names.ts';
import { writeFiles } from '../scripted-agents.ts';
import { Job } from './job.ts';

/** Three sentences about existing code, so it skips the PRD stage. */
export const REQUEST = 'Tally should greet people. A greeting names the person. It is in English.';
/** Under three sentences, so it starts with a PRD. */
export const CONCEPT = 'Make Tally friendlier.';

const gitAs =
  (login, cwd) =>
  async (...args) =>
    (await git(['-c', `user.name=${login}`, '-c', `user.email=${login}@people.invalid`, ...args], { cwd })).text();

async function commit(run, dir, files, message) {
  writeFiles(dir, files);
  await run('add', '--all', '--force');
  await run('commit', '--quiet', '--allow-empty', '--message', message);
}

/** A repository on the stand-in. People act through REST and git; reads come straight from its git folder. */
export class Repository {
  jobs = [];
  #journal = { tip: undefined, files: new Map() };

  static async create(stack, name, files) {
    const from = mkdtempSync(join(stack.root, 'seed-'));
    const run = gitAs('owner', from);
    await run('init', '--quiet', '--template=', '--initial-branch=main');
    await commit(run, from, files, 'Start');
    const { repo, clone, gitDir } = await stack.github.addRepository({ name, from });
    return Object.assign(new Repository(), { stack, fullName: repo, cloneUrl: clone, gitDir });
  }

  /** `api('POST /issues', { title })`, under this repository. Throws on an error, with its `status`. */
  api(route, body, as) {
    return this.stack.api(route.replace(' ', ` /repos/${this.fullName}`), body, as);
  }

  async openIssue({ title = 'Greet people', body = REQUEST, labels = [LABEL], as = 'owner' } = {}) {
    const { number } = await this.api('POST /issues', { title, body, labels }, as);
    const job = new Job(this, number);
    this.jobs.push(job);
    return job;
  }

  /** A fresh clone: `{ dir, git(...args) }`. */
  async clone({ branch, as = 'owner' } = {}) {
    const dir = mkdtempSync(join(this.stack.root, 'clone-'));
    const url = Object.assign(new URL(this.cloneUrl), { username: as, password: this.stack.github.tokens[as] });
    const run = gitAs(as, dir);
    await run('clone', '--quiet', '--template=', ...(branch ? ['--branch', branch] : []), url.href, '.');
    return { dir, git: run };
  }

  /** Commits these files (`null` deletes) and pushes, by default to the default branch. Resolves to the commit. */
  async push(files, { branch, as = 'owner', message = 'Change by hand' } = {}) {
    const { dir, git: run } = await this.clone({ branch, as });
    await commit(run, dir, files, message);
    // Slipway may push first.
    await run('push', '--quiet').catch(() => run('pull', '--quiet', '--rebase').then(() => run('push', '--quiet')));
    return run('rev-parse', 'HEAD');
  }

  /** Runs git in the hosted repository. */
  git(...args) {
    return execFileSync('git', args, this.#gitOptions).trimEnd();
  }

  /** A file's text, or undefined. */
  file(path, ref = 'HEAD') {
    const { status, stdout } = spawnSync('git', ['cat-file', 'blob', `${ref}:${path}`], this.#gitOptions);
    return status === 0 ? stdout : undefined;
  }

  files(ref = 'HEAD') {
    return this.git('ls-tree', '-r', '-z', '--name-only', ref).split('\0').filter(Boolean);
  }

  /** A file of the journal. Cheap to poll: git runs only after the journal has moved. */
  journalFile(path) {
    const loose = join(this.gitDir, JOURNAL_REF);
    if (!existsSync(loose)) return this.file(path, JOURNAL_REF);
    const tip = readFileSync(loose, 'utf8').trim();
    if (tip !== this.#journal.tip) this.#journal = { tip, files: new Map() };
    const { files } = this.#journal;
    if (!files.has(path)) files.set(path, this.file(path, tip));
    return files.get(path);
  }

  get #gitOptions() {
    return { cwd: this.gitDir, env: isolatedEnv(), encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity };
  }
}
