import type { PushOutcome, RefUpdate } from '../git/mirror.ts';
import type { Pass } from './context.ts';

/** GitHub said no to a job's push, in these words. */
export class PushRefused extends Error {}

/** A token keeps the permissions that it was made with, so one that lacks some is renewed before it is believed. */
export async function push(pass: Pass, updates: RefUpdate[]): Promise<PushOutcome> {
  const { mirror, client } = pass;
  const outcome = await mirror.push(pass.remote, updates);
  if (outcome.ok || outcome.reason !== 'refused' || !/without `\w+` permission/.test(outcome.detail)) return outcome;
  client.dropToken(pass.remote.token);
  pass.remote = await client.remote();
  return mirror.push(pass.remote, updates);
}
