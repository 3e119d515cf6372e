import { Hono, type Context, type HonoRequest } from 'hono';
import type { Runner } from '../actions/runner.ts';
import { authorize, identify, type Actor } from '../api/actor.ts';
import { respond } from '../api/exchange.ts';
import { found, replyTo, type Reply } from '../api/reply.ts';
import type { Repo } from '../state/records.ts';
import { findRepo, gitDirOf, type Exchange, type StandInState } from '../state/state.ts';
import { bare, exclusively, NO_COMMIT } from './bare.ts';
import { movesIn, withReasonsInline } from './pkt-lines.ts';
import { isWatched, refMoved } from './ref-moves.ts';
import { asksForSignatures } from './signatures.ts';

/** The repository that a route's `/:owner/:name` stands for. */
export const repoAt = (standIn: StandInState, request: HonoRequest) =>
  found(findRepo(standIn, `${request.param('owner')}/${request.param('name')}`.replace(/\.git$/, '')));

/** Serves clones, fetches and pushes through `git http-backend`. */
export function smartHttp(standIn: StandInState, runner: Runner) {
  /** Version 2 of the protocol opens every fetch with the same list of capabilities, so git is asked for it once. */
  let greeting: BackendReply | undefined;

  async function answer(request: HonoRequest, exchange: Exchange) {
    const actor = identify(standIn, runner, request, exchange);
    const repo = repoAt(standIn, request);
    const { route } = exchange;
    const service = request.query('service');
    const writes = route === 'git push';
    authorize(actor, repo, writes || service === 'git-receive-pack' ? 'contents:write' : 'contents:read');

    const body = Buffer.from(await request.arrayBuffer());
    const greets =
      route === 'git refs' && service === 'git-upload-pack' && request.header('git-protocol') === 'version=2';
    const backend = async () => {
      const reply = (greets && greeting) || (await runBackend(standIn, repo, actor, request, body));
      if (greets && reply.status === 200) greeting = reply;
      return reply;
    };
    const serve = writes ? () => exclusively(repo, () => receive(standIn, repo, actor, body, backend)) : backend;
    return standIn.faults.serve({ actor, route, writes }, serve);
  }

  const route = (name: string) => (context: Context) =>
    respond(standIn, context.req, 'git', name, async (exchange) => {
      const reply = await answer(context.req, exchange).catch(replyTo);
      return reply.status === 401 ? { ...reply, headers: { 'www-authenticate': 'Basic realm="GitHub"' } } : reply;
    });

  return new Hono()
    .get('/:owner/:name/info/refs', route('git refs'))
    .post('/:owner/:name/git-upload-pack', route('git fetch'))
    .post('/:owner/:name/git-receive-pack', route('git push'));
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
  const valueOf = async (name: string) => (await bare(standIn, repo).ref(name))?.sha ?? NO_COMMIT;
  const before = await Promise.all(asked.map(({ ref }) => valueOf(ref)));
  const reply = await backend();
  for (const [index, move] of asked.entries()) {
    const happened = before[index] !== move.after && (await valueOf(move.ref)) === move.after;
    if (happened) await refMoved(standIn, repo, actor.login, move);
  }
  return { ...reply, body: withReasonsInline(reply.body) };
}

async function runBackend(standIn: StandInState, repo: Repo, actor: Actor, request: HonoRequest, input: Buffer) {
  const env = {
    GIT_PROJECT_ROOT: gitDirOf(standIn, repo),
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_INFO: `/${request.path.split('/').slice(3).join('/')}`,
    REQUEST_METHOD: request.method,
    QUERY_STRING: new URL(request.url).search.slice(1),
    CONTENT_TYPE: request.header('content-type') ?? '',
    HTTP_CONTENT_ENCODING: request.header('content-encoding') ?? '',
    HTTP_GIT_PROTOCOL: request.header('git-protocol') ?? '',
    SIGNED_BRANCHES: Object.entries(repo.rulesets ?? {})
      .flatMap(([target, rules]) => (rules.some(asksForSignatures) ? target : []))
      .join(' '),
    REFUSE_WORKFLOWS: actor.permissions && !actor.permissions.workflows ? '1' : '',
  };
  // A failure that git can explain is in its output, for the client to show.
  const { bytes } = await bare(standIn, repo).run(['http-backend'], { input, env, allow: [1, 128] });
  const end = bytes.indexOf('\r\n\r\n');
  const fields = [...bytes.toString('latin1', 0, end).matchAll(/^([\w-]+): (.*)$/gm)];
  const { Status = '200', ...headers } = Object.fromEntries(fields.map(([, name = '', value = '']) => [name, value]));
  return { status: Number.parseInt(Status), headers, body: bytes.subarray(end + 4) } satisfies BackendReply;
}
