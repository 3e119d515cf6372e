import { isAttachment } from '../../github/images.ts';
import type { ImageProblem } from '../../schema/notice.ts';
import { imageUrls } from '../../schema/parse/issue.ts';
import type { Pass } from '../context.ts';

const IMAGES = 8;
/** What a model accepts once the image is in base64. */
const IMAGE_BYTES = 3_750_000;

/** The issue's images, snapshotted in a commit of their own: the runner has no way to fetch them. */
export async function keepImages({ client, mirror }: Pass, text: string, issue: number, comment?: number) {
  const urls = imageUrls(text);
  const attached = urls.filter((url) => isAttachment(url, client.info.url));
  const sign = attached.length > 0 ? await client.imageSigner(issue, comment) : undefined;
  const files = new Map<string, Uint8Array>();
  const leftOut: { url: string; why: ImageProblem }[] = [];
  for (const url of urls) {
    const image = attached.indexOf(url) < IMAGES ? await client.image(sign?.(url) ?? url, IMAGE_BYTES) : 'count';
    // A query may hold a token.
    if (typeof image === 'string') leftOut.push({ url: url.replace(/\?.*/s, ''), why: image });
    else files.set(`image-${files.size + 1}.${image.extension}`, image.bytes);
  }
  if (files.size === 0) return { leftOut };
  const tree = await mirror.edit(undefined, files);
  const commit = await mirror.commit({ tree, parents: [], message: 'Images' });
  return { images: { commit, paths: [...files.keys()] }, leftOut };
}
