import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Order } from '../../schema/order.ts';
import type { PageReport } from '../../schema/result.ts';
import { type Browsing, send } from './send.ts';

interface Capture extends Browsing {
  capture: Order['capture'];
  /** The folder that becomes `evidence/` in the artifact. */
  evidenceDir: string;
}

/** A report per page and width, with its screenshot saved as evidence. */
export async function capturePages({ capture, evidenceDir, ...browsing }: Capture): Promise<PageReport[]> {
  if (!capture?.urls.length) return [];
  const { pages } = await send({ capture }, browsing);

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
