import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { capturePages, printPages } from '../../src/runner/browser/pages.ts';
import { Launcher } from '../../src/runner/processes/launcher.ts';
import { Unequipped } from '../../src/runner/result/halt.ts';
import { Sandbox } from '../../src/runner/sandbox/sandbox.ts';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { packagePath } from '../../src/schema/package.ts';
import { has, hasSandbox } from '../support/needs.ts';
import { startRegistry } from '../support/registry.ts';

const page = (body, head = '') => `<!doctype html><html lang="en"><meta charset="utf-8"><title>Bakery</title>${head}
  <main><h1>Bakery</h1>${body}</main></html>`;

const FILES = {
  'bad.html': page(
    `<div style="width:600px;background:#fdd">Six hundred pixels of opening hours, which no phone can show at once</div>
    <p id="faint" style="color:#ccc">Faint prices</p>
    <p><a href="menu.html">Menu</a> <a href="site/">Home</a> <a href="#faint">Prices</a> <a href="#map">Map</a></p>
    <img src="loaf.png" alt="A loaf"><script>alert('Hello'); order()</script>`,
    '<link rel="stylesheet" href="https://fonts.invalid/a.css"><script src="http://cdn.invalid/a.js"></script>',
  ),
  'site/index.html': page(
    Array.from({ length: 12 }, (_, n) => `<section><h2>Loaf ${n + 1}</h2><p>Flour, water, salt.</p></section>`).join(
      '',
    ),
    '<link rel="stylesheet" href="/style.css">',
  ),
  'site/style.css': 'section { height: 400px; background: #fed; border-top: 4px solid brown }',
  'server.cjs': `const html = ${JSON.stringify(page('<a href="/gone">Gone</a>'))};
    const server = require('http').createServer((request, response) => {
      response.writeHead(request.url === '/gone' ? 404 : 200, { 'content-type': 'text/html' }).end(html);
    }).listen(process.argv[2] ?? process.env.PORT, '127.0.0.1', () => {
      if (process.argv[2]) console.log('Local: http://localhost:\\x1b[1m' + server.address().port + '\\x1b[22m/');
    });`,
};

describe.skipIf(!hasSandbox() || !has(findBrowser() ?? 'chromium'))('the browser, in the sandbox', () => {
  let root, sandbox, options;
  const capture = (urls, serve?) => capturePages({ urls, serve }, join(root, 'evidence'), options);
  const sizeOf = ({ screenshot }) => {
    const png = readFileSync(join(root, screenshot));
    return [png.readUInt32BE(16), png.readUInt32BE(20)];
  };

  beforeAll(async () => {
    execFileSync(process.execPath, ['scripts/build.js'], { cwd: packagePath() });
    root = realpathSync(mkdtempSync(join(tmpdir(), 'slipway-browser-')));
    const [workspace, home, tmp] = ['workspace', 'home', `tmp-${'long'.repeat(20)}`].map((name) => join(root, name));
    for (const [path, text] of Object.entries(FILES)) {
      mkdirSync(dirname(join(workspace, path)), { recursive: true });
      writeFileSync(join(workspace, path), text);
    }
    const env = { PATH: process.env.PATH, HOME: home };
    sandbox = await Sandbox.open({ enabled: true, network: [], env: [] }, env, new Cache(env));
    const launcher = new Launcher({ workspace, home, tmp, readable: [] }, sandbox);
    const driver = packagePath('action/dist/browser.mjs');
    options = { launcher, driver };
  });
  afterEach(() => vi.unstubAllEnvs());
  afterAll(async () => {
    await sandbox.close();
    rmSync(root, { recursive: true });
  });

  test('reports what is wrong with a page, and nothing of a sound one', async () => {
    const [phone, desk, tallPhone, tallDesk, absent] = await capture(['bad.html', 'site', 'absent.html']);

    expect(phone).toMatchObject({ width: 375, overflowPx: 233, screenshot: 'evidence/page-1-bad-html-375.png' });
    expect(desk).toMatchObject({ width: 1280, overflowPx: 0 });
    expect(phone.violations).toContainEqual(expect.objectContaining({ id: 'color-contrast', targets: ['#faint'] }));
    expect(phone.brokenLinks).toEqual(['/loaf.png (404)', '#map (no such id)', '/menu.html (404)']);
    expect(phone.blocked.toSorted()).toEqual(['http://cdn.invalid/a.js', 'https://fonts.invalid/a.css']);
    expect(phone.consoleErrors.toSorted()).toEqual([
      expect.stringContaining('404'),
      expect.stringContaining('order is not defined'),
    ]);
    expect([sizeOf(phone), sizeOf(desk)].flat()).toEqual([375, 812, 1280, 800]);

    for (const report of [tallPhone, tallDesk]) {
      expect(report).toMatchObject({ overflowPx: 0, violations: [], consoleErrors: [], brokenLinks: [], blocked: [] });
      expect(Math.max(...sizeOf(report))).toBeLessThanOrEqual(2000);
    }
    expect(sizeOf(tallPhone)[0]).toBeGreaterThan(3 * 375);

    expect(absent.error).toContain('404');
    expect(absent.screenshot).toBeUndefined();
  });

  test.each([
    ['on PORT', 'source /dev/null && node server.cjs'],
    ['at the address it prints', 'node server.cjs 0'],
  ])('finds an app %s, whatever host the contract names', async (_, serve) => {
    const reports = await capture(['http://localhost:3000/prices'], serve);
    expect(reports).toMatchObject([375, 1280].map((width) => ({ width, brokenLinks: ['/gone (404)'] })));
  });

  test("does not take another program's server for the app, though the app printed its address", async () => {
    const stranger = await startRegistry();
    const env = { PATH: process.env.PATH, HOME: join(root, 'home') };
    // As on a Mac, where the sandbox shares the machine's loopback.
    const sharing = await Sandbox.open({ enabled: false, network: [], env: [] }, env, new Cache(env));
    const launcher = new Launcher(options.launcher.paths, sharing);
    const serve = `echo Local: ${stranger.url}; sleep 1; node server.cjs 0`;
    const reports = await capturePages({ urls: ['/'], serve }, join(root, 'evidence'), { ...options, launcher });
    await sharing.close();
    expect(stranger.requests).toEqual([]);
    expect(reports[0].brokenLinks).toEqual(['/gone (404)']);
  });

  test('reports a server that does not start, with its output', async () => {
    const [report] = await capture(['/'], 'echo no database >&2; exit 4');
    expect(report.error).toMatch(/exited with 4[^]*no database/);
  });

  test('prints a PDF, and leaves no old one where printing failed', async () => {
    writeFileSync(join(root, 'workspace', 'old.pdf'), 'old');
    const print = [
      { page: 'site/index.html', pdf: 'docs/menu.pdf' },
      { page: 'absent.html', pdf: 'old.pdf' },
      { page: 'site/index.html', pdf: '../home/out.pdf' },
    ];
    expect(await printPages(print, options)).toEqual([
      expect.stringMatching(/^old.pdf .*404/),
      expect.stringContaining('outside the repository'),
    ]);
    expect(readFileSync(join(root, 'workspace', 'docs/menu.pdf'), 'latin1')).toMatch(/^%PDF/);
    expect(existsSync(join(root, 'workspace', 'old.pdf'))).toBe(false);
  });

  test.each(['/no/such/chrome', '/usr/bin/false'])('a runner whose browser is %s is unequipped', async (path) => {
    vi.stubEnv('CHROME_PATH', path);
    await expect(capture(['bad.html'])).rejects.toThrow(Unequipped);
  });
});
