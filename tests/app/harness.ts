import { generateKeyPairSync } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { pino } from 'pino';
import { onTestFinished, vi } from 'vitest';
import type { Pass, RepoContext } from '../../src/app/context.ts';
import type { JobEvent } from '../../src/app/events.ts';
import { Passes } from '../../src/app/passes.ts';
import { timingFor } from '../../src/app/timing.ts';
import { GitHub } from '../../src/github/github.ts';
import { createProbot } from '../../src/github/probot.ts';
import { Journal } from '../../src/journal/journal.ts';
import { fold } from '../../src/pipeline/fold/fold.ts';
import type { AppSettings } from '../../src/schema/app-settings.ts';
import { Config } from '../../src/schema/config.ts';
import type { Fact } from '../../src/schema/fact.ts';
import { RESULT_FILE } from '../../src/schema/result.ts';
import { sandbox } from '../git/sandbox.ts';
import { APP, mockGitHub, ORIGIN } from './github.ts';

const { privateKey } = generateKeyPairSync('rsa', {
  modulusLength: 2048,
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  publicKeyEncoding: { type: 'spki', format: 'pem' },
});
const PRD = '# A list\n\n## Behaviours\n\n1. Items can be added.\n\n## Non-goals\n\n- No syncing.\n';
const EVERYTHING = { git: true, runs: true, activity: true, ci: true };

export const resultFile = (result) => ({
  [RESULT_FILE]: Buffer.from(JSON.stringify({ ending: 'complete', costUsd: 0.25, ...result })),
});

/** One repository's passes, over real git and a mock API. The clock moves, and a pass runs, only when the test says. */
export async function testApp({ files = {}, notifyUrls = [] as string[] } = {}) {
  vi.useFakeTimers({ toFake: ['Date'] });
  const git = await sandbox();
  const { mirror, remote } = git;
  const main = await git.publish({ 'README.md': 'A project\n', ...files });
  const settings = { appId: APP.id, privateKey, apiUrl: ORIGIN, notifyUrls, timeScale: 1 } as AppSettings;
  const log = pino({ level: 'silent' });
  const info = { id: 1, owner: 'acme', name: 'app', defaultBranch: 'main', private: true, installationId: 1 };
  const events: JobEvent[] = [];
  let inbox: JobEvent[] = [];
  let processes = 0;
  let repo: RepoContext;
  let passes: Passes;
  const github = mockGitHub((branch) => git.gitIn(remote.url, ['rev-parse', branch]));
  onTestFinished(() => {
    mirror.objects.release();
    vi.useRealTimers();
  });

  /** A new process, which knows only what the journal holds. Receipts on their way there are lost. */
  function restart() {
    const api = new GitHub(createProbot(settings, log), 1);
    repo = {
      client: api.client({ ...info, url: `${ORIGIN}/acme/app`, cloneUrl: remote.url }),
      mirror,
      journal: new Journal(mirror, info.id, ['a key for tests']),
      identity: APP,
      settings,
      timing: timingFor(settings),
      processId: `process-${(processes += 1)}`,
      log,
      nonCommandComments: new LRUCache({ max: 10 }),
      inTurn: (work) => work(),
      diagnose: async () => [],
    };
    inbox = [];
    passes = new Passes(repo, { post, wakeAt() {} });
  }

  function post(event: JobEvent) {
    inbox.push(event);
    events.push(event);
  }

  /** One pass, and the effects that it starts. */
  async function pass(scope: object = EVERYTHING) {
    const { undelivered } = await passes.run(scope, inbox.splice(0));
    if (undelivered.length > 0) throw new Error('A job broke.');
    await passes.idle();
  }

  /** Lets time go by, looks at everything, and goes on until each event is journalled. */
  async function settle(seconds = 1) {
    sleep(seconds);
    await pass();
    while (inbox.length > 0) await pass({});
  }

  const sleep = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
  const ledger = async () => fold(1, (await repo.journal.read(1)).facts as Fact[]);

  /** Starts a job, and has its PRD written and reviewed. The next pass takes that in. */
  async function writePrd() {
    github.openIssue('/slipway prd A list for the terminal');
    await settle();
    github.finishRun(resultFile({ order: '1-1', answer: { title: 'A list', prd: PRD } }));
    await settle();
    github.finishRun(resultFile({ order: '1-2', answer: { verdict: 'PASS', summary: 'Sound.', findings: [] } }));
  }

  /** For calling one step of a pass by itself. */
  const passNow = (rest = {}) =>
    ({
      ...repo,
      now: new Date(),
      remote,
      defaultHead: main,
      config: Config.parse({}),
      author: mirror.objects.author,
      refused: new Map(),
      unsettled: new Set(),
      ...rest,
    }) as Pass;

  restart();
  return { git, main, github, events, restart, post, pass, settle, sleep, ledger, writePrd, passNow };
}
