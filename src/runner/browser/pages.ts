import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Order } from '../../schema/order.ts';
import type { Launcher } from '../processes/launcher.ts';
import { Unequipped } from '../result/halt.ts';
import { findBrowser } from './find.ts';
import { BrowserReply, type BrowserRequest } from './protocol.ts';

interface BrowserOptions {
  launcher: Launcher;
  signal?: AbortSignal;
  /** The built action/src/browser.ts. It lies beside the Action's bundle unless this says otherwise. */
  driver?: string;
}

const REMEDY = 'Install Google Chrome or Chromium on the runner, or set CHROME_PATH there.';

/** A report per page and width. Its screenshot is saved in the folder that becomes `evidence/` in the artifact. */
export async function capturePages(capture: Order['capture'], evidenceDir: string, options: BrowserOptions) {
  if (!capture?.urls.length) return [];
  const { pages } = await runDriver({ capture }, options);
  await mkdir(evidenceDir, { recursive: true });
  return Promise.all(
    pages.map(async ({ png, ...report }) => {
      if (!png) return report;
      const slug = report.url.match(/[a-z\d]+/gi) ?? ['home'];
      const name = `page-${capture.urls.indexOf(report.url) + 1}-${slug.join('-').slice(0, 60)}-${report.width}.png`;
      await writeFile(join(evidenceDir, name), png, 'base64');
      return { ...report, screenshot: `evidence/${name}` };
    }),
  );
}

/** Prints pages of the workspace to PDFs in it. Returns a sentence for each that failed, whose PDF is then absent. */
export async function printPages(print: Order['print'], options: BrowserOptions) {
  return print?.length ? (await runDriver({ print }, options)).unprinted : [];
}

/** Runs the driver in the sandbox: one launch holds it, the browser and the server, which share a loopback. */
async function runDriver(request: Omit<BrowserRequest, 'browser'>, options: BrowserOptions) {
  const { launcher, signal, driver = fileURLToPath(new URL('browser.mjs', import.meta.url)) } = options;
  const found = findBrowser();
  if (!found) throw new Unequipped(`This order needs a browser, and none was found. ${REMEDY}`);
  const browser = await realpath(found);

  // Chrome keeps a socket in its temporary folder, and a socket's path holds only about 100 bytes.
  const tmp = await realpath(await mkdtemp('/tmp/slipway-'));
  const reply: Buffer[] = [];
  const { code, output } = await launcher
    .run({
      argv: [process.execPath, driver],
      input: JSON.stringify({ ...request, browser: found }),
      env: { TMPDIR: tmp },
      readable: [process.execPath, driver, dirname(browser)],
      writable: [tmp],
      signal,
      // The launcher keeps only the end of long output.
      onStart: ({ child }) => child.stdout.on('data', (chunk: Buffer) => reply.push(chunk)),
    })
    .finally(() => rm(tmp, { recursive: true, force: true }));

  signal?.throwIfAborted();
  if (code !== 0) throw new Unequipped(`${found} does not work here: ${output.slice(-2000).trim()}\n${REMEDY}`);
  return BrowserReply.parse(JSON.parse(Buffer.concat(reply).toString()));
}
