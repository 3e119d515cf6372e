import { lfsServer } from '../../git/lfs-server.ts';
import { newText } from '../../guards/new-text.ts';
import { findSecrets } from '../../guards/secrets.ts';
import { sha256 } from '../../schema/hash.ts';
import { LFS_FOLDER, parsePointer, POINTER_BYTES, type Pointer } from '../../schema/lfs.ts';
import type { Result } from '../../schema/result.ts';
import type { Pass } from '../context.ts';

/** As with a diff, anything larger is scanned on the runner only. */
const SCANNED_BYTES = 4 * 1024 * 1024;

/** Stores the objects behind a commit's new LFS pointers on GitHub. If the work may not land, says why and stores none. */
export async function storeLfsObjects(
  pass: Pass,
  parent: string,
  commit: string,
  artifact: Map<string, Uint8Array>,
): Promise<Partial<Result> | undefined> {
  const server = lfsServer(pass.remote);
  const malformed = (detail: string) => ({ ending: 'malformed' as const, detail });
  const contents = new Map<string, Uint8Array>();
  const secrets: Result['secrets'] = [];
  const bare = new Map<Pointer, string>();

  for (const { path, from = path } of await pass.mirror.changes(parent, commit)) {
    const pointer = await pointerAt(pass, commit, path);
    if (!pointer) continue;
    const earlier = await pointerAt(pass, parent, from);
    if (earlier?.oid === pointer.oid && earlier.size === pointer.size) continue;
    const content = artifact.get(`${LFS_FOLDER}/${pointer.oid}`);
    if (!content) {
      bare.set(pointer, path);
      continue;
    }
    if (content.length !== pointer.size || sha256(content) !== pointer.oid)
      return malformed(`The content that came for ${path} is not what its LFS pointer describes.`);
    contents.set(pointer.oid, content);

    const scan = (before?: Buffer) => findSecrets([{ path, added: newText(before, Buffer.from(content)) }]);
    // The earlier version is downloaded only to excuse what was found.
    if (content.length <= SCANNED_BYTES && (await scan()).length > 0)
      secrets.push(...(await scan(earlier ? await server.download(earlier) : await pass.mirror.read(parent, from))));
  }
  if (secrets.length > 0) return { secrets };

  const lacking = await server.lacking([...bare.keys()]);
  if (lacking.length > 0) {
    const paths = lacking.slice(0, 20).map((pointer) => bare.get(pointer));
    return malformed(`These LFS pointers lead to nothing: ${paths.join(', ')}. Write each file's content instead.`);
  }
  await server.upload(contents);
  return undefined;
}

const pointerAt = async ({ mirror }: Pass, commit: string, path: string) =>
  parsePointer(await mirror.read(commit, path, POINTER_BYTES));
