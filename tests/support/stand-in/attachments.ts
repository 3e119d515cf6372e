import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import type { StandInState } from '../../../src/local/state/state.ts';

/** Files that people drop into an issue. They last until the stand-in closes. */
export function attachments(standIn: StandInState) {
  const files = new Map<string, Blob>();
  return {
    routes: new Hono().get('/user-attachments/assets/:id', ({ req }) => {
      const file = files.get(req.param('id'));
      return new Response(file, { status: file ? 200 : 404 });
    }),

    /** Returns the address to write in the issue. */
    attach: (file: Blob) => {
      const id = randomUUID();
      files.set(id, file);
      return `${standIn.url}/user-attachments/assets/${id}`;
    },
  };
}
