import { sign } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { authenticatedAs, git } from '../../src/git/git.ts';
import { startTestStandIn } from '../support/stand-in/stand-in.ts';

const IDENTITY = {
  GIT_AUTHOR_NAME: 'A',
  GIT_AUTHOR_EMAIL: 'a@example.com',
  GIT_COMMITTER_NAME: 'A',
  GIT_COMMITTER_EMAIL: 'a@example.com',
};

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'stand-in-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function jwtFor({ id, privateKey }, secondsLeft = 540) {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: 'RS256' }, { iss: id, iat: now - 30, exp: now + secondsLeft }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
}

/** `call('POST issues', body)`. A path without a leading slash lies under owner/demo. */
export const clientFor = (apiUrl, token) => async (request, body?, headers?) => {
  const [method, path] = request.split(' ');
  const response = await fetch(apiUrl + (path.startsWith('/') ? path : `/repos/owner/demo/${path}`), {
    method,
    headers: { authorization: `Bearer ${token}`, ...headers },
    redirect: 'manual',
    ...(body && { body: JSON.stringify(body) }),
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  return {
    status: response.status,
    headers: response.headers,
    body: await (isJson ? response.json() : response.text()),
  };
};

/** A working copy with one commit on main. */
export async function workingCopy(cwd) {
  const run = async (...args) => (await git(args, { cwd, env: IDENTITY })).text();
  async function commit(files, message = 'Change') {
    for (const [path, content] of Object.entries<string>(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    await run('add', '-A');
    await run('commit', '-m', message);
    return run('rev-parse', 'HEAD');
  }
  mkdirSync(cwd);
  await run('init', '-b', 'main');
  await commit({ 'README.md': 'one\ntwo\nthree\n' }, 'Start');
  return { cwd, run, commit };
}

/** A stand-in hosting owner/demo, with a client for each account and for the App. It closes with the test. */
export async function hosted({ action = '', ...options } = {}) {
  const root = scratch();
  const actionBundle = join(root, 'action.mjs');
  writeFileSync(actionBundle, action);
  const settings = { stateDir: join(root, 'state'), actionBundle, slots: 1, ...options };
  const [standIn, work] = await Promise.all([startTestStandIn(settings), workingCopy(join(root, 'work'))]);
  onTestFinished(() => standIn.close());
  const { gitDir } = await standIn.addRepository({ name: 'demo', from: work.cwd });

  const as = (token) => clientFor(standIn.apiUrl, token);
  const asApp = (...args: [string, object?]) => as(jwtFor(standIn.app))(...args);
  const mint = async (body?) =>
    (await asApp(`POST /app/installations/${standIn.app.installationId}/access_tokens`, body)).body.token;
  const tokens = { ...standIn.tokens, app: await mint() };
  const clients = Object.fromEntries(Object.entries(tokens).map(([login, token]) => [login, as(token)]));

  /** Runs `git push` or `git fetch` against the stand-in. */
  const remote = (token, command, ...args) =>
    git([command, `${standIn.serverUrl}/owner/demo.git`, ...args], {
      cwd: work.cwd,
      env: authenticatedAs(token),
      allow: [1, 128],
    });

  /** The App opens a pull request from a new branch off main. */
  async function propose(head, files, fields = {}) {
    await work.run('switch', '-c', head, 'main');
    await work.commit(files);
    await remote(tokens.app, 'push', head);
    return (await clients.app('POST pulls', { title: head, head, base: 'main', ...fields })).body;
  }

  const dispatch = async (order = '1-1') => {
    const request = { ref: 'main', inputs: { order, hash: 'abc' }, return_run_details: true };
    return (await clients.app('POST actions/workflows/slipway.yml/dispatches', request)).body.workflow_run_id;
  };
  const runReaches = (id, status) =>
    eventually(async () => {
      const { body } = await clients.owner(`GET actions/runs/${id}`);
      if (body.status !== status) throw new Error(`Run ${id} is ${body.status}, not ${status}.`);
      return body;
    });
  const download = async (path) => fetch((await clients.owner(`GET ${path}`)).headers.get('location'));

  const hosted = (...args) => git(args, { cwd: gitDir }).then((result) => result.text());
  return {
    ...clients,
    standIn,
    settings,
    work,
    tokens,
    as,
    asApp,
    mint,
    remote,
    propose,
    dispatch,
    runReaches,
    download,
    hosted,
  };
}

/** Collects the stand-in's webhooks. */
export async function inbox(standIn) {
  const deliveries = [];
  const server = createServer((request, response) => {
    void text(request).then((raw) => {
      const payload = JSON.parse(raw);
      const name = [request.headers['x-github-event'], payload.action].filter(Boolean).join('.');
      deliveries.push({ name, payload, raw, headers: request.headers });
      response.end();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  standIn.deliverTo(`http://127.0.0.1:${server.address().port}/`);
  return { deliveries, names: () => deliveries.map(({ name }) => name) };
}

/** An Action that uploads its workspace's `result.txt` with the real artifact client. */
export const UPLOADING_ACTION = `
  import { writeFileSync } from 'node:fs';
  import client from ${JSON.stringify(new URL('../../node_modules/@actions/artifact/lib/artifact.js', import.meta.url).href)};
  writeFileSync('result.txt', 'done ' + process.env.INPUT_ORDER);
  await client.uploadArtifact('result', ['result.txt'], '.');
`;
