import { Hono, type HonoRequest } from 'hono';
import type { Runner } from '../actions/runner.ts';
import { authorize, identify, type Actor } from '../api/actor.ts';
import { isExposed, unreliably } from '../api/outages.ts';
import { found, replyTo, type Reply } from '../api/reply.ts';
import { respond } from '../api/rest.ts';
import type { Repo } from '../state/records.ts';
import { findRepo, gitDirOf, type Exchange, type StandInState } from '../state/state.ts';
import { bare, exclusively, NO_COMMIT } from './bare.ts';
import { movesIn, withReasonsInline } from './pkt-lines.ts';
import { isWatched, refMoved } from './ref-moves.ts';

/** Serves clones, fetches and pushes through `git http-backend`. */
export function smartHttp(standIn: StandInState, runner: Runner) {
  /** Version 2 of the protocol opens every fetch with the same list of capabilities, so git is asked for it once. */
  let greeting: BackendReply | undefined;

  async function answer(request: HonoRequest, fullName: string, path: string, exchange: Exchange) {
    const actor = identify(standIn, request.header('authorization'), runner.actorOf);
    exchange.actor = actor.login;
    const repo = found(findRepo(standIn, fullName));
    const pushes = path === 'git-receive-pack';
    authorize(
      actor,
      repo,
      pushes || request.query('service') === 'git-receive-pack' ? 'contents:write' : 'contents:read',
    );

    const body = Buffer.from(await request.arrayBuffer());
    const greets =
      path === 'info/refs' &&
      request.query('service') === 'git-upload-pack' &&
      request.header('git-protocol') === 'version=2';
    const backend = async () => {
      const reply = (greets && greeting) || (await runBackend(standIn, repo, actor, request, path, body));
      if (greets && reply.status === 200) greeting = reply;
      return reply;
    };
    const serve = pushes ? () => exclusively(repo, () => receive(standIn, repo, actor, body, backend)) : backend;
    return isExposed(standIn, actor, exchange.route) ? unreliably(standIn, pushes, serve) : serve();
  }

  const app = new Hono();
  for (const [method, path, route] of [
    ['GET', 'info/refs', 'git refs'],
    ['POST', 'git-upload-pack', 'git fetch'],
    ['POST', 'git-receive-pack', 'git push'],
  ] as const) {
    app.on(method, `/:owner/:name/${path}`, async ({ req }) => {
      const fullName = `${req.param('owner')}/${req.param('name').replace(/\.git$/, '')}`;
      const exchange: Exchange = { kind: 'git', actor: 'anonymous', route, url: req.url, status: 0 };
      const reply = await answer(req, fullName, path, exchange).catch(replyTo);
      const challenge = reply.status === 401 && { 'www-authenticate': 'Basic realm="GitHub"' };
      return respond(standIn, exchange, { ...reply, headers: { ...reply.headers, ...challenge } });
    });
  }
  return app;
}

type BackendReply = Reply & { body: Buffer };

async function receive(
  standIn: StandInState,
  repo: Repo,
  actor: Actor,
  request: Buffer,
  backend: () => Promise<BackendReply>,
) {
  const asked = movesIn(request).filter(({ ref }) => isWatched(ref));
  const valueOf = async (name: string) =>
    (await bare(standIn, repo).refs(name)).find(({ ref }) => ref === name)?.sha ?? NO_COMMIT;
  const before = await Promise.all(asked.map(({ ref }) => valueOf(ref)));
  const reply = await backend();
  for (const [index, move] of asked.entries()) {
    const happened = before[index] !== move.after && (await valueOf(move.ref)) === move.after;
    if (happened) await refMoved(standIn, repo, actor.login, move);
  }
  return { ...reply, body: withReasonsInline(reply.body) };
}

async function runBackend(
  standIn: StandInState,
  repo: Repo,
  actor: Actor,
  request: HonoRequest,
  path: string,
  input: Buffer,
) {
  const env = {
    GIT_PROJECT_ROOT: gitDirOf(standIn, repo),
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_INFO: `/${path}`,
    REQUEST_METHOD: request.method,
    QUERY_STRING: new URL(request.url).search.slice(1),
    CONTENT_TYPE: request.header('content-type') ?? '',
    HTTP_CONTENT_ENCODING: request.header('content-encoding') ?? '',
    HTTP_GIT_PROTOCOL: request.header('git-protocol') ?? '',
    REFUSE_WORKFLOWS: actor.permissions && !actor.permissions.workflows ? '1' : '',
  };
  // A failure that git can explain is in its output, for the client to show.
  const { bytes } = await bare(standIn, repo).run(['http-backend'], { input, env, allow: [1, 128] });
  const end = bytes.indexOf('\r\n\r\n');
  const fields = [...bytes.toString('latin1', 0, end).matchAll(/^([\w-]+): (.*)$/gm)];
  const { Status = '200', ...headers } = Object.fromEntries(fields.map(([, name = '', value = '']) => [name, value]));
  return { status: Number.parseInt(Status), headers, body: bytes.subarray(end + 4) } satisfies BackendReply;
}
