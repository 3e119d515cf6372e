import { generateKeyPair, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { z } from 'zod';
import { packagePath } from '../schema/package.ts';
import type { Database } from './state/database.ts';
import { fresh, PEOPLE, type Registration } from './state/records.ts';

export const PermissionSet = z.record(z.string(), z.enum(['read', 'write']));

/** What a manifest asks for. */
export const Grant = z.object({
  default_permissions: PermissionSet.default({}),
  default_events: z.array(z.string()).default([]),
});

export const newSecret = (prefix = '') => prefix + randomBytes(24).toString('hex');

export async function newApp(grant: z.infer<typeof Grant>) {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return {
    privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
    webhookSecret: newSecret(),
    permissions: { ...grant.default_permissions, metadata: 'read' as const },
    events: grant.default_events,
  };
}

const readGrant = async () => Grant.parse(parse(await readFile(packagePath('app.yml'), 'utf8')));

/** A state folder that an earlier release made is granted whatever `app.yml` has asked for since. */
export async function renew(db: Database, saved: Registration, port: number) {
  const permissions = { ...saved.permissions, ...(await readGrant()).default_permissions };
  return db.registrations.update(saved, { port, permissions });
}

/** The accounts that a new state folder starts with, and the App, installed with exactly what `app.yml` asks for. */
export async function register(db: Database, port: number) {
  const app = await newApp(await readGrant());
  const tokens = Object.fromEntries(PEOPLE.map((login) => [login, newSecret('ghp_')])) as Registration['tokens'];
  return db.registrations.add({ ...fresh(), ...app, port, tokens, installation: 'active' });
}
