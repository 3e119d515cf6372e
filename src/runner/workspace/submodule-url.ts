import { z } from 'zod';
import { SUBMODULE_URLS } from '../../git/submodules.ts';
import { readJson } from '../json.ts';
import type { Remote } from './store.ts';

const FOLLOWED = ['https:', 'http:', 'git:'];
const SSH = /^(?:ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\/|[^@/:]+@([^:/]+):\/?)(.+)$/;

/**
 * Where a submodule is fetched from, or nothing if its URL may not be followed. As with actions/checkout, the
 * repository's own host is reached over HTTP with the run's token, even if the URL says SSH.
 */
export function remoteFor(written: string, parent: string, own: Remote, env: NodeJS.ProcessEnv): Remote | undefined {
  const replacements = readJson(z.record(z.string(), z.string()), env[SUBMODULE_URLS] ?? '{}') ?? {};
  const address = new Map(Object.entries(replacements)).get(written) ?? written;
  const home = new URL(own.url);
  const [, host, scpHost, path] = SSH.exec(address) ?? [];
  const absolute = (host ?? scpHost)?.toLowerCase() === home.hostname ? `${home.origin}/${path}` : address;
  const base = /^\.\.?\//.test(absolute) ? `${parent}/` : undefined;
  const url = URL.parse(absolute, base);
  if (!url || !FOLLOWED.includes(url.protocol)) return undefined;
  return { url: url.href.replace(/\/$/, ''), token: url.origin === home.origin ? own.token : undefined };
}
