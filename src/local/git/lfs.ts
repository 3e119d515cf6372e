import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono, type Context, type HonoRequest } from 'hono';
import { z } from 'zod';
import { replaceFile } from '../../git/replace-file.ts';
import { sha256 } from '../../schema/hash.ts';
import { LFS_MEDIA_TYPE, objectPath, Pointer } from '../../schema/lfs.ts';
import { isSigned, signedUrl } from '../actions/downloads.ts';
import type { Runner } from '../actions/runner.ts';
import { authorize, identify } from '../api/actor.ts';
import { respond } from '../api/exchange.ts';
import { ApiError, found, ok, replyTo, type Reply } from '../api/reply.ts';
import type { Repo } from '../state/records.ts';
import { gitDirOf, type Exchange, type StandInState } from '../state/state.ts';
import { repoAt } from './smart-http.ts';

const LIFETIME_MS = 3_600_000;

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

  async function batch(request: HonoRequest, exchange: Exchange) {
    const actor = identify(standIn, runner, request, exchange);
    const repo = repoAt(standIn, request);
    const { operation, objects } = await bodyOf(request, Batch);
    exchange.route = `lfs ${operation}`;
    authorize(actor, repo, operation === 'upload' ? 'contents:write' : 'contents:read');
    const serve = async () =>
      ok({ transfer: 'basic', objects: await Promise.all(objects.map((object) => offer(repo, operation, object))) });
    return standIn.faults.serve({ actor, route: exchange.route, writes: false }, serve);
  }

  async function transfer(request: HonoRequest): Promise<Reply> {
    if (!isSigned(standIn, request)) throw new ApiError(403, 'Request has expired');
    const repo = standIn.db.repos.get(Number(request.param('repo')));
    const oid = request.param('oid') ?? '';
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

  const route = (name: string, serve: typeof batch) => (context: Context) =>
    respond(standIn, context.req, 'git', name, async (exchange) => {
      const reply = await serve(context.req, exchange).catch(replyTo);
      const type = reply.body instanceof Uint8Array ? 'application/octet-stream' : LFS_MEDIA_TYPE;
      return { ...reply, headers: { 'content-type': type } };
    });

  return new Hono()
    .post('/:owner/:name/info/lfs/objects/batch', route('lfs', batch))
    .get('/_lfs/download/:repo/:oid/:until', route('lfs get', transfer))
    .put('/_lfs/upload/:repo/:oid/:until', route('lfs put', transfer))
    .post('/_lfs/upload/:repo/:oid/:until', route('lfs verify', transfer));
}

async function bodyOf<T>(request: HonoRequest, schema: z.ZodType<T>) {
  const parsed = schema.safeParse(await request.json().catch(() => undefined));
  if (!parsed.success) throw new ApiError(422, z.prettifyError(parsed.error));
  return parsed.data;
}
