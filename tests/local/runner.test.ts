import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { eventually, hosted, UPLOADING_ACTION } from './harness.ts';

const jobOf = async (owner, run) => (await owner(`GET actions/runs/${run}/jobs`)).body.jobs[0];

test('the real artifact client uploads a result, which can be downloaded until it expires', async () => {
  const { standIn, app, owner, dispatch, runReaches, download } = await hosted({ action: UPLOADING_ACTION });
  const run = await dispatch('7-1');
  expect(await runReaches(run, 'completed')).toMatchObject({ conclusion: 'success', display_title: 'Slipway 7-1' });
  const [{ id }] = (await app(`GET actions/runs/${run}/artifacts`)).body.artifacts;
  const zip = await (await download(`actions/artifacts/${id}/zip`)).arrayBuffer();
  expect(strFromU8(unzipSync(new Uint8Array(zip))['result.txt'])).toBe('done 7-1');
  standIn.runner.expireArtifacts(run);
  expect((await app(`GET actions/artifacts/${id}/zip`)).status).toBe(410);

  standIn.faults.artifactQuotaFull = true;
  await owner(`POST actions/runs/${run}/rerun`);
  expect(await runReaches(run, 'completed')).toMatchObject({ conclusion: 'failure', run_attempt: 2 });
  const log = await download(`actions/jobs/${(await jobOf(owner, run)).id}/logs`);
  expect(await log.text()).toContain('Artifact storage quota has been hit');
});

test('a job sees only the listed environment, and its log masks secrets', async () => {
  const { owner, dispatch, runReaches, download } = await hosted({
    action: 'console.log(JSON.stringify(process.env))',
    secrets: { ANTHROPIC_API_KEY: 'dummy-key', EXTRA: 'dummy-extra' },
    runnerEnv: { LANG: 'C' },
  });
  const run = await dispatch();
  await runReaches(run, 'completed');
  const log = await (await download(`actions/jobs/${(await jobOf(owner, run)).id}/logs`)).text();
  const env = JSON.parse(log.slice(log.indexOf('{')));
  expect(env).toMatchObject({ 'INPUT_ANTHROPIC-API-KEY': '***', EXTRA: '***', LANG: 'C', GITHUB_RUN_ID: String(run) });
  // macOS adds a variable of its own to every process.
  const others = Object.keys(env).filter((name) => !/^(INPUT_|GITHUB_|ACTIONS_|__CF)/.test(name));
  expect(others.sort()).toEqual(['EXTRA', 'HOME', 'LANG', 'PATH', 'RUNNER_TEMP']);
});

test('a value that a job masks reaches neither its log nor its summary', async () => {
  const { settings, owner, dispatch, runReaches, download } = await hosted({
    action: `import { writeFileSync } from 'node:fs';
      console.log('::add-mask::half\\n::add-mask::half-100%25%0Asecond line\\nsaw half-100%, then second line');
      writeFileSync(process.env.GITHUB_STEP_SUMMARY, 'It was half-100%.');`,
  });
  const run = await dispatch();
  await runReaches(run, 'completed');
  const { id } = await jobOf(owner, run);
  expect(await (await download(`actions/jobs/${id}/logs`)).text()).toMatch(/^\S+ saw \*{3}, then \*{3}\n$/);
  expect(readFileSync(join(settings.stateDir, 'logs', `${id}.log.md`), 'utf8')).toBe('It was ***.');
});

test("a job's token reads its repository, writes nothing, and ends with the job", async () => {
  let token, results;
  const { as, remote, dispatch, runReaches } = await hosted({
    async execute(env) {
      token = env['INPUT_GITHUB-TOKEN'];
      results = [
        (await remote(token, 'fetch', 'main')).code,
        (await remote(token, 'push', 'main:other')).code,
        (await as(token)('GET contents/README.md')).status,
        (await as(token)('POST issues', { title: 'No' })).status,
      ];
      return 0;
    },
  });
  await runReaches(await dispatch(), 'completed');
  expect(results).toEqual([0, 128, 200, 403]);
  expect((await as(token)('GET contents/README.md')).status).toBe(401);
});

test('jobs wait for a slot, and can be cancelled, killed or dropped', async () => {
  const { standIn, settings, app, owner, dispatch, runReaches } = await hosted({
    action: `import { writeFileSync } from 'node:fs';
      const say = (word) => writeFileSync(process.env.HOME + '/' + process.env.INPUT_ORDER, word);
      process.on('SIGINT', () => { say('interrupted'); process.exit(0); });
      say('started');
      setInterval(() => {}, 1000);`,
  });
  const fileOf = (order) => join(settings.stateDir, 'runner', 'home', order);
  const [first, second, third] = [await dispatch('1-1'), await dispatch('1-2'), await dispatch('1-3')];
  await eventually(() => expect(existsSync(fileOf('1-1'))).toBe(true));
  await runReaches(second, 'queued');
  standIn.runner.setSlots(2);
  await runReaches(second, 'in_progress');

  standIn.runner.takeOffline();
  await app(`POST actions/runs/${first}/cancel`);
  expect((await runReaches(first, 'completed')).conclusion).toBe('cancelled');
  expect(readFileSync(fileOf('1-1'), 'utf8')).toBe('interrupted');
  expect((await app(`POST actions/runs/${first}/cancel`)).status).toBe(409);
  expect(standIn.runner.kill()).toEqual([second]);
  expect((await runReaches(second, 'completed')).conclusion).toBe('failure');

  standIn.runner.dropQueued();
  expect(await jobOf(owner, third)).toMatchObject({ conclusion: 'cancelled', steps: [] });
});
