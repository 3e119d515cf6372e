import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GitHub } from '../../src/github/github.ts';
import { createProbot } from '../../src/github/probot.ts';
import { packagePath } from '../../src/schema/package.ts';
import { newcomer } from '../host/cli.ts';
import { PATIENT } from '../support/stack/recovery.ts';
import { CONCEPT, finding, startStack } from '../support/stack/stack.ts';
import { audit } from './openapi.ts';

const REPO = '/repos/{owner}/{repo}';

/** Requests whose route is put together at run time, or hidden in a method of Octokit's. */
const ASSEMBLED = [
  `POST ${REPO}/actions/runs/{run_id}/cancel`,
  `POST ${REPO}/actions/runs/{run_id}/force-cancel`,
  'POST /app-manifests/{code}/conversions',
];

/** Every route that the product's source names, so that a new kind of request fails this test until it is exercised. */
function routesInSource() {
  const files = ['app', 'cli', 'github', 'host'].flatMap((folder) =>
    readdirSync(packagePath('src', folder), { recursive: true })
      .filter((file) => file.endsWith('.ts') && !/^(local|demo)\//.test(file))
      .map((file) => readFileSync(join(packagePath('src', folder), file), 'utf8')),
  );
  const source = files.join('\n');
  const whole = [...source.matchAll(/'((?:GET|POST|PUT|PATCH|DELETE) \/[^']*)'/g)].map(([, route]) => route);
  return [...new Set([...whole, ...ASSEMBLED])];
}

async function shipAJob({ repo }) {
  const job = await repo.openIssue({ body: CONCEPT });
  job.inbox.ignore();
  await job.until('prd');
  await job.requestChanges('prd', 'Say more.', { comments: [{ path: '.slipway/1/prd.md', line: 1, body: 'Why?' }] });
  await job.command('/slipway status', { on: job.status.pullRequest });
  await job.driveTo('ship');
  await job.approve('ship');
  await job.until('shipped');
  await job.until(() => repo.journalFile('open/1') === undefined);

  const mistyped = await repo.openIssue({ body: '/slipway statsu', labels: [] });
  mistyped.inbox.ignore();
  await expect.poll(() => mistyped.facts('published').length, PATIENT).toBe(2);
  return job;
}

/** What the App asks only on a bad day, or in a repository with previews, through the App's own client. */
async function askRareQuestions(stack, job) {
  const github = new GitHub(createProbot(stack.appSettings()), 1);
  const client = github.client((await github.repositories())[0]);
  const [{ run }] = job.facts('bound');
  const sha = stack.repo.git('rev-parse', 'HEAD');
  const { id } = await stack.repo.api('POST /deployments', { ref: sha, required_contexts: [] });
  await stack.repo.api(`POST /deployments/${id}/statuses`, { state: 'success', environment_url: 'https://a.test' });
  const [{ id: check }] = await job.checks((await job.pull()).head.sha);
  stack.github.attachJobLog(check, 'It failed.');

  expect(await client.previewUrl(sha)).toBe('https://a.test');
  expect(await client.jobLog(check)).toBe('It failed.');
  expect((await client.jobOf(run, 1)).steps).toHaveLength(1);
  expect(await client.run(run)).toMatchObject({ status: 'completed' });
  expect(await client.issue(job.issue)).toMatchObject({ state: 'closed' });
  expect(await client.comments(job.status.pullRequest)).not.toEqual([]);
  expect(await client.hasJournal()).toBe(true);
  await client.imageSigner(job.issue, (await client.comments(job.status.pullRequest))[0].id);
  const tree = job.repo.git('rev-parse', `${sha}^{tree}`);
  await client.createSignedCommit({ tree, parents: [sha], message: 'Signed' });
  await client.cancelRun(run);
  await client.cancelRun(run, true);
  await client.closeIssue(job.issue);
}

async function setUpAndDiagnose({ github }) {
  github.requireCheck('tally', 'Slipway');
  const clone = newcomer({ GITHUB_API_URL: github.apiUrl, GITHUB_SERVER_URL: github.serverUrl }).folder('tally');
  const setup = clone.slipway('setup', '--no-open', '--url', 'http://127.0.0.1:9/old');
  const start = await new Promise((resolve) =>
    setup.stdout.on('data', (text) => String(text).replace(/http:\S+/, resolve)),
  );
  const page = await (await fetch(start)).text();
  const attribute = (name) => new RegExp(`${name}="(.*?)"`).exec(page)[1].replaceAll('&quot;', '"');
  const form = { method: 'POST', body: new URLSearchParams({ manifest: attribute('value') }), redirect: 'manual' };
  await fetch((await fetch(attribute('action'), form)).headers.get('location'), { redirect: 'manual' });
  await setup;
  expect((await clone.slipway('setup', '--url', 'http://127.0.0.1:9')).stderr).toBe('');
  await clone.slipway('doctor', '--repo', 'owner/tally');
}

test("every kind of request that Slipway makes, and every reply and webhook, fits GitHub's description", async () => {
  const stack = await startStack({
    config: { commands: { test: 'test -s README.md' }, ship: { version: true, merge: 'on-approval' } },
    agents: { evaluator: [{ verdict: 'NEEDS_WORK', findings: [finding({ file: 'src/greet1.js', line: 1 })] }] },
  });
  await stack.stopApp();
  const { exchanges, problems } = audit(stack.github);
  await stack.startApp();

  const job = await shipAJob(stack);
  await stack.stopApp();
  await askRareQuestions(stack, job);
  await setUpAndDiagnose(stack);

  expect.soft(problems()).toEqual([]);
  const made = new Set(exchanges.filter(({ actor }) => actor !== 'owner').map(({ route }) => route));
  expect(routesInSource().length).toBeGreaterThan(40);
  expect(routesInSource().filter((route) => !made.has(route))).toEqual([]);
});
