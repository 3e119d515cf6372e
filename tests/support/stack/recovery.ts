import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { JOURNAL_REF } from '../../../src/schema/names.ts';
import { writeFiles } from '../scripted-agents.ts';
import { startStack } from './stack.ts';

const CLI = fileURLToPath(new URL('../../../dist/slipway.js', import.meta.url));

export const PATIENT = { timeout: 120_000, interval: 100 };

/** A test stack whose jobs are quick and share no file, for tests of what goes wrong around them. */
export const startQuickStack = ({ config, agents, files, ...options } = {}) =>
  startStack({
    files: { 'CHANGELOG.md': null, ...files },
    config: { commands: { test: 'test -s README.md' }, ...config, ship: { version: false, ...config?.ship } },
    plan: { bump: 'none' },
    agents: { 'doc-writer': writePage, ...agents },
    ...options,
  });

export const writePage = (turn) =>
  turn.write({ [`docs/${turn.issue}.md`]: `# Tally\n\nIt adds and subtracts (draft ${turn.attempt}).\n` });

/** The shortest job that ships: a writer, a judge, machine checks and the ship gate. */
export const openDocsJob = (repo) => repo.openIssue({ title: 'Explain Tally', body: '/slipway docs', labels: [] });

export const requiredCheckOf = async (job) => (await job.checks()).find(({ name }) => name === 'Slipway');

/** Expects that nothing was posted or paid for twice. */
export async function expectNothingTwice(job) {
  const keys = (await job.comments()).flatMap(({ body }) => /<!-- slipway:\S+ -->/.exec(body)?.[0] ?? []);
  expect(keys, `comments on #${job.issue}`).toEqual([...new Set(keys)]);
  const pulls = await job.repo.api(`GET /pulls?state=all&head=owner:${job.branch}`);
  expect(pulls, `pull requests of #${job.issue}`).toHaveLength(1);

  const calls = job.repo.stack.agents.turns(undefined, { issue: job.issue });
  const refunded = job.facts('closed').flatMap(({ replays }) => replays ?? []);
  const charged = job
    .facts('closed')
    .filter(({ order, costUsd, estimated }) => costUsd > 0 && !estimated && !refunded.includes(order));
  expect(charged, `charges for the agents of #${job.issue}`).toHaveLength(calls.length);
  const work = calls.map(({ role, attempt, prompt }) => `${role} ${attempt} ${prompt}`);
  expect(new Set(work).size, `distinct calls of agents on #${job.issue}`).toBe(calls.length);
}

/** Does what anyone with write access can: commits to the journal. `edit` maps its files to new ones. */
export async function tamper(repo, edit) {
  const { dir, git } = await repo.clone();
  await git('fetch', '--quiet', 'origin', JOURNAL_REF);
  await git('checkout', '--quiet', 'FETCH_HEAD');
  writeFiles(dir, edit(repo.journalFile.bind(repo)));
  await git('add', '--all');
  await git('commit', '--quiet', '--message', 'Edit by hand');
  await git('push', '--quiet', 'origin', `HEAD:${JOURNAL_REF}`);
}

/** A real `slipway serve`, until it is stopped or the test ends. It polls unless given `WEBHOOK_SECRET`. */
export function serve(stack, variables = {}) {
  const settings = stack.appSettings();
  const env = {
    PATH: process.env.PATH,
    HOME: mkdtempSync(join(stack.root, 'home-')),
    APP_ID: String(settings.appId),
    PRIVATE_KEY: settings.privateKey,
    SLIPWAY_JOURNAL_KEY: settings.journalKeys.join(),
    GITHUB_API_URL: settings.apiUrl,
    GITHUB_SERVER_URL: settings.serverUrl,
    SLIPWAY_TIME_SCALE: String(settings.timeScale),
    PORT: '0',
    ...variables,
  };
  const child = spawn(process.execPath, [CLI, 'serve'], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const log = [];
  createInterface({ input: child.stderr }).on('line', (line) => log.push(line));
  const exited = once(child, 'exit').then(([code, signal]) => code ?? signal);
  const greeting = once(createInterface({ input: child.stdout }), 'line');
  const stop = (signal) => (child.kill(signal), exited);
  onTestFinished(() => stop('SIGKILL'));
  return {
    log,
    exited,
    stop,
    url: Promise.race([greeting.then(([line]) => line.split(' ').at(-1)), exited.then(() => undefined)]),
  };
}
