import axe from 'axe-core';
import type { Browser, Page } from 'puppeteer-core';
import type { CapturedPage } from '../protocol.ts';
import { withPage } from './launch.ts';
import { findBrokenLinks } from './links.ts';
import { load } from './load.ts';
import { photograph } from './photograph.ts';
import { watchTraffic } from './traffic.ts';
import type { ResolveUrl } from './urls.ts';

export const VIEWPORTS = [
  { width: 375, height: 812 },
  { width: 1280, height: 800 },
] as const;

const MOST_LISTED = 20;

/** Photographs and measures one page at one width. A page that cannot be opened is a report too. */
export async function inspect(
  browser: Browser,
  resolveUrl: ResolveUrl,
  url: string,
  viewport: (typeof VIEWPORTS)[number],
): Promise<CapturedPage> {
  const { width } = viewport;
  try {
    const address = await resolveUrl(url);
    return await withPage(browser, async (page) => {
      const trafficSoFar = watchTraffic(page, address.origin);
      await page.setViewport(viewport);
      await load(page, address);
      const { consoleErrors, missing, blocked } = trafficSoFar();
      return {
        url,
        width,
        overflowPx: await page.evaluate(() => Math.max(0, document.documentElement.scrollWidth - innerWidth)),
        png: await photograph(page, width),
        violations: await findViolations(page),
        consoleErrors: abridged(consoleErrors),
        brokenLinks: abridged([...missing, ...(await findBrokenLinks(page, address.origin))]),
        blocked: abridged(blocked),
      };
    });
  } catch (error) {
    const nothing = { overflowPx: 0, violations: [], consoleErrors: [], brokenLinks: [], blocked: [] };
    return { url, width, error: error instanceof Error ? error.message : String(error), ...nothing };
  }
}

async function findViolations(page: Page): Promise<CapturedPage['violations']> {
  await page.evaluate(axe.source);
  const violations = await page.evaluate(async () => {
    const inPage = (window as unknown as { axe: typeof axe }).axe;
    return (await inPage.run({ resultTypes: ['violations'], iframes: false, preload: false })).violations;
  });
  return violations.map(({ id, impact, help, nodes }) => {
    return { id, impact: impact ?? 'unknown', help, targets: abridged(nodes.map(({ target }) => target.join(' '))) };
  });
}

/** Short enough for a prompt, however much the page has to say. */
function abridged(items: string[]): string[] {
  const distinct = [...new Set(items)];
  const rest = distinct.length - MOST_LISTED;
  return distinct
    .slice(0, MOST_LISTED)
    .map((item) => item.slice(0, 300))
    .concat(rest > 0 ? [`and ${rest} more`] : []);
}
