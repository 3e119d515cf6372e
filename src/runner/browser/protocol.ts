import { z } from 'zod';
import { Order } from '../../schema/order.ts';
import { PageReport } from '../../schema/result.ts';

/** What the Action asks of the driver, which runs in the sandbox with the browser and the repository's server. */
export const BrowserRequest = z.object({ browser: z.string(), capture: Order.shape.capture, print: Order.shape.print });
export type BrowserRequest = z.infer<typeof BrowserRequest>;

/** Pictures travel inside the reply, so that the Action never opens a path that repository code could have planted. */
export const CapturedPage = PageReport.omit({ screenshot: true }).extend({ png: z.base64().optional() });
export type CapturedPage = z.infer<typeof CapturedPage>;

export const BrowserReply = z.object({ pages: z.array(CapturedPage), unprinted: z.array(z.string()) });
export type BrowserReply = z.infer<typeof BrowserReply>;

/** On this descriptor the driver sends a port, and the Action answers with the order's own origin there, or an empty line. */
export const ORIGINS_DESCRIPTOR = 3;
