import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono, type HonoRequest } from 'hono';
import { z } from 'zod';
import { replaceFile } from '../../git/replace-file.ts';
import { sha256 } from '../../schema/hash.ts';
import { LFS_MEDIA_TYPE, objectPath, Pointer } from '../../schema/lfs.ts';
import { isSigned, signedUrl } from '../actions/downloads.ts';
import type { Runner } from '../actions/runner.ts';
import { authorize, identify } from '../api/actor.ts';
import { isExposed, unreliably } from '../api/outages.ts';
import { ApiError, found, ok, replyTo, type Reply } from '../api/reply.ts';
import { respond } from '../api/rest.ts';
import type { Repo } from '../state/records.ts';
import { findRepo, gitDirOf, type Exchange, type StandInState } from '../state/state.ts';

const LIFETIME_MS = 3_600_000;
const OVER_QUOTA = 'This repository exceeded its LFS budget.';

const Batch = z.object({ operation: z.enum(['download', 'upload']), objects: z.array(Pointer).max(100) });

/** Serves the Git LFS batch API. As on GitHub, transfers go to signed addresses, and an upload is then verified. */
export function lfs(standIn: StandInState, runner: Runner) {
  const fileOf = (repo: Repo, oid: string) => join(gitDirOf(standIn, repo), 'lfs', objectPath(oid));
  const sizeOf = async (repo: Repo, oid: string) => (await stat(fileOf(repo, oid)).catch(() => undefined))?.size;

  async function offer(repo: Repo, operation: 'download' | 'upload', { oid, size }: Pointer) {
    const action = { href: signedUrl(standIn, `/_lfs/${operation}/${repo.id}/${oid}`, LIFETIME_MS) };
    const stored = await sizeOf(repo, oid);
    if (operation === 'upload')
      return { oid, size, ...(stored === undefined && { actions: { upload: action, verify: action } }) };
    if (stored !== undefined) return { oid, size: stored, actions: { download: action } };
    return { oid, size, error: { code: 404, message: 'Object does not exist on the server' } };
  }

  async function batch(request: HonoRequest, fullName: string, exchange: Exchange) {
    const actor = identify(standIn, request.header('authorization'), runner.actorOf);
    exchange.actor = actor.login;
    const repo = found(findRepo(standIn, fullName));
    const { operation, objects } = await bodyOf(request, Batch);
    exchange.route = `lfs ${operation}`;
    authorize(actor, repo, operation === 'upload' ? 'contents:write' : 'contents:read');
    if (operation === 'upload' && standIn.faults.lfsQuotaFull) throw new ApiError(403, OVER_QUOTA);
    const serve = async () =>
      ok({ transfer: 'basic', objects: await Promise.all(objects.map((object) => offer(repo, operation, object))) });
    return isExposed(standIn, actor, exchange.route) ? unreliably(standIn, false, serve) : serve();
  }

  async function transfer(request: HonoRequest, repoId: string, oid: string): Promise<Reply> {
    if (!isSigned(standIn, request)) throw new ApiError(403, 'Request has expired');
    const repo = standIn.db.repos.get(Number(repoId));
    if (request.method === 'GET') return ok(await readFile(fileOf(repo, oid)));
    if (request.method === 'POST') {
      found((await bodyOf(request, Pointer)).size === (await sizeOf(repo, oid)));
      return ok({});
    }
    const content = Buffer.from(await request.arrayBuffer());
    if (sha256(content) !== oid) throw new ApiError(400, 'The content does not match its SHA-256');
    replaceFile(gitDirOf(standIn, repo), join('lfs', objectPath(oid)), content);
    return { status: 200 };
  }

  async function answer(request: HonoRequest, route: string, serve: (exchange: Exchange) => Promise<Reply>) {
    const exchange: Exchange = { kind: 'git', actor: 'anonymous', route, url: request.url, status: 0 };
    const reply = await serve(exchange).catch(replyTo);
    const type = reply.body instanceof Uint8Array ? 'application/octet-stream' : LFS_MEDIA_TYPE;
    return respond(standIn, exchange, { ...reply, headers: { 'content-type': type } });
  }

  return new Hono()
    .post('/:owner/:name/info/lfs/objects/batch', ({ req }) => {
      const fullName = `${req.param('owner')}/${req.param('name').replace(/\.git$/, '')}`;
      return answer(req, 'lfs', (exchange) => batch(req, fullName, exchange));
    })
    .get('/_lfs/download/:repo/:oid/:until', ({ req }) =>
      answer(req, 'lfs get', () => transfer(req, req.param('repo'), req.param('oid'))),
    )
    .on(['PUT', 'POST'], '/_lfs/upload/:repo/:oid/:until', ({ req }) =>
      answer(req, req.method === 'PUT' ? 'lfs put' : 'lfs verify', () =>
        transfer(req, req.param('repo'), req.param('oid')),
      ),
    );
}

async function bodyOf<T>(request: HonoRequest, schema: z.ZodType<T>) {
  const parsed = schema.safeParse(await request.json().catch(() => undefined));
  if (!parsed.success) throw new ApiError(422, z.prettifyError(parsed.error));
  return parsed.data;
}
