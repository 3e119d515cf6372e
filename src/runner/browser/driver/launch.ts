import { type Browser, launch, type Page } from 'puppeteer-core';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

const confined = process.env.SANDBOX_RUNTIME === '1';
/** The sandbox's only way out. */
const proxy = confined && process.env.HTTPS_PROXY ? new URL(process.env.HTTPS_PROXY) : undefined;

export function launchBrowser(executablePath: string): Promise<Browser> {
  const args = [...QUIET];
  // Chrome's own sandbox starts neither as root nor inside another.
  if (confined || process.getuid?.() === 0) args.push('--no-sandbox');
  // Chrome's processes find each other through a Mach service, which Seatbelt allows only to some builds.
  if (confined && process.platform === 'darwin') args.push('--single-process');
  if (proxy) args.push(`--proxy-server=${proxy.origin}`);
  const headless = /headless[-_]shell$/.test(executablePath) ? 'shell' : true;
  return launch({ executablePath, headless, args, pipe: true, protocolTimeout: 60_000 });
}

export async function withPage<T>(browser: Browser, use: (page: Page) => Promise<T>): Promise<T> {
  const page = await browser.newPage();
  try {
    page.on('dialog', (dialog) => void dialog.dismiss().catch(() => {}));
    await page.setCacheEnabled(false);
    if (proxy?.username) {
      const [username, password] = [decodeURIComponent(proxy.username), decodeURIComponent(proxy.password)];
      await page.authenticate({ username, password });
    }
    return await use(page);
  } finally {
    await page.close();
  }
}
