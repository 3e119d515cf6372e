import { Hono } from 'hono';
import { z } from 'zod';
import { respond } from '../../../src/local/api/exchange.ts';
import { ApiError, created } from '../../../src/local/api/reply.ts';
import { Grant, newApp, newSecret } from '../../../src/local/registration.ts';
import { appShape } from '../../../src/local/shapes/accounts.ts';
import { APP, type StandInState } from '../../../src/local/state/state.ts';

const CODE_LIFETIME_MS = 3_600_000;

const Manifest = Grant.extend({
  url: z.url(),
  redirect_url: z.url(),
  hook_attributes: z.object({ url: z.url(), active: z.boolean().default(true) }).optional(),
});

/** Registering an App from a manifest. Nobody is asked to confirm, and the new App takes the installed one's place. */
export function manifestFlow(standIn: StandInState) {
  const offered = new Map<string, { manifest: z.infer<typeof Manifest>; expiresAt: number }>();

  async function convert(code: string) {
    const offer = offered.get(code);
    offered.delete(code);
    if (!offer || offer.expiresAt < Date.now()) throw new ApiError(404, 'Not Found');
    const hook = offer.manifest.hook_attributes;
    const { privateKey, webhookSecret } = standIn.db.registrations.update(standIn.registration, {
      ...(await newApp(offer.manifest)),
      webhookUrl: hook?.active ? hook.url : undefined,
    });
    const secrets = { pem: privateKey, webhook_secret: hook ? webhookSecret : null, client_secret: newSecret() };
    return created({ ...appShape(standIn), ...secrets, client_id: `Iv1.${APP.id}` });
  }

  return new Hono()
    .on('POST', ['/settings/apps/new', '/organizations/:org/settings/apps/new'], async (c) => {
      const form = new URLSearchParams(await c.req.text());
      const parsed = Manifest.safeParse(JSON.parse(form.get('manifest') ?? 'null'));
      if (!parsed.success) return c.text(`Invalid GitHub App configuration\n${z.prettifyError(parsed.error)}`, 422);
      const code = newSecret();
      offered.set(code, { manifest: parsed.data, expiresAt: Date.now() + CODE_LIFETIME_MS });
      const back = new URL(parsed.data.redirect_url);
      const state = c.req.query('state') ?? form.get('state');
      back.searchParams.set('code', code);
      if (state) back.searchParams.set('state', state);
      return c.redirect(back);
    })
    .post('/app-manifests/:code/conversions', ({ req }) =>
      respond(standIn, req, 'rest', 'POST /app-manifests/{code}/conversions', () => convert(req.param('code'))),
    );
}
