import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { git } from '../../src/git/git.ts';
import { sha256 } from '../../src/schema/hash.ts';
import { LFS_MEDIA_TYPE } from '../../src/schema/lfs.ts';
import { workingCopy } from '../local/harness.ts';
import { answering, check } from './world.ts';

export const build = (world, script, order = {}) =>
  world.run({ agent: world.agent('builder', `set -e\n${script}\n${answering()}`), ...order });

/** What each command prints in the workspace of an order. All must pass. */
export async function outputs(world, commands, order = {}) {
  const { checks, ending, detail } = await world.run({ checks: commands.map((run) => check(run)), ...order });
  expect({ ending, detail }).toEqual({ ending: 'complete', detail: undefined });
  expect(checks.filter(({ status }) => status !== 'passed')).toEqual([]);
  return checks.map(({ output }) => output.trimEnd());
}

/** Serves the repositories under a folder over HTTP, to anyone, and notes each request. `large` are LFS contents. */
export async function serveGit(root, large = []) {
  const requests = [];
  async function answer(request, response) {
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    requests.push({ path: pathname, authorization: request.headers.authorization });
    const contentOf = (oid) => large.find((content) => sha256(content) === oid);
    if (pathname.startsWith('/large/')) return response.end(contentOf(basename(pathname)));
    if (pathname.endsWith('/info/lfs/objects/batch')) {
      const objects = (await json(request)).objects.map(({ oid, size }) =>
        contentOf(oid)
          ? { oid, size, actions: { download: { href: `${url}/large/${oid}` } } }
          : { oid, size, error: { code: 404, message: 'Object does not exist on the server' } },
      );
      return response.writeHead(200, { 'content-type': LFS_MEDIA_TYPE }).end(JSON.stringify({ objects }));
    }
    const env = {
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: pathname,
      REQUEST_METHOD: request.method,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'] ?? '',
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
      HTTP_GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
    };
    const { bytes } = await git(['http-backend'], { cwd: root, env, input: await buffer(request), allow: [1, 128] });
    const end = bytes.indexOf('\r\n\r\n');
    const fields = [...bytes.toString('latin1', 0, end).matchAll(/^([\w-]+): (.*)$/gm)].map((field) => field.slice(1));
    const { Status = '200', ...headers } = Object.fromEntries(fields);
    response.writeHead(Number.parseInt(Status), headers).end(bytes.subarray(end + 4));
  }
  const server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, requests };
}

export const gitmodules = (modules) =>
  Object.entries(modules)
    .map(([path, { url, update }]) => {
      const settings = Object.entries({ path, url, update }).filter(([, value]) => value);
      return `[submodule "${path}"]\n${settings.map(([key, value]) => `\t${key} = ${value}\n`).join('')}`;
    })
    .join('');

/** Commits submodules, given as `{ [path]: { url, commit, update? } }`, through `run`, which is git in `dir`. */
export async function addSubmodules(run, write, modules) {
  await write({ '.gitmodules': gitmodules(modules) });
  for (const [path, { commit }] of Object.entries(modules))
    await run('update-index', '--add', '--cacheinfo', `160000,${commit},${path}`);
  await run('commit', '--quiet', '--message', 'Add submodules');
  return run('rev-parse', 'HEAD');
}

/** A repository `acme/<name>.git` under a folder. */
export async function library(root, name, files, modules?) {
  mkdirSync(join(root, 'acme'), { recursive: true });
  const copy = await workingCopy(join(root, 'acme', `${name}.git`));
  const commit = await copy.commit(files);
  return { ...copy, head: modules ? await addSubmodules(copy.run, copy.commit, modules) : commit };
}
