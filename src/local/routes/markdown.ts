import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { z } from 'zod';
import { parse, type ApiCall, type Routes } from '../api/route.ts';

const Source = z.object({
  text: z.string(),
  mode: z.enum(['markdown', 'gfm']).default('markdown'),
  context: z.string().optional(),
});

/** Code, links and tags come first, so that a reference inside one is passed over. */
const REFERENCE = /<(code|a)\b.*?<\/\1>|<[^>]*>|(?<![\w&])(?:@([\w-]+)|#(\d+))/gs;

function render({ standIn, body }: ApiCall) {
  const { text, mode, context } = parse(Source, body);
  const html = micromark(text, { extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  const link = (match: string, _tag?: string, login?: string, issue?: string) => {
    const path = login ?? (issue && context && `${context}/issues/${issue}`);
    return mode === 'gfm' && path ? `<a href="${encodeURI(`${standIn.url}/${path}`)}">${match}</a>` : match;
  };
  const headers = { 'content-type': 'text/html;charset=utf-8' };
  return { status: 200, body: Buffer.from(html.replace(REFERENCE, link)), headers };
}

export const markdownRoutes: Routes = { 'POST /markdown': render };
