import { randomBytes } from 'node:crypto';
import { userInfo } from 'node:os';
import { execa } from 'execa';
import { z } from 'zod';
import { unless } from '../github/errors.ts';
import { readManifest } from '../github/manifest.ts';
import { connectAsApp } from '../host/connect.ts';
import { homeOf, saveVariables, writePrivately, type Home } from '../host/home.ts';
import { registerApp } from '../host/register.ts';
import { serviceSteps, type Service } from '../host/service.ts';
import { GitHubAddresses, readEnvironment, readSettings } from '../host/settings.ts';
import { performSteps } from '../host/steps.ts';
import { thisSystem } from '../host/system.ts';
import { packagePath } from '../schema/package.ts';

interface Options {
  org?: string;
  url?: string;
  port: number;
  open: boolean;
  service?: boolean;
}

const Known = GitHubAddresses.extend({
  APP_ID: z.string().optional(),
  SLIPWAY_JOURNAL_KEY: z.string().optional(),
  WEBHOOK_SECRET: z.string().optional(),
});
type Known = z.infer<typeof Known>;

const RECEIVER = '/api/github/webhooks';
const newSecret = () => randomBytes(32).toString('hex');

export async function setup(options: Options): Promise<void> {
  const home = homeOf(process.env);
  const known = await readEnvironment(Known, process.env);
  const hook = options.url && options.url.replace(/\/+$/, '').replace(RECEIVER, '') + RECEIVER;

  // First, so that a folder which cannot be written is found before GitHub hands over the key.
  if (!known.SLIPWAY_JOURNAL_KEY) await saveVariables(home.settings, { SLIPWAY_JOURNAL_KEY: newSecret() });
  if (!known.APP_ID) await register(home, known, hook, options);

  const { github, about } = await connectAsApp(await readSettings());
  if (known.APP_ID && hook) {
    const secret = known.WEBHOOK_SECRET ?? newSecret();
    const config = { url: hook, secret, content_type: 'json' };
    if (!(await unless([404], github.app.request('PATCH /app/hook/config', config)))) {
      throw new Error(`The App's webhook is off. In its settings, tick Active and enter ${hook}. Then run this again.`);
    }
    await saveVariables(home.settings, { SLIPWAY_WEBHOOK_URL: hook, WEBHOOK_SECRET: secret });
    console.log("See that Webhook > Active is ticked in the App's settings, and restart `slipway serve`.");
  }
  console.log(`${about.name} is registered. Its secrets are in ${home.dir}: back that folder up.`);

  if (options.service) await performSteps(serviceSteps(thisSystem(), appService(home)));
  console.log(`Install it, choosing "Only select repositories": ${about.html_url}/installations/new`);
  if (!options.service) console.log('Keep `slipway serve` running, or let `slipway setup --service` see to that.');
  console.log('Next: run `slipway init` in your repository.');
}

async function register(home: Home, known: Known, hook: string | undefined, { org, port, open }: Options) {
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = known;
  const manifest = await readManifest();
  await registerApp({
    manifest: {
      ...manifest,
      // Unique across GitHub, and at most 34 characters. The person can change it on GitHub's page.
      name: `${manifest.name} ${(org ?? userInfo().username).slice(0, 20)} ${newSecret().slice(0, 4)}`,
      url: GITHUB_SERVER_URL,
      // GitHub wants an address even for a hook that is off.
      hook_attributes: { url: hook ?? GITHUB_SERVER_URL, active: Boolean(hook) },
    },
    apiUrl: GITHUB_API_URL,
    formUrl: `${GITHUB_SERVER_URL}${org ? `/organizations/${org}` : ''}/settings/apps/new`,
    port,
    visit(url) {
      console.log(`Open this in a browser on this machine to register the App:\n${url}`);
      const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
      if (open && process.stdout.isTTY)
        execa(opener, [url], { reject: false, stdio: 'ignore', detached: true }).unref();
    },
    async store({ id, pem, webhook_secret }) {
      await writePrivately(home.key, pem);
      await saveVariables(home.settings, {
        APP_ID: String(id),
        PRIVATE_KEY_PATH: home.key,
        GITHUB_API_URL,
        GITHUB_SERVER_URL,
        ...(hook ? { SLIPWAY_WEBHOOK_URL: hook, WEBHOOK_SECRET: webhook_secret ?? '' } : {}),
      });
    },
  });
}

/** `slipway serve`, under the account that holds the App's key. Its secrets stay in that account's own files. */
const appService = (home: Home): Service => ({
  name: 'slipway.app',
  account: userInfo().username,
  command: [process.execPath, packagePath('dist/slipway.js'), 'serve'],
  cwd: home.dir,
  env: { SLIPWAY_HOME: home.dir, PATH: process.env.PATH ?? '' },
  log: home.log,
  restart: true,
});
