import { createHmac } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Hono } from 'hono';
import { artifactFileOf, logFileOf, type Site } from '../site.ts';

const LIFETIME_MS = 60_000;

const signatureOf = (site: Site, path: string) =>
  createHmac('sha256', site.registration.privateKey).update(path).digest('hex');

/** An address that needs no token and lasts a minute. */
export function downloadUrl(site: Site, kind: 'artifact' | 'log', id: number) {
  const path = `/_downloads/${kind}/${id}/${Date.now() + LIFETIME_MS}`;
  return `${site.url}${path}?sig=${signatureOf(site, path)}`;
}

export const downloads = (site: Site) =>
  new Hono().get('/_downloads/:kind/:id/:until', async (c) => {
    const { kind, id, until } = c.req.param();
    if (c.req.query('sig') !== signatureOf(site, c.req.path) || Number(until) < Date.now()) return c.body(null, 403);
    const [fileOf, type] = kind === 'log' ? [logFileOf, 'text/plain'] : [artifactFileOf, 'application/zip'];
    return c.body(new Uint8Array(await readFile(fileOf(site, Number(id)))), 200, { 'content-type': type });
  });
