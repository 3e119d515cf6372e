import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { ROUTES } from '../../../src/local/routes/all.ts';
import type { StandInState } from '../../../src/local/state/state.ts';

const ADDRESS = /http:[^\s"()]+\/user-attachments\/assets\/[\w-]+/g;
const RENDERED = ['issues/{issue_number}', 'issues/comments/{comment_id}'].map(
  (path) => `GET /repos/{owner}/{repo}/${path}`,
);

/** Files that people drop into a private repository's issue. They last until the stand-in closes. */
export function attachments() {
  const files = new Map<string, Blob>();
  const jwt = randomUUID();

  /** Only rendered Markdown has addresses that an App can fetch. */
  const withHtml = (handle) => async (call) => {
    const reply = await handle(call);
    if (!/\.(full|html)\+json/.test(call.accept)) return reply;
    const images = (reply.body.body?.match(ADDRESS) ?? []).map((url) => `<img src="${url}?jwt=${jwt}">`);
    return { ...reply, body: { ...reply.body, body_html: images.join('\n') } };
  };

  return {
    routes: Object.fromEntries(RENDERED.map((route) => [route, withHtml(ROUTES[route])])),

    pages: ({ registration }: StandInState) =>
      new Hono().get('/user-attachments/assets/:id', ({ req }) => {
        const token = req.header('authorization')?.split(' ')[1];
        const isAllowed = token ? token === registration.tokens.owner : req.query('jwt') === jwt;
        const file = isAllowed ? files.get(req.param('id')) : undefined;
        return new Response(file, { status: file ? 200 : 404 });
      }),

    /** Returns the path to write in the issue. */
    attach(file: Blob) {
      const id = randomUUID();
      files.set(id, file);
      return `/user-attachments/assets/${id}`;
    },
  };
}
