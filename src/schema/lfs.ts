import { z } from 'zod';

/** The folder of an artifact that holds the content behind the work's LFS pointers, each file named by its SHA-256. */
export const LFS_FOLDER = 'lfs';
export const LFS_MEDIA_TYPE = 'application/vnd.git-lfs+json';
/** Git LFS takes no larger file for a pointer. */
export const POINTER_BYTES = 1024;

export const Pointer = z.object({ oid: z.string().regex(/^[0-9a-f]{64}$/), size: z.number().nonnegative() });
export type Pointer = z.infer<typeof Pointer>;

/** As lenient as Git LFS, so that nothing which it would follow passes for an ordinary file. */
const POINTER =
  /^(?:ext-\S+ \S+\s+)*version \S+(?:git-lfs|hawser|git-media)\S+\s+(?:ext-\S+ \S+\s+)*oid sha256:([0-9a-f]{64})\s+(?:ext-\S+ \S+\s+)*size \+?(\d+)$/;

export function parsePointer(file: Buffer | undefined): Pointer | undefined {
  const [, oid, size] = (file && file.length <= POINTER_BYTES && POINTER.exec(file.toString().trim())) || [];
  return oid ? { oid, size: Number(size) } : undefined;
}

export const formatPointer = ({ oid, size }: Pointer) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;

/** Where Git LFS keeps an object, under its storage folder. */
export const objectPath = (oid: string) => `objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;
