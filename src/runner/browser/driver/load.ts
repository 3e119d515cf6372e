import type { Page } from 'puppeteer-core';

/** Opens a page and brings it to the state that a reader who scrolled through it would have seen. */
export async function load(page: Page, url: URL): Promise<void> {
  const response = await page.goto(url.href, { waitUntil: 'load' });
  if (response && response.status() >= 400) throw new Error(`The server answered ${response.status()}.`);

  await quiet(page);
  await page.evaluate(async () => {
    for (let screen = 1; screen < 20 && screen * innerHeight < document.documentElement.scrollHeight; screen++) {
      scrollTo({ top: screen * innerHeight, behavior: 'instant' });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    scrollTo({ top: 0, behavior: 'instant' });
  });
  await quiet(page);
  await page.evaluate(async () => {
    await document.fonts.ready;
    // Text that is still fading in would be measured as having poor contrast.
    for (const animation of document.getAnimations()) {
      if (animation.playbackRate !== 0 && animation.effect?.getComputedTiming().endTime !== Infinity)
        animation.finish();
    }
  });
}

// A page that polls is never quiet, and is no worse for that.
const quiet = (page: Page) => page.waitForNetworkIdle({ idleTime: 200, timeout: 5000 }).catch(() => {});
