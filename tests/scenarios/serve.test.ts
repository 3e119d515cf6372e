import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { newcomer } from '../host/cli.ts';
import { startStack } from '../support/stack/stack.ts';

test('`serve` wants real secrets, takes only signed webhooks, runs a job that `status` shows, and stops on SIGTERM', async () => {
  const stack = await startStack();
  await stack.stopApp();
  const { github, repo } = stack;
  const { appId, privateKey, webhookSecret, journalKeys, apiUrl, serverUrl, timeScale } = stack.appSettings();
  const settings = {
    APP_ID: String(appId),
    PRIVATE_KEY: privateKey,
    SLIPWAY_JOURNAL_KEY: journalKeys[0].replace(',', ''),
    WEBHOOK_SECRET: webhookSecret,
    GITHUB_API_URL: apiUrl,
    GITHUB_SERVER_URL: serverUrl,
    SLIPWAY_TIME_SCALE: String(timeScale),
    PORT: '0',
  };
  const serve = (changes) =>
    newcomer({ ...settings, ...changes })
      .folder('.')
      .slipway('serve');

  for (const [changes, reason] of [
    [{ SLIPWAY_JOURNAL_KEY: '' }, 'SLIPWAY_JOURNAL_KEY is not set'],
    [{ WEBHOOK_SECRET: 'development' }, 'WEBHOOK_SECRET is the well-known default'],
  ]) {
    expect(await serve(changes)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(reason) });
  }

  const serving = serve();
  onTestFinished(() => void serving.kill('SIGKILL'));
  const [url] = /http:\S+/.exec(String(await once(serving.stdout, 'data')));
  const receiver = `${url}/api/github/webhooks`;
  const body = JSON.stringify({ sender: { login: 'owner', type: 'User' } });
  async function deliver(secret) {
    const headers = {
      'content-type': 'application/json',
      'x-github-event': 'ping',
      'x-github-delivery': '1',
      'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    };
    return (await fetch(receiver, { method: 'POST', headers, body })).status;
  }
  expect([await deliver('development'), await deliver(webhookSecret)]).toEqual([400, 200]);

  github.deliverTo(receiver);
  const job = await repo.openIssue();
  await job.until('plan');
  const clone = newcomer().folder('tally');
  await clone.git('clone', repo.cloneUrl, '.');
  expect(JSON.parse((await clone.slipway('status', '1', '--json')).stdout)).toMatchObject({
    issue: 1,
    pullRequest: 2,
    waitingFor: 'plan',
    spentUsd: 0.1,
  });
  expect((await clone.slipway('status', '1')).stdout).toContain('#1 · PR #2 · plan · waiting for approval of the plan');
  expect(await clone.slipway('status', '9', '--json')).toMatchObject({ exitCode: 3, stdout: '' });

  serving.kill('SIGTERM');
  expect((await serving).exitCode).toBe(0);
});
