import type { Logger } from 'pino';
import { RateLimited } from '../github/errors.ts';
import type { RepoContext } from './context.ts';

/** When each repository's last wait for the rate limit ends. */
const limitedUntil = new WeakMap<Logger, number>();

/** Logs a failure that will be tried again. All that meets one wait for the rate limit shares one warning. */
export function warn({ log, timing }: RepoContext, error: unknown, message: string, fields = {}): void {
  if (!(error instanceof RateLimited)) return log.warn({ ...fields, err: error }, message);
  const before = limitedUntil.get(log) ?? 0;
  limitedUntil.set(log, Math.max(before, error.until));
  // A sliding window frees one request at a time, so waits that follow closely are one.
  if (Date.now() > before + timing.limitClears) log.warn({ cause: String(error) }, 'Waiting for the rate limit');
}
