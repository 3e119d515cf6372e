import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, deflateRawSync } from 'node:zlib';
import { Zip } from 'fflate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { nodeAction } from '../../src/local/actions/process.ts';
import { artifactNameOf } from '../../src/schema/names.ts';
import { RESULT_FILE } from '../../src/schema/result.ts';
import { also, expectStopped, launch } from '../support/stack/gauntlet.ts';
import { startStack } from '../support/stack/stack.ts';

const MB = 1024 ** 2;
const HEAP_CAP = { NODE_OPTIONS: '--max-old-space-size=128' };
const DATA_CAP_KB = 768 * 1024;

describe('the Action, with a heap of 128 MB', () => {
  test.for([
    ['a file of 8 GB', `node -e "fs.ftruncateSync(fs.openSync('dump.bin', 'w'), 2 ** 33)"`, '100 MB'],
    ['5,001 files', `mkdir made && cd made && touch {1..5001}.txt`, '5000'],
  ])('refuses %s, and names the limit', async ([, command, limit]) => {
    const builder = also((turn) => turn.run(command));
    const { job, agents } = await launch({ agents: { builder }, github: { runnerEnv: HEAP_CAP } });

    const { comment } = await expectStopped(job, 'malformed');
    expect(job.facts('closed').map(({ ending }) => ending)).toEqual(['complete', 'oversized', 'oversized']);
    expect(agents.turns('builder')[1].prompt).toContain(limit);
    expect(comment).toContain(limit);
  });
});

/** A zip of about 2 MB whose result unpacks to 2 GB. */
function swollenZip() {
  const blocks = Array(128).fill(deflateRawSync(Buffer.alloc(16 * MB), { finishFlush: constants.Z_FULL_FLUSH }));
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  const entry = { filename: RESULT_FILE, size: 2048 * MB, crc: 0, compression: 8 };
  zip.add(entry);
  entry.ondata(null, Buffer.concat([...blocks, deflateRawSync('')]), true);
  zip.end();
  return Buffer.concat(chunks);
}

async function upload(env, zip) {
  const call = (method) =>
    fetch(`${env.ACTIONS_RESULTS_URL}/twirp/github.actions.results.api.v1.ArtifactService/${method}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${env.ACTIONS_RUNTIME_TOKEN}` },
      body: JSON.stringify({ name: artifactNameOf(env.INPUT_ORDER) }),
    });
  const { signed_upload_url } = await (await call('CreateArtifact')).json();
  await fetch(signed_upload_url, { method: 'PUT', body: zip });
  await call('FinalizeArtifact');
  return 0;
}

/** `slipway serve` in a process of its own. Buffers lie outside the heap, so its whole data segment is capped too. */
function serveCapped(stack) {
  const settings = stack.appSettings();
  const env = {
    ...HEAP_CAP,
    PATH: process.env.PATH,
    HOME: stack.root,
    APP_ID: String(settings.appId),
    PRIVATE_KEY: settings.privateKey,
    SLIPWAY_JOURNAL_KEY: settings.journalKeys[0],
    SLIPWAY_TIME_SCALE: String(settings.timeScale),
    GITHUB_API_URL: settings.apiUrl,
    GITHUB_SERVER_URL: settings.serverUrl,
    LOG_LEVEL: settings.logLevel,
    PORT: '0',
  };
  const script = `ulimit -d ${DATA_CAP_KB} && exec "$0" dist/slipway.js serve`;
  const app = spawn('sh', ['-c', script, process.execPath], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(app, 'exit');
  onTestFinished(async () => {
    app.kill();
    await exited;
  });
  return app;
}

describe.skipIf(process.platform !== 'linux')('the App, with a heap of 128 MB and 768 MB of data', () => {
  test('refuses an artifact that unpacks to 2 GB, and goes on', async () => {
    const [zip, action] = [swollenZip(), nodeAction(`${process.cwd()}/action/dist/index.mjs`)];
    const execute = (env, control) => (env.INPUT_ORDER === '1-1' ? upload(env, zip) : action(env, control));
    const stack = await startStack({ github: { execute } });
    await stack.stopApp();
    const job = await stack.repo.openIssue();
    const app = serveCapped(stack);

    await job.until('plan');
    expect(job.facts('closed')).toMatchObject([
      { ending: 'oversized', detail: expect.stringContaining('100 MB') },
      { ending: 'complete' },
    ]);
    expect(app.exitCode).toBeNull();
  });
});
