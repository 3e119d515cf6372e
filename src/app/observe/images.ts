import { imageUrls } from '../../schema/parse/issue.ts';
import type { Pass } from '../context.ts';

const IMAGES = 8;
/** What a model accepts once the image is in base64. */
const IMAGE_BYTES = 3_750_000;

/** The images, snapshotted in a commit of their own: the runner has no way to fetch them. */
export async function keepImages({ client, mirror }: Pass, text: string) {
  const files = new Map<string, Uint8Array>();
  for (const url of imageUrls(text).slice(0, IMAGES)) {
    const image = await client.image(url, IMAGE_BYTES);
    if (image) files.set(`image-${files.size + 1}.${image.extension}`, image.bytes);
  }
  if (files.size === 0) return undefined;
  const tree = await mirror.edit(undefined, files);
  return { commit: await mirror.commit({ tree, parents: [], message: 'Images' }), paths: [...files.keys()] };
}
