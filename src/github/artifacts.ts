import { buffer } from 'node:stream/consumers';
import { fromBufferPromise, type Entry } from 'yauzl';
import { z } from 'zod';
import { sha256 } from '../schema/hash.ts';
import { LFS_FOLDER } from '../schema/lfs.ts';
import { LIMITS } from '../schema/limits.ts';
import { BUNDLE_FILE, RESULT_FILE } from '../schema/result.ts';
import type { Api } from './api.ts';
import { statusOf, unless } from './errors.ts';
import { Text } from './fields.ts';
import { readAtMost } from './streams.ts';

/** An LFS object for each changed file, and the evidence. */
const MAX_ENTRIES = LIMITS.changedFiles + 1000;

const Artifacts = z
  .object({
    artifacts: z.array(
      z.object({
        id: z.number(),
        name: z.string(),
        size_in_bytes: z.number(),
        expired: z.boolean(),
        digest: Text,
        created_at: Text,
      }),
    ),
  })
  .transform(({ artifacts }) => artifacts);

type Problem = 'missing' | 'expired' | 'oversized' | 'corrupt';
export type Artifact = { ok: true; id: number; files: Map<string, Uint8Array> } | { ok: false; reason: Problem };

export const artifacts = (api: Api) => ({
  /** A run's result, bundle and LFS objects. Evidence is never unpacked. Network trouble throws. */
  async artifact(run_id: number, name: string): Promise<Artifact> {
    const route = 'GET /repos/{owner}/{repo}/actions/runs/{run_id}/artifacts';
    const listed = (await unless([404], api.list(route, { run_id, name }, Artifacts))) ?? [];
    // Ids are not in order of time.
    const named = listed.filter((artifact) => artifact.name === name);
    const [newest] = named.sort((a, b) => b.created_at.localeCompare(a.created_at));
    if (!newest) return { ok: false, reason: 'missing' };
    if (newest.expired) return { ok: false, reason: 'expired' };
    if (newest.size_in_bytes > LIMITS.resultBytes) return { ok: false, reason: 'oversized' };

    const zip = await download(api, newest.id);
    if (typeof zip === 'string') return { ok: false, reason: zip };
    if (newest.digest && newest.digest !== `sha256:${sha256(zip)}`) return { ok: false, reason: 'corrupt' };
    const files = await unpack(zip).catch((): Problem => 'corrupt');
    return typeof files === 'string' ? { ok: false, reason: files } : { ok: true, id: newest.id, files };
  },

  deleteArtifact: (artifact_id: number) =>
    unless([404, 410], api.request('DELETE /repos/{owner}/{repo}/actions/artifacts/{artifact_id}', { artifact_id })),
});

async function download(api: Api, artifact_id: number): Promise<Buffer | Problem> {
  try {
    const route = 'GET /repos/{owner}/{repo}/actions/artifacts/{artifact_id}/{archive_format}';
    const stream = await api.download(route, { artifact_id, archive_format: 'zip' });
    return (await readAtMost(stream, LIMITS.resultBytes)) ?? 'oversized';
  } catch (error) {
    if (statusOf(error) === 410) return 'expired';
    if (statusOf(error) === 404) return 'missing';
    throw error;
  }
}

/** yauzl stops at the first byte past an entry's stated size, so those sizes can be relied on. */
async function unpack(bytes: Buffer): Promise<Map<string, Uint8Array> | Problem> {
  const zip = await fromBufferPromise(bytes, { lazyEntries: true, decodeStrings: false });
  if (zip.entryCount > MAX_ENTRIES) return 'oversized';
  const wanted = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString();
    if (name === RESULT_FILE || name === BUNDLE_FILE || name.startsWith(`${LFS_FOLDER}/`)) wanted.set(name, entry);
  }
  const size = [...wanted.values()].reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (size > LIMITS.resultBytes) return 'oversized';

  const files = new Map<string, Uint8Array>();
  for (const [name, entry] of wanted) files.set(name, await buffer(await zip.openReadStreamPromise(entry)));
  return files;
}
