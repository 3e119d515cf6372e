import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { GitHub } from '../../src/github/github.ts';
import { createProbot } from '../../src/github/probot.ts';
import { sha256 } from '../../src/schema/hash.ts';

const privateKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs1',
  format: 'pem',
});

export const REPO = '/repos/acme/app';
export const at = (second) => new Date(Date.UTC(2030, 0, 1, 0, 0, second)).toISOString().replace('.000', '');
export const person = { login: 'owner', type: 'User' };
export const comment = (id, second = 0) => ({
  id,
  issue_url: `http://localhost${REPO}/issues/7`,
  body: 'Hello',
  user: person,
  created_at: at(second),
  updated_at: at(second),
});

/** A loopback server that answers from `routes`, keyed by method and path, with ETags and paging. */
export async function serve(routes) {
  const requests = [];
  const server = createServer((request, response) => {
    void text(request).then((sent) => {
      const url = new URL(request.url, `http://${request.headers.host}`);
      const route = `${request.method} ${url.pathname}`;
      const seen = { route, url, headers: request.headers, body: sent && JSON.parse(sent), status: 0 };
      const answer = routes[route] ?? { status: 404, body: { message: 'Not Found' } };
      let { status = 200, body, headers = {} } = typeof answer === 'function' ? answer(seen) : answer;
      if (Array.isArray(body)) {
        const [page, size] = [
          Number(url.searchParams.get('page') ?? 1),
          Number(url.searchParams.get('per_page') ?? 30),
        ];
        const next = new URL(url);
        next.searchParams.set('page', String(page + 1));
        if (body.length > page * size) headers = { link: `<${next.href}>; rel="next"` };
        body = body.slice((page - 1) * size, page * size);
      }
      const bytes = body instanceof Uint8Array ? body : JSON.stringify(body ?? {});
      const etag = `"${sha256(bytes)}"`;
      seen.status = status === 200 && request.headers['if-none-match'] === etag ? 304 : status;
      requests.push(seen);
      response.writeHead(seen.status, { 'content-type': 'application/json', etag, ...headers }).end(bytes);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A client for one repository on such a server, which also mints tokens. */
export async function connect(routes = {}) {
  let minted = 0;
  routes['POST /app/installations/1/access_tokens'] = () => ({
    status: 201,
    body: { token: `token-${++minted}`, expires_at: new Date(Date.now() + 3_600_000).toISOString() },
  });
  const { origin, requests } = await serve(routes);
  const github = new GitHub(createProbot({ appId: 5, privateKey, apiUrl: origin }, pino({ level: 'silent' })), 1);
  const urls = { url: `${origin}/acme/app`, cloneUrl: `${origin}/acme/app.git` };
  const info = { id: 9, owner: 'acme', name: 'app', defaultBranch: 'trunk', installationId: 1, ...urls };
  const sent = (route) => requests.filter((request) => request.route === route);
  return { github, client: github.client(info), info, origin, routes, requests, sent };
}
