import type { Page } from 'puppeteer-core';
import { withPage } from './launch.ts';

/** Models refuse larger pictures, and shrink long thin ones until nothing in them can be read. */
const SIDE = 2000;
const MOST_BASE64 = 4_000_000;

const SMALLEST_SCALE = 0.5;
const GAP = 16;
const CAPTION = 28;

/** The whole page as one PNG, in base64. A tall page is cut into captioned columns, set side by side. */
export async function photograph(page: Page, width: number): Promise<string> {
  const total = await page.evaluate(() => Math.max(document.documentElement.scrollHeight, innerHeight));
  const shoot = (y: number, height: number, scale: number) =>
    page.screenshot({ clip: { x: 0, y, width, height, scale }, encoding: 'base64' });

  for (let shrink = 1; ; shrink *= 0.7) {
    const png = total <= SIDE ? await shoot(0, total, shrink) : await inColumns(shrink);
    if (png.length <= MOST_BASE64) return png;
  }

  async function inColumns(shrink: number): Promise<string> {
    const { count, slice, scale } = layOut(width, total);
    let html = `<body style="margin:0;display:flex;gap:${GAP}px;width:max-content;background:#444;color:#fff">`;
    for (let top = 0; top < count * slice; top += slice) {
      const bottom = Math.min(top + slice, total);
      const caption = `One page, ${width} px wide: ${top} to ${bottom} of ${total} px`;
      html += `<div><div style="font:14px/${CAPTION}px sans-serif">${caption}</div>
        <img style="display:block" src="data:image/png;base64,${await shoot(top, bottom - top, scale)}"></div>`;
    }
    const png = await withPage(page.browser(), async (sheet) => {
      await sheet.setViewport({ width: SIDE, height: SIDE, deviceScaleFactor: shrink });
      await sheet.setContent(`<!doctype html>${html}`);
      return (await sheet.waitForSelector('body'))?.screenshot({ encoding: 'base64' });
    });
    await page.bringToFront();
    return png ?? '';
  }
}

/** The fewest columns that hold the page. One too long for any legible layout loses its end, as the captions show. */
function layOut(width: number, total: number) {
  const scaleFor = (count: number) => Math.min(1, Math.floor((SIDE - GAP * (count - 1)) / count) / width);
  const roomFor = (count: number) => Math.floor((SIDE - CAPTION) / scaleFor(count));
  let count = 2;
  while (count * roomFor(count) < total && scaleFor(count + 1) >= SMALLEST_SCALE) count++;
  return { count, scale: scaleFor(count), slice: Math.min(roomFor(count), Math.ceil(total / count)) };
}
