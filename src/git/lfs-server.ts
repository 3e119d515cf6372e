import { z } from 'zod';
import { LFS_MEDIA_TYPE, Pointer } from '../schema/lfs.ts';
import { basicAuthorization } from './git.ts';
import type { Remote } from './remote.ts';

/** GitHub takes no more objects in one request. */
const BATCH = 100;
const TIMEOUT_MS = 10 * 60_000;
/** Statuses that go away by themselves. LFS gives 507 and 509 for a quota. */
const TRANSIENT = [401, 408, 429, 500, 502, 503, 504];

const Action = z.object({ href: z.url({ protocol: /^https?$/ }), header: z.record(z.string(), z.string()).optional() });
const Batch = z.object({
  objects: z.array(
    Pointer.extend({
      actions: z.object({ download: Action, upload: Action, verify: Action }).partial().nullish(),
      error: z.object({ code: z.number(), message: z.string() }).nullish(),
    }),
  ),
});

/** The server said no, and will until a person does something. */
export class LfsRefusal extends Error {}

/** A repository's LFS server, by the batch API. The token goes to the repository's URL only: transfers bring their own headers. */
export const lfsServer = (remote: Remote) => ({
  /** Those that it does not have, at that size. */
  async lacking(pointers: Pointer[]) {
    const offered = (await batch(remote, 'download', pointers)).filter(({ actions }) => actions?.download);
    return pointers.filter(({ oid, size }) => !offered.some((object) => object.oid === oid && object.size === size));
  },

  async download(pointer: Pointer) {
    const action = (await batch(remote, 'download', [pointer]))[0]?.actions?.download;
    return action ? send('GET', action) : undefined;
  },

  /** Takes contents by their SHA-256, and sends those that it lacks. */
  async upload(contents: Map<string, Uint8Array>) {
    const pointers = [...contents].map(([oid, { length }]) => ({ oid, size: length }));
    const answers = await batch(remote, 'upload', pointers);
    for (const pointer of pointers) {
      const answer = answers.find(({ oid }) => oid === pointer.oid);
      if (!answer || answer.error) throw new LfsRefusal(answer?.error?.message ?? `It passed over ${pointer.oid}.`);
      const { upload, verify } = answer.actions ?? {};
      if (upload) await send('PUT', upload, 'application/octet-stream', contents.get(pointer.oid));
      if (upload && verify) await send('POST', verify, LFS_MEDIA_TYPE, JSON.stringify(pointer));
    }
  },
});

async function batch({ url, token }: Remote, operation: 'download' | 'upload', pointers: Pointer[]) {
  const header = { authorization: basicAuthorization(token), accept: LFS_MEDIA_TYPE };
  const action = { href: `${url}/info/lfs/objects/batch`, header };
  const answers = [];
  for (let at = 0; at < pointers.length; at += BATCH) {
    const request = JSON.stringify({ operation, transfers: ['basic'], objects: pointers.slice(at, at + BATCH) });
    answers.push(...Batch.parse(JSON.parse((await send('POST', action, LFS_MEDIA_TYPE, request)).toString())).objects);
  }
  return answers;
}

async function send(method: string, action: z.infer<typeof Action>, type?: string, body?: string | Uint8Array) {
  const headers = new Headers(action.header);
  if (type && !headers.has('content-type')) headers.set('content-type', type);
  const request = { method, headers, body: body && Buffer.from(body), signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await fetch(action.href, request);
  const bytes = Buffer.from(await response.arrayBuffer());
  if (response.ok) return bytes;
  const problem = `${response.status} ${bytes.toString('utf8', 0, 1000)}`;
  // The status is the one by which the App knows trouble that no job is to blame for.
  if (TRANSIENT.includes(response.status)) throw Object.assign(new Error(`Git LFS: ${problem}`), { status: 503 });
  throw new LfsRefusal(problem);
}
