import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { Octokit } from '@octokit/rest';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { z } from 'zod';

const RegisteredApp = z.object({
  id: z.int(),
  html_url: z.url(),
  pem: z.string(),
  webhook_secret: z.string().nullish(),
});
export type RegisteredApp = z.infer<typeof RegisteredApp>;

interface Registration {
  manifest: object;
  apiUrl: string;
  /** GitHub's page for a new App, which takes the manifest. */
  formUrl: string;
  port: number;
  /** Sends a person to the page that starts the flow. */
  visit: (url: string) => void;
  /** GitHub shows the key once, so it is stored before anything else happens. */
  store: (app: RegisteredApp) => Promise<void>;
}

/** GitHub's manifest flow: a page on loopback posts the manifest, and GitHub sends the browser back with a code. */
export async function registerApp({ manifest, apiUrl, formUrl, port, visit, store }: Registration): Promise<void> {
  const state = randomUUID();
  const pages = new Hono();
  const server = createAdaptorServer({ fetch: pages.fetch }) as Server;
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause: Error) => {
    throw new Error(`${cause.message}. Choose another --port, or leave it out.`, { cause });
  });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  pages.get(`/${state}`, (c) =>
    c.html(formPage(`${formUrl}?state=${state}`, { ...manifest, redirect_url: `${origin}/registered` })),
  );
  const registered = new Promise<void>((resolve, reject) => {
    pages.get('/registered', async (c) => {
      const code = c.req.query('code');
      if (!code || c.req.query('state') !== state) return c.text('Open the address that `slipway setup` printed.', 400);

      c.header('Connection', 'close');
      const app = RegisteredApp.parse(
        (await new Octokit({ baseUrl: apiUrl }).rest.apps.createFromManifest({ code })).data,
      );
      await store(app);
      resolve();
      return c.redirect(`${app.html_url}/installations/new`);
    });
    pages.onError((error, c) => {
      reject(
        new Error(`Registration did not finish: ${error.message}\nDelete the App on GitHub, then run this again.`),
      );
      return c.text('Registration did not finish. The terminal says why.', 500);
    });
  });

  visit(`${origin}/${state}`);
  await registered.finally(() => {
    server.close();
    // A browser holds spare connections open, which would keep the command from ending.
    setTimeout(() => server.closeAllConnections(), 1000).unref();
  });
}

const formPage = (action: string, manifest: object) =>
  html`<!doctype html>
    <html lang="en">
      <title>Register Slipway</title>
      <form method="post" action="${action}">
        <input type="hidden" name="manifest" value="${JSON.stringify(manifest)}" />
        <button>Continue to GitHub</button>
      </form>
      <script>
        document.forms[0].submit();
      </script>
    </html>`;
