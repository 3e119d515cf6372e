import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { fetchGitHub } from './probot.ts';
import type { RepositoryInfo } from './repositories.ts';
import { readAtMost } from './streams.ts';
import type { InstallationToken } from './token.ts';

const IMAGE_HOSTS = ['https://user-images.githubusercontent.com', 'https://private-user-images.githubusercontent.com'];
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)\b/;

export interface Image {
  bytes: Uint8Array;
  extension: string;
}

/** Whether an address from an issue is one of GitHub's own for attachments. The App's host fetches no other. */
export function isAttachment(address: string, repositoryUrl: string): boolean {
  const [url, home] = [URL.parse(address), new URL(repositoryUrl)];
  if (!url || url.username || url.password) return false;
  if (url.origin !== home.origin) return home.origin === 'https://github.com' && IMAGE_HOSTS.includes(url.origin);
  const folder = /^(.*)\/assets(\/[\w-]+){1,2}$/.exec(url.pathname)?.[1];
  return folder === '/user-attachments' || folder === home.pathname;
}

export const images = (repository: RepositoryInfo, token: InstallationToken) => ({
  /** Undefined unless it is an attached image, within the size, that GitHub lets the App fetch. */
  async image(url: string, maxBytes: number): Promise<Image | undefined> {
    if (!isAttachment(url, repository.url)) return undefined;
    let response = await fetchGitHub(url);
    if (!response.ok && new URL(url).origin === new URL(repository.url).origin) {
      await response.body?.cancel();
      response = await fetchGitHub(url, { headers: { authorization: `token ${await token.get()}` } });
    }
    const extension = IMAGE_TYPE.exec(response.headers.get('content-type') ?? '')?.[1];
    if (!response.ok || !response.body || !extension) {
      await response.body?.cancel();
      return undefined;
    }
    const bytes = await readAtMost(Readable.fromWeb(response.body as ReadableStream), maxBytes);
    return bytes && { bytes, extension };
  },
});
