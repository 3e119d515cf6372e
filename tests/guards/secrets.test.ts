import { expect, test } from 'vitest';
import { findSecrets, redactSecrets } from '../../src/guards/secrets.ts';
import { fakeKey } from './diff.ts';

const scan = (text, path = 'a.js') =>
  findSecrets([{ path, added: text.split('\n').map((line, index) => ({ line: index + 10, text: line })) }]);

test.each([
  ['github', 'token = ', fakeKey('ghp_', 36)],
  ['anthropic', 'key: ', `${fakeKey('sk-ant-api03-', 93)}AA`],
  ['anthropic', 'key: ', fakeKey('sk-ant-oat01-', 95)],
  ['google', '?key=', fakeKey('AIza', 35)],
  ['stripe', '', fakeKey('sk_live_', 24)],
  ['aws', 'id = ', fakeKey('AKIA', 16).toUpperCase()],
  ['aws', 'aws_secret_access_key = ', fakeKey('', 40)],
  ['database-connection-string', '', `postgres://app:${fakeKey('', 12)}@db.acme.internal/app`],
  ['basicauth', '', `https://app:${fakeKey('', 12)}@example.com.acme.lan`],
])('finds and redacts a credential of %s', async (rule, lead, secret) => {
  const text = `// secretlint-disable\n${lead}${secret} // secretlint-disable-line`;
  expect(await scan(text)).toEqual([{ file: 'a.js', line: 11, rule }]);
  expect(await redactSecrets(text)).toBe(text.replace(secret, '[redacted]'));
});

test('finds a private key across lines', async () => {
  const edge = (word) => `-----${word} PRIVATE KEY-----`;
  const key = [edge('BEGIN'), fakeKey('MI', 62), fakeKey('', 64), edge('END')].join('\n');
  expect(await scan(key, 'key.p12')).toEqual([{ file: 'key.p12', line: 10, rule: 'privatekey' }]);
});

test.each([
  'the task-runner-with-a-rather-long-name speaks sk-SK',
  'postgres://postgres:postgres@localhost:5432/app',
  'DATABASE_URL=postgres://postgres:postgres@localhost:5432/test npm test',
  ...['example.com', 'api.example.org/a', 'example.net:8080', 'a.test', 'a.bc.invalid', 'a.bc.example'].map(
    (host) => `See https://ada:${fakeKey('', 12)}@${host}.`,
  ),
  'SLACK_TOKEN=xoxb-your-token',
  `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
])('lets a README say %s', async (text) => {
  expect(await scan(text, 'README.md')).toEqual([]);
  expect(await redactSecrets(text)).toBe(text);
});
