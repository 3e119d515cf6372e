import { once } from 'node:events';
import { statSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';

/** Gives the address at which a page of the order can be opened. */
export type ResolveUrl = (page: string) => Promise<URL>;

/** Whatever host a contract names, only the server started here is opened. */
export function onOrigin(origin: string, page: string): URL {
  const { pathname, search, hash } = new URL(page, origin);
  return Object.assign(new URL(origin), { pathname, search, hash });
}

/** Serves the workspace's files, until the driver exits. */
export const serveWorkspace: ResolveUrl = async (page) => {
  const files = new Hono();
  files.use(async (c, next) => {
    const folder = statSync(`.${c.req.path}`, { throwIfNoEntry: false })?.isDirectory();
    return folder && !c.req.path.endsWith('/') ? c.redirect(`${c.req.path}/`) : next();
  });
  const server = serve({ fetch: files.fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false });
  await once(server, 'listening');
  const url = onOrigin(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, page);

  // Any folder above the page may be the one that is deployed, and so the meaning of `/style.css`.
  const roots = ['.'];
  for (let folder = decodeURI(url.pathname); folder !== '/'; folder = dirname(folder)) {
    if (statSync(`.${folder}`, { throwIfNoEntry: false })?.isDirectory()) roots.push(join('.', folder));
  }
  for (const root of roots) files.use(serveStatic({ root }));
  return url;
};
