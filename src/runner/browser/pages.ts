import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { Order } from '../../schema/order.ts';
import type { Launcher } from '../processes/launcher.ts';
import { Unequipped } from '../result/halt.ts';
import { findBrowser } from './find.ts';
import { answerOrigins } from './own-servers.ts';
import { BrowserReply, ORIGINS_DESCRIPTOR, type BrowserRequest } from './protocol.ts';

interface BrowserOptions {
  launcher: Launcher;
  signal?: AbortSignal;
  /** The built action/src/browser.ts. It lies beside the Action's bundle unless this says otherwise. */
  driver?: string;
}

export const BROWSER_REMEDY = 'Run `slipway runner` on the runner, which installs a browser, or set CHROME_PATH there.';
export const BUNDLED_DRIVER = fileURLToPath(new URL('browser.mjs', import.meta.url));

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
  const { launcher, signal, driver = BUNDLED_DRIVER } = options;
  const found = findBrowser();
  if (!found) throw new Unequipped(`This order needs a browser, and none was found. ${BROWSER_REMEDY}`);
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
      pipes: 1,
      onStart({ child }) {
        // The launcher keeps only the end of long output.
        child.stdout.on('data', (chunk: Buffer) => reply.push(chunk));
        answerOrigins(child.stdio[ORIGINS_DESCRIPTOR] as Duplex, launcher);
      },
    })
    .finally(() => rm(tmp, { recursive: true, force: true }));

  signal?.throwIfAborted();
  if (code !== 0) throw new Unequipped(`${found} does not work here: ${output.slice(-2000).trim()}\n${BROWSER_REMEDY}`);
  return BrowserReply.parse(JSON.parse(Buffer.concat(reply).toString()));
}
