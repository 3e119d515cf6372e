import { createHmac } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Hono, type HonoRequest } from 'hono';
import { artifactFileOf, logFileOf, type StandInState } from '../state/state.ts';

const LIFETIME_MS = 60_000;

const signatureOf = (standIn: StandInState, path: string) =>
  createHmac('sha256', standIn.registration.privateKey).update(path).digest('hex');

/** An address that needs no token. Its route must end in `/:until`. */
export function signedUrl(standIn: StandInState, prefix: string, lifetimeMs: number) {
  const path = `${prefix}/${Date.now() + lifetimeMs}`;
  return `${standIn.url}${path}?sig=${signatureOf(standIn, path)}`;
}

export const isSigned = (standIn: StandInState, request: HonoRequest) =>
  request.query('sig') === signatureOf(standIn, request.path) && Number(request.param('until')) >= Date.now();

export const downloadUrl = (standIn: StandInState, kind: 'artifact' | 'log', id: number) =>
  signedUrl(standIn, `/_downloads/${kind}/${id}`, LIFETIME_MS);

export const downloads = (standIn: StandInState) =>
  new Hono().get('/_downloads/:kind/:id/:until', async (c) => {
    const { kind, id } = c.req.param();
    if (!isSigned(standIn, c.req)) return c.body(null, 403);
    const [fileOf, type] = kind === 'log' ? [logFileOf, 'text/plain'] : [artifactFileOf, 'application/zip'];
    return c.body(new Uint8Array(await readFile(fileOf(standIn, Number(id)))), 200, { 'content-type': type });
  });
