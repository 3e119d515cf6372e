import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { replaceFile } from '../../git/replace-file.ts';
import { sha256 } from '../../schema/hash.ts';
import { Sha, type Order } from '../../schema/order.ts';
import { readJson } from '../json.ts';
import { settled } from './settled.ts';
import type { Store } from './store.ts';

const Tags = z.record(z.string(), Sha);

/**
 * The default branch's history up to a commit, and the tags in it. It has a mirror of its own, which never holds a job's
 * commits, so a workspace can borrow the whole of it and nothing is copied.
 */
export async function fetchHistory(jobStore: Store, { branch, commit }: NonNullable<Order['upstream']>) {
  const store = await jobStore.separate(['history', branch]);
  const [{ bytes }, shallow] = await settled([
    store.online(['ls-remote', '--tags', '--', store.source.remote.url]),
    store.fetchHistory(commit),
  ]);
  // Choosing the tags walks the whole history, so the choice is kept until the commit or a tag changes.
  const file = `tags/${commit}-${sha256(bytes)}`;
  let tags = readJson(Tags, await readFile(join(store.mirror, file), 'utf8').catch(() => ''));
  if (!tags) {
    tags = await fetchTags(store, commit, bytes.toString('latin1'));
    replaceFile(store.mirror, file, JSON.stringify(tags));
  }
  return { mirror: store.mirror, tags, shallow };
}

/** Any other tag could lead to a job's own commits. */
async function fetchTags(store: Store, commit: string, listing: string) {
  const ids = new Map([...listing.matchAll(/^(\w+)\t(refs\/tags\/.+)$/gm)].map(([, id = '', ref = '']) => [ref, id]));
  if (ids.size === 0) return {};
  const ancestors = new Set((await store.git(['rev-list', commit])).text().split('\n'));
  const tags = [...ids].filter(([ref, id]) => !ref.endsWith('^{}') && ancestors.has(ids.get(`${ref}^{}`) ?? id));
  const annotated = tags.map(([, id]) => id).filter((id) => !ancestors.has(id));
  await store.fetchTags(annotated, commit);
  return Object.fromEntries(tags);
}
