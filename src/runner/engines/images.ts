import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import type { AgentOrder } from '../../schema/order.ts';
import type { OrderContext } from '../execution.ts';

/** A model refuses a whole request over one image that is not what its name says, so the first bytes decide. */
const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

/** Copies the screenshots, then the images, to a folder that the agent can read. */
export async function gatherImages(agent: AgentOrder, { result, artifact, store, dirs }: OrderContext) {
  if (agent.images) await store.fetchCommits([agent.images.commit]);
  const screenshots = result.pages.flatMap(({ screenshot, url, width }) =>
    screenshot
      ? {
          name: screenshot,
          caption: `Screenshot of ${JSON.stringify(url)}, ${width} px wide`,
          read: () => readFile(join(artifact.dir, screenshot)),
        }
      : [],
  );
  const { commit = '', paths = [] } = agent.images ?? {};
  const attached = paths.map((name) => ({
    name,
    caption: `Image from the issue: ${JSON.stringify(name)}`,
    read: () => store.read(commit, name),
  }));

  const images = [];
  for (const { name, caption, read } of [...screenshots, ...attached]) {
    const bytes = await read();
    const [format] =
      Object.entries(SIGNATURES).find(([, sign]) => sign.test(bytes?.toString('latin1', 0, 12) ?? '')) ?? [];
    if (!bytes || !format) continue;
    const path = join(dirs.images, `${images.length + 1}-${basename(name, extname(name))}.${format}`);
    await mkdir(dirs.images, { recursive: true });
    await writeFile(path, bytes);
    images.push({ path, caption, mediaType: `image/${format}` });
  }
  return images;
}
