import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Launcher } from '../processes/launcher.ts';
import { Unequipped } from '../result/unequipped.ts';
import { findBrowser } from './find.ts';
import { BrowserReply, type BrowserRequest } from './protocol.ts';

export interface Browsing {
  workspace: string;
  launcher: Launcher;
  signal?: AbortSignal;
  /** The built action/src/browser.ts. It lies beside the Action's bundle unless this says otherwise. */
  driver?: string;
}

const REMEDY = 'Install Google Chrome or Chromium on the runner, or set CHROME_PATH there.';

/** Runs the driver in the sandbox: one launch holds it, the browser and the server, which share a loopback. */
export async function send(
  request: Pick<BrowserRequest, 'capture' | 'print'>,
  browsing: Browsing,
): Promise<BrowserReply> {
  const { workspace, launcher, signal, driver = fileURLToPath(new URL('browser.mjs', import.meta.url)) } = browsing;
  const found = findBrowser();
  if (!found) throw new Unequipped(`This order needs a browser, and none was found. ${REMEDY}`);
  const browser = await realpath(found);

  // Chrome keeps a socket in its temporary folder, and a socket's path holds only about 100 bytes.
  const tmp = await realpath(await mkdtemp('/tmp/slipway-'));
  const reply: Buffer[] = [];
  const { code, output } = await launcher
    .run({
      argv: [process.execPath, driver],
      input: JSON.stringify({ ...request, browser: found, workspace }),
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
