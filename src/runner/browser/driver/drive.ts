import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import type { Browser } from 'puppeteer-core';
import type { BrowserReply, BrowserRequest } from '../protocol.ts';
import { inspect, VIEWPORTS } from './inspect.ts';
import { launchBrowser, withPage } from './launch.ts';
import { load } from './load.ts';
import { startServer } from './server.ts';
import { onOrigin, serveWorkspace, type ResolveUrl } from './urls.ts';

/** Works in the current folder, which is the workspace. Throws only if the browser itself does not work. */
export async function drive({ browser: program, capture, print = [] }: BrowserRequest): Promise<BrowserReply> {
  const browser = await launchBrowser(program);
  try {
    const reply: BrowserReply = { pages: [], unprinted: [] };
    const resolveUrl = capture?.serve ? serveApp(capture.serve) : serveWorkspace;
    for (const url of capture?.urls ?? []) {
      for (const viewport of VIEWPORTS) reply.pages.push(await inspect(browser, resolveUrl, url, viewport));
    }
    for (const { page, pdf } of print) {
      await printPage(browser, page, pdf).catch((error: Error) => {
        reply.unprinted.push(`${pdf} could not be printed from ${page}: ${error.message}`);
      });
    }
    if (!browser.connected) throw new Error('The browser crashed.');
    return reply;
  } finally {
    await browser.close();
  }
}

function serveApp(command: string): ResolveUrl {
  let origin: Promise<string> | undefined;
  return async (page) => onOrigin(await (origin ??= startServer(command)), page);
}

async function printPage(browser: Browser, source: string, pdf: string): Promise<void> {
  if (!resolve(pdf).startsWith(process.cwd() + sep)) throw new Error('That path is outside the repository.');
  // An older PDF must not pass for this one.
  await rm(pdf, { force: true });
  const bytes = await withPage(browser, async (page) => {
    await load(page, await serveWorkspace(source));
    return page.pdf({ printBackground: true, preferCSSPageSize: true });
  });
  await mkdir(dirname(pdf), { recursive: true });
  await writeFile(pdf, bytes);
}
