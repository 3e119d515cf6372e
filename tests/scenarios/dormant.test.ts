import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { PATIENT, startQuickStack } from '../support/stack/recovery.ts';

test('a repository is left alone until it has the workflow, and from its first job on needs only the journal', async () => {
  const app = { timeScale: 0.01, webhookSecret: undefined };
  const stack = await startQuickStack({ files: { [WORKFLOW_PATH]: null }, app });
  const { repo, github } = stack;
  const health = async () => (await fetch(`${stack.app.url}/health`)).json();
  const asked = [];
  github.onExchange(({ actor, route }) => actor !== 'owner' && asked.push(route));
  const job = await repo.openIssue({ body: '/slipway statsu', labels: [] });

  const listings = ['GET /app/installations', 'GET /installation/repositories'];
  await expect
    .poll(() => new Set(asked.slice(-10)), PATIENT)
    .toSatisfy((last) => asked.length >= 10 && last.size === 2);
  expect(new Set(asked.filter((route) => !/\/(contents|git\/ref)\//.test(route)))).toEqual(new Set(listings));
  expect(existsSync(join(stack.root, 'app/mirrors'))).toBe(false);
  expect(await health()).toMatchObject({ ok: true, repositories: 0 });

  await repo.push({ [WORKFLOW_PATH]: 'on: workflow_dispatch\n' });
  await expect.poll(() => job.facts('published').length, PATIENT).toBe(2);
  job.inbox.ignore();

  await repo.push({ [WORKFLOW_PATH]: null });
  await stack.restartApp({ loseCache: true });
  await expect.poll(health, PATIENT).toMatchObject({ ok: true, repositories: 1, caughtUp: 1 });
});
