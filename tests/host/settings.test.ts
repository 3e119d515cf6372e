import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveVariables } from '../../src/host/home.ts';
import { readSettings } from '../../src/host/settings.ts';
import { newcomer } from './cli.ts';

const pem = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
const [KEY, OLD_KEY] = ['k'.repeat(32), 'o'.repeat(32)];
const VALID = { APP_ID: '7', PRIVATE_KEY: pem.toString().replaceAll('\n', '\\n'), SLIPWAY_JOURNAL_KEY: KEY };
const read = (variables) => readSettings({ SLIPWAY_HOME: newcomer().home, ...VALID, ...variables });

test('three settings are enough, and mean polling on loopback', async () => {
  const settings = await read({});
  expect(settings).toMatchObject({ appId: 7, privateKey: pem, webhookSecret: undefined, host: '127.0.0.1' });
});

test.each([
  [{}, 28_457],
  [{ WEBHOOK_SECRET: KEY }, 3000],
  [{ PORT: '3000' }, 3000],
  [{ WEBHOOK_SECRET: KEY, PORT: '0' }, 0],
])('with %j the App listens on %i', async (variables, port) => {
  expect((await read(variables)).port).toBe(port);
});

test('the environment wins over the file, however an editor saved it', async () => {
  const { cwd, write } = newcomer().folder('settings');
  const lines = [
    '\uFEFFAPP_ID=7',
    `PRIVATE_KEY_PATH="${cwd}/key.pem"`,
    'PORT=1',
    `SLIPWAY_JOURNAL_KEY=${KEY}, ${OLD_KEY}`,
  ];
  write({ 'settings.env': lines.join('\r\n'), 'key.pem': pem.toString().replaceAll('\n', '\r\n') });

  expect(await readSettings({ SLIPWAY_HOME: cwd, PORT: '2', APP_ID: '' })).toMatchObject({
    appId: 7,
    port: 2,
    privateKey: pem,
    keyPath: `${cwd}/key.pem`,
    journalKeys: [KEY, OLD_KEY],
  });
});

test("saving a setting keeps a person's other lines", async () => {
  const { cwd, write } = newcomer().folder('settings');
  write({ 'settings.env': '# Mine\nPORT=1\nAPP_ID=1\n' });
  await saveVariables(join(cwd, 'settings.env'), { APP_ID: '2' });
  expect(readFileSync(join(cwd, 'settings.env'), 'utf8')).toBe('# Mine\nPORT=1\nAPP_ID="2"\n');
});

test.each([
  [{ APP_ID: undefined }, /^APP_ID is not set. Run `slipway setup`/],
  [{ SLIPWAY_JOURNAL_KEY: '' }, /^SLIPWAY_JOURNAL_KEY is not set/],
  [{ SLIPWAY_JOURNAL_KEY: `${KEY},short` }, /^SLIPWAY_JOURNAL_KEY needs at least 32/],
  [{ WEBHOOK_SECRET: 'development' }, /^WEBHOOK_SECRET is the well-known default "development".$/],
  [{ WEBHOOK_SECRET: 'short' }, /^WEBHOOK_SECRET needs at least 16/],
  [{ SLIPWAY_WEBHOOK_URL: 'https://localhost/hook' }, /^WEBHOOK_SECRET is not set/],
  [{ PRIVATE_KEY: undefined }, /^PRIVATE_KEY or PRIVATE_KEY_PATH is not set/],
  [{ PRIVATE_KEY: 'hello' }, /^PRIVATE_KEY does not hold a private key/],
  [{ PRIVATE_KEY: undefined, PRIVATE_KEY_PATH: '/no/such.pem' }, /^PRIVATE_KEY_PATH names a file that cannot be read/],
  [{ GITHUB_API_URL: 'https://github.acme.invalid/api/v3' }, /^GITHUB_API_URL must be https:\/\/api.github.com. /],
  [{ GITHUB_API_URL: 'github' }, /^GITHUB_API_URL must be an http or https address.$/],
  [{ PORT: '70000' }, /^PORT must be a port number/],
  [{ SLIPWAY_NOTIFY_URLS: 'hooks/secret' }, /^SLIPWAY_NOTIFY_URLS must be an http or https address.$/],
])('%j is refused by name', async (variables, message) => {
  await expect(read(variables)).rejects.toThrow(message);
});
