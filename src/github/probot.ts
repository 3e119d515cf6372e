import { randomUUID } from 'node:crypto';
import { Probot, ProbotOctokit, type Logger } from 'probot';
import type { AppSettings } from '../schema/app-settings.ts';

const API_VERSION = '2022-11-28';
const TIMEOUT_MS = 20_000;

/** Every request names the API version, and ends in time. */
export const fetchGitHub: typeof fetch = (url, init) => {
  const headers = new Headers(init?.headers);
  headers.set('x-github-api-version', API_VERSION);
  return fetch(url, { ...init, headers, signal: init?.signal ?? AbortSignal.timeout(TIMEOUT_MS) });
};

export function createProbot(
  settings: Pick<AppSettings, 'appId' | 'privateKey' | 'webhookSecret' | 'apiUrl'>,
  log?: Logger,
): Probot {
  return new Probot({
    appId: settings.appId,
    privateKey: settings.privateKey,
    // Given none, Probot would accept a secret that everyone knows.
    secret: settings.webhookSecret || randomUUID(),
    baseUrl: settings.apiUrl.replace(/\/$/, ''),
    log,
    request: { fetch: fetchGitHub },
    // Probot's own plugins space writes seconds apart, and repeat those that may have taken effect.
    Octokit: ProbotOctokit.defaults((options: object) => ({
      ...options,
      throttle: { enabled: false },
      retry: { enabled: false },
    })),
  });
}
