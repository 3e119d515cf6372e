import PQueue from 'p-queue';
import type { Page } from 'puppeteer-core';

const MOST_LINKS = 500;

/** Links to this site that lead nowhere: to a missing page, or to a missing place on this one. */
export async function findBrokenLinks(page: Page, origin: string): Promise<string[]> {
  const { hrefs, places } = await page.evaluate(() => ({
    hrefs: Array.from(document.links, (link) => link.href),
    places: Array.from(document.querySelectorAll('[id], a[name]')).flatMap((element) =>
      [element.id, element.getAttribute('name') ?? ''].flatMap((name) => [name, encodeURI(name)]),
    ),
  }));
  const here = page.url().split('#')[0];
  const known = new Set(['', 'top', ...places]);

  const paths = new Set<string>();
  const broken: string[] = [];
  for (const href of hrefs.filter((href) => href.startsWith(`${origin}/`))) {
    const [address = '', place = ''] = href.split('#');
    if (address !== here) paths.add(address.slice(origin.length));
    // `#/about` and `#!about` are routes of a single-page app.
    else if (!known.has(place) && !/^[/!]/.test(place)) broken.push(`#${place} (no such id)`);
  }

  const visits = [...paths].slice(0, MOST_LINKS).map((path) => () => faultOf(origin, path));
  return [...broken, ...(await new PQueue({ concurrency: 6 }).addAll(visits)).flatMap((fault) => fault ?? [])];
}

async function faultOf(origin: string, path: string): Promise<string | undefined> {
  try {
    const { status, body } = await fetch(origin + path, { redirect: 'manual', signal: AbortSignal.timeout(15_000) });
    await body?.cancel();
    // A page that asks for a sign-in is there.
    return status >= 400 && status !== 401 && status !== 403 ? `${path} (${status})` : undefined;
  } catch {
    return `${path} (no answer)`;
  }
}
