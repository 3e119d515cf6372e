import { generateKeyPair, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import type { Database } from './state/database.ts';
import { fresh, PEOPLE, type Registration } from './state/records.ts';

export const newSecret = (prefix = '') => prefix + randomBytes(24).toString('hex');

export async function newAppCredentials() {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return { privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(), webhookSecret: newSecret() };
}

/** The accounts and the installed App that a new state folder starts with. */
export async function register(db: Database, port: number) {
  return db.registrations.add({
    ...fresh(),
    ...(await newAppCredentials()),
    port,
    tokens: Object.fromEntries(PEOPLE.map((login) => [login, newSecret('ghp_')])) as Registration['tokens'],
    installation: 'active',
    permissions: {
      actions: 'write',
      checks: 'write',
      contents: 'write',
      deployments: 'read',
      issues: 'write',
      metadata: 'read',
      pull_requests: 'write',
      statuses: 'read',
    },
    events: [
      'check_run',
      'issue_comment',
      'issues',
      'pull_request',
      'pull_request_review',
      'pull_request_review_comment',
      'push',
      'repository',
      'status',
      'workflow_run',
    ],
  });
}
