import { createHmac } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Hono, type HonoRequest } from 'hono';
import { artifactFileOf, logFileOf, type Site } from '../site.ts';

const LIFETIME_MS = 60_000;

const signatureOf = (site: Site, path: string) =>
  createHmac('sha256', site.registration.privateKey).update(path).digest('hex');

/** An address that needs no token. Its route must end in `/:until`. */
export function signedUrl(site: Site, prefix: string, lifetimeMs: number) {
  const path = `${prefix}/${Date.now() + lifetimeMs}`;
  return `${site.url}${path}?sig=${signatureOf(site, path)}`;
}

export const isSigned = (site: Site, request: HonoRequest) =>
  request.query('sig') === signatureOf(site, request.path) && Number(request.param('until')) >= Date.now();

export const downloadUrl = (site: Site, kind: 'artifact' | 'log', id: number) =>
  signedUrl(site, `/_downloads/${kind}/${id}`, LIFETIME_MS);

export const downloads = (site: Site) =>
  new Hono().get('/_downloads/:kind/:id/:until', async (c) => {
    const { kind, id } = c.req.param();
    if (!isSigned(site, c.req)) return c.body(null, 403);
    const [fileOf, type] = kind === 'log' ? [logFileOf, 'text/plain'] : [artifactFileOf, 'application/zip'];
    return c.body(new Uint8Array(await readFile(fileOf(site, Number(id)))), 200, { 'content-type': type });
  });
