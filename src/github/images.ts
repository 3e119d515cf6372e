import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { z } from 'zod';
import type { ImageProblem } from '../schema/notice.ts';
import type { Api } from './api.ts';
import { unless } from './errors.ts';
import { Text } from './fields.ts';
import { fetchGitHub } from './probot.ts';
import type { RepositoryInfo } from './repositories.ts';
import { readAtMost } from './streams.ts';

const IMAGE_HOSTS = ['https://user-images.githubusercontent.com', 'https://private-user-images.githubusercontent.com'];
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)\b/;
const GUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?=(?:\.\w+)?$)/i;

const Html = z.object({ body_html: Text }).transform(({ body_html }) => body_html);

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

const guidOf = (address: string) => GUID.exec(URL.parse(address)?.pathname ?? '')?.[0].toLowerCase();

export const images = (api: Api, repository: RepositoryInfo) => ({
  /**
   * A private repository's attachments refuse an App's token. Only the rendered issue or comment has addresses that
   * work, for a few minutes. Resolves to a function that gives such an address in place of the one that was written.
   */
  async imageSigner(issue_number: number, comment_id?: number) {
    const ofIssue = 'GET /repos/{owner}/{repo}/issues/{issue_number}';
    const ofComment = 'GET /repos/{owner}/{repo}/issues/comments/{comment_id}';
    const pages = await Promise.all([
      unless([404, 410], api.rendered(ofIssue, { issue_number }, Html)),
      comment_id ? unless([404], api.rendered(ofComment, { comment_id }, Html)) : '',
    ]);
    const signed = [...pages.join('\n').matchAll(/\ssrc="([^"]+\?jwt=[^"]+)"/g)]
      .map(([, address = '']) => address.replaceAll('&amp;', '&'))
      .filter((address) => guidOf(address) && isAttachment(address, repository.url));
    return (address: string) => signed.find((each) => guidOf(each) === guidOf(address)) ?? address;
  },

  /** An attached image within the size, or why not. It is fetched with no token. */
  async image(url: string, maxBytes: number): Promise<Image | ImageProblem> {
    if (!isAttachment(url, repository.url)) return 'elsewhere';
    const response = await fetchGitHub(url);
    const extension = IMAGE_TYPE.exec(response.headers.get('content-type') ?? '')?.[1];
    if (!response.ok || !response.body || !extension) {
      await response.body?.cancel();
      return response.ok ? 'format' : 'refused';
    }
    const bytes = await readAtMost(Readable.fromWeb(response.body as ReadableStream), maxBytes);
    return bytes ? { bytes, extension } : 'size';
  },
});
