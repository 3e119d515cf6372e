import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { unzipSync } from 'fflate';
import { onTestFinished } from 'vitest';
import { writeFiles } from './world.ts';

export const ACTION = join(import.meta.dirname, '../../action/dist/index.mjs');
export const RUNTIME_TOKEN = `e30.${Buffer.from('{"scp":"Actions.Results:1:1"}').toString('base64url')}.stand-in`;

export async function serve(handler) {
  const server = createServer((request, response) => void handler(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Runs the built Action as a runner does, with the inputs in its environment. */
export async function startAction(world, order, node = process.execPath) {
  const { id, inputs, env } = world.dispatch(order);
  const blocks = [];
  const host = await serve(async (request, response) => {
    const body = await buffer(request);
    if (request.url.includes('comp=block&')) blocks.push(body);
    if (request.method === 'PUT') return response.writeHead(201).end();
    response.end(
      JSON.stringify({ ok: true, artifact_id: '1', signed_upload_url: `http://${host}/account/container/blob?sig=x` }),
    );
  });
  const child = spawn(node, [ACTION], {
    cwd: world.root,
    env: {
      ...env,
      ...Object.fromEntries(Object.entries(inputs).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
      // The artifact client takes only GitHub's own host names.
      GITHUB_SERVER_URL: `file://github.localhost${world.root}`,
      ACTIONS_RESULTS_URL: `http://${host}`,
      ACTIONS_RUNTIME_TOKEN: RUNTIME_TOKEN,
    },
  });
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (world.log += chunk));
  const result = once(child, 'close').then(([code]) => {
    if (code !== 0) throw new Error(world.log);
    const uploaded = join(world.root, 'uploads', id);
    writeFiles(uploaded, unzipSync(Buffer.concat(blocks)));
    return world.open(uploaded);
  });
  return { child, result };
}
