import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { nodeAction } from '../../src/local/actions/process.ts';
import { WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { newcomer } from '../host/cli.ts';
import { runnerHost } from '../host/runner-host.ts';
import { hasSandbox } from '../support/needs.ts';
import { registryForDoctor } from '../support/registry.ts';
import { claudeOnRunner } from '../support/stack/claude.ts';
import { startStack } from '../support/stack/stack.ts';

async function addressPrintedBy({ stdout }) {
  for (;;) {
    const [address] = /http:\S+/.exec(String(await once(stdout, 'data'))) ?? [];
    if (address) return address;
  }
}

/** What a browser does with the page that `slipway setup` names. */
async function confirmRegistration(address) {
  const page = await (await fetch(address)).text();
  const attribute = (name) => new RegExp(`${name}="(.*?)"`).exec(page)[1].replaceAll('&quot;', '"');
  await fetch(attribute('action'), { method: 'POST', body: new URLSearchParams({ manifest: attribute('value') }) });
}

/** The Action that the pushed workflow uses, copied into a job as the workflow does it. */
async function actionOf(repo) {
  const runner = runnerHost();
  await runner.installAction();
  const { main, exitCode, stdout } = await runner.startJob(repo.file(WORKFLOW_PATH));
  expect(exitCode, stdout).toBe(0);
  return nodeAction(main);
}

test.skipIf(!hasSandbox())('setup, init, a push and serve lead to a shipped job, with every default', async () => {
  let action;
  const claude = await claudeOnRunner();
  const runnerEnv = { ...claude.github.runnerEnv, ...(await registryForDoctor()).env };
  const stack = await startStack({
    files: { '.github/slipway.yml': null, [WORKFLOW_PATH]: null },
    github: { ...claude.github, runnerEnv, execute: (env, control) => action(env, control) },
  });
  await stack.stopApp();
  const { github, repo } = stack;
  const addresses = { GITHUB_API_URL: github.apiUrl, GITHUB_SERVER_URL: github.serverUrl };
  const clone = newcomer({ ...addresses, SLIPWAY_TIME_SCALE: '0.05', PORT: '0' }).folder('tally');
  await clone.git('clone', repo.cloneUrl, '.');
  const start = (...args) => {
    const running = clone.slipway(...args);
    onTestFinished(() => void running.kill('SIGKILL'));
    return running;
  };

  const setup = start('setup');
  await confirmRegistration(await addressPrintedBy(setup));
  expect(await setup).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Next: run `slipway init`') });
  const serving = start('serve');
  await addressPrintedBy(serving);
  await expect(repo.api('GET /labels/slipway')).rejects.toMatchObject({ status: 404 });

  expect(await clone.slipway('init')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('test: npm test') });
  await clone.git('add', '.github');
  await clone.git('commit', '--message', 'Add Slipway');
  await clone.git('push');
  action = await actionOf(repo);
  await vi.waitFor(() => repo.api('GET /labels/slipway'), { timeout: 120_000, interval: 200 });

  const trial = await repo.openIssue({ title: 'Is the runner well?', body: '', labels: [] });
  await trial.comment('/slipway doctor');
  const report = await vi.waitUntil(async () => (await trial.comments())[1]?.body, { timeout: 120_000, interval: 200 });
  trial.inbox.ignore();
  for (const name of [
    'App permissions',
    'Workflow',
    'Label',
    'Code spans',
    'Claude Code credential',
    'Sandbox',
    'Command test',
  ]) {
    expect(report).toContain(`✅ ${name} ·`);
  }
  // Here the runner shares the App's account, and doctor is right to say so.
  expect(report.match(/(?<=❌ ).*?(?= ·)/g)).toEqual(['App key']);

  const { labels } = parse(repo.file('.github/ISSUE_TEMPLATE/concept.yml'));
  const job = await repo.openIssue({ body: '### Concept\n\nMake Tally greet people.', labels });
  await job.driveTo('shipped');
  expect(job.evidence('approval')).toHaveLength(3);
  expect(repo.file('src/greet.js')).toContain('Hello');

  serving.kill('SIGTERM');
  expect((await serving).exitCode).toBe(0);
});
