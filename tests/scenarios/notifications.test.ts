import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { DOCS_JOB } from '../support/stack/conversation.ts';
import { startStack } from '../support/stack/stack.ts';

/** An incoming webhook. `statusOf` is given the number of the request; without a status, it never answers. */
async function openChat(statusOf = () => 200) {
  const chat = { requests: 0, messages: [] };
  const server = createServer((request, response) => {
    const status = statusOf((chat.requests += 1));
    void json(request).then(({ text }) => {
      if (status === 200) chat.messages.push(text);
      if (status) response.writeHead(status).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return Object.assign(chat, { url: `http://127.0.0.1:${server.address().port}/hooks/hush-hush` });
}

test('chat hears once of each thing that needs a person, with links, and a dead webhook holds nothing up', async () => {
  const [steady, shaky, dead] = [
    await openChat(),
    await openChat((n) => (n <= 2 ? 503 : 200)),
    await openChat(() => 0),
  ];
  const question = { text: 'Greet <!channel> too?', options: [], recommendation: '' };
  const { repo, github } = await startStack({
    config: { commands: {}, notify: { shipped: 'invoice the balance' } },
    app: { notifyUrls: [dead.url, shaky.url, steady.url] },
    agents: { 'doc-writer': [{ status: 'needs-input', question }], 'design-evaluator': [{ verdict: 'FAIL' }] },
  });
  const job = await repo.openIssue(DOCS_JOB);
  const heard = (count) => job.until(() => steady.messages.length === count && shaky.messages.length === count);

  await job.until('decision');
  await job.reply();
  await heard(1);
  const { id } = await repo.api('POST /deployments', { ref: job.head, environment: 'preview' });
  await repo.api(`POST /deployments/${id}/statuses`, { state: 'success', environment_url: 'http://localhost/preview' });
  await job.command('/slipway answer No.');
  await job.held('failed');
  await job.command('/slipway retry');
  await job.driveTo('shipped');
  await heard(4);

  const [decision, hold, gate, shipped] = steady.messages;
  const diff = `<${github.serverUrl}/${repo.fullName}/pull/${job.status.pullRequest}/files|Diff>`;
  expect(decision).toMatch(/^Decision needed/);
  expect(decision).not.toContain('<!channel>');
  expect(hold).toMatch(/^Held[^]*<http:\/\/localhost\/preview\|Preview>/);
  expect(gate).toContain('Review needed at the ship gate');
  expect(gate).toContain(diff);
  expect(shipped).toContain('Shipped\nNext: invoice the balance');
  expect(dead.requests).toBeGreaterThan(0);
  expect(JSON.stringify([job.facts(), await job.comments()])).not.toContain('hush-hush');
});

test('an offline runner is reported, and the job keeps waiting', async () => {
  const chat = await openChat();
  const { repo, github } = await startStack({ app: { notifyUrls: [chat.url] } });
  github.runner.takeOffline();
  const job = await repo.openIssue();

  expect(await job.reply()).toContain('is the runner online?');
  await job.until(() => chat.messages.length === 1);
  expect(chat.messages[0]).toMatch(/is the runner online\?[^]*\|Pull request>/);
  github.runner.bringOnline();
  await job.until('plan');
});
