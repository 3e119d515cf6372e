import type { Page } from 'puppeteer-core';

/** How the sandbox's proxy refuses an https request. It refuses an http one with an X-Proxy-Error header. */
const REFUSED_TUNNEL = 'net::ERR_TUNNEL_CONNECTION_FAILED';

/** Starts listening to a page. The function returned says what has gone wrong so far, and whose fault it is. */
export function watchTraffic(page: Page, origin: string) {
  const errors: { text: string; url: string }[] = [];
  const missing = new Set<string>();
  const blocked = new Set<string>();
  // The browser asks for this by itself.
  const favicon = `${origin}/favicon.ico`;

  page.on('pageerror', (error) => errors.push({ text: `Uncaught ${String(error)}`, url: '' }));
  page.on('console', (message) => {
    if (message.type() === 'error') errors.push({ text: message.text(), url: message.location().url ?? '' });
  });
  page.on('requestfailed', (request) => {
    if (request.failure()?.errorText === REFUSED_TUNNEL) blocked.add(request.url());
  });
  page.on('response', (response) => {
    const url = response.url();
    if (response.headers()['x-proxy-error']) blocked.add(url);
    else if (response.status() >= 400 && url.startsWith(`${origin}/`) && url !== favicon) {
      missing.add(`${url.slice(origin.length)} (${response.status()})`);
    }
  });

  const excused = (text: string, url: string) =>
    url === favicon ||
    blocked.has(url) ||
    text.includes(REFUSED_TUNNEL) ||
    [...blocked].some((address) => text.includes(address));
  return () => ({
    consoleErrors: errors.filter(({ text, url }) => !excused(text, url)).map(({ text }) => text),
    missing: [...missing],
    blocked: [...blocked],
  });
}
