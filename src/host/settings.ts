import { createPrivateKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { AppSettings } from '../schema/app-settings.ts';
import { homeOf, readVariables, type Variables } from './home.ts';

const SET_UP = 'is not set. Run `slipway setup`, or set it in the environment.';

const secret = (shortest: number) =>
  z
    .string(SET_UP)
    .refine((text) => text !== 'development', { error: 'is the well-known default "development".', abort: true })
    .min(shortest, `needs at least ${shortest} characters. Make a secret with \`openssl rand -hex 32\`.`);

const list = (item: z.ZodType<string, string>) =>
  z
    .string(SET_UP)
    .transform((text) => text.split(',').map((part) => part.trim()))
    .pipe(z.array(item));

const address = z.url({ protocol: /^https?$/, error: 'must be an http or https address.' });

/** The stand-in is on loopback. */
const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/;

const gitHubAddress = (only: string) =>
  address
    .transform((url) => url.replace(/\/+$/, ''))
    .refine(
      (url) => url.toLowerCase() === only || LOOPBACK.test(new URL(url).hostname),
      `must be ${only}. Slipway does not support GitHub Enterprise Server or ghe.com.`,
    )
    .default(only);

export const GitHubAddresses = z.object({
  GITHUB_API_URL: gitHubAddress('https://api.github.com'),
  GITHUB_SERVER_URL: gitHubAddress('https://github.com'),
});

/** Tunnels and proxies forward webhooks to 3000. Projects' servers want that port too, so an App that polls avoids it. */
const DEFAULT_PORTS = { webhooks: 3000, polling: 28_457 };

const Listener = z.object({
  WEBHOOK_SECRET: secret(16).optional(),
  HOST: z.string().default('127.0.0.1'),
  PORT: z.coerce.number('must be a port number, from 0 to 65535.').int().min(0).max(65_535).optional(),
});

const listenerOf = ({ HOST, PORT, WEBHOOK_SECRET }: z.infer<typeof Listener>) => ({
  host: HOST,
  port: PORT ?? DEFAULT_PORTS[WEBHOOK_SECRET ? 'webhooks' : 'polling'],
});

const Environment = GitHubAddresses.extend({
  ...Listener.shape,
  APP_ID: z.string(SET_UP).regex(/^\d{1,15}$/, "must be the number on the App's settings page."),
  PRIVATE_KEY: z.string().optional(),
  PRIVATE_KEY_PATH: z.string().optional(),
  SLIPWAY_JOURNAL_KEY: list(secret(32)),
  SLIPWAY_WEBHOOK_URL: address.optional(),
  SLIPWAY_CACHE_DIR: z.string().optional(),

  SLIPWAY_NOTIFY_URLS: list(address).default([]),
  LOG_LEVEL: z.enum(AppSettings.shape.logLevel.options, 'must be debug, info, warn, error or silent.').default('info'),
  SLIPWAY_TIME_SCALE: z.coerce.number('must be a number above 0.').positive().default(1),
}).refine((env) => env.WEBHOOK_SECRET ?? !env.SLIPWAY_WEBHOOK_URL, {
  path: ['WEBHOOK_SECRET'],
  error: 'is not set, and SLIPWAY_WEBHOOK_URL needs it. Set both for webhooks, or neither for polling.',
});

/** The environment over the file that `slipway setup` wrote. An empty variable counts as not set. */
export async function readEnvironment<T>(schema: z.ZodType<T>, env: Variables): Promise<T> {
  const layers = [await readVariables(homeOf(env).settings), env];
  const given = layers.flatMap((layer) => Object.entries(layer)).filter(([, value]) => value?.trim());
  const parsed = schema.safeParse(Object.fromEntries(given.map(([name, value]) => [name, value?.trim()])));
  if (parsed.success) return parsed.data;
  throw new Error(parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join('\n'));
}

export const readListener = async (variables: Variables) => listenerOf(await readEnvironment(Listener, variables));

export async function readSettings(variables: Variables = process.env): Promise<AppSettings> {
  const env = await readEnvironment(Environment, variables);
  return {
    appId: Number(env.APP_ID),
    ...(await readKey(env.PRIVATE_KEY, env.PRIVATE_KEY_PATH)),
    journalKeys: env.SLIPWAY_JOURNAL_KEY,
    webhookSecret: env.WEBHOOK_SECRET,
    apiUrl: env.GITHUB_API_URL,
    cacheDir: resolve(env.SLIPWAY_CACHE_DIR ?? join(homeOf(variables).dir, 'cache')),
    ...listenerOf(env),
    notifyUrls: env.SLIPWAY_NOTIFY_URLS,
    logLevel: env.LOG_LEVEL,
    timeScale: env.SLIPWAY_TIME_SCALE,
  };
}

async function readKey(inline: string | undefined, path: string | undefined) {
  // Hosts that take one line per variable store a key with its line breaks written as \n.
  if (inline) return { privateKey: validKey('PRIVATE_KEY', inline.replaceAll('\\n', '\n')) };
  if (!path) throw new Error(`PRIVATE_KEY or PRIVATE_KEY_PATH ${SET_UP}`);

  const bytes = await readFile(path).catch((error: Error) => {
    throw new Error(`PRIVATE_KEY_PATH names a file that cannot be read: ${error.message}`);
  });
  return { privateKey: validKey('PRIVATE_KEY_PATH', bytes), keyPath: resolve(path) };
}

function validKey(setting: string, pem: string | Buffer): string {
  try {
    return createPrivateKey(pem).export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    throw new Error(`${setting} does not hold a private key in PEM form. Generate one on the App's settings page.`);
  }
}
