import { z } from 'zod';
import { Order } from '../../schema/order.ts';
import { PageReport } from '../../schema/result.ts';

/** What the Action asks of the driver, which runs in the sandbox with the browser and the repository's server. */
export const Errand = z.object({
  browser: z.string(),
  workspace: z.string(),
  capture: Order.shape.capture,
  print: Order.shape.print,
});
export type Errand = z.infer<typeof Errand>;

/** Pictures travel inside the reply, so that the Action never opens a path that repository code could have planted. */
export const Sighting = PageReport.omit({ screenshot: true }).extend({ png: z.base64().optional() });
export type Sighting = z.infer<typeof Sighting>;

export const Reply = z.object({ pages: z.array(Sighting), unprinted: z.array(z.string()) });
export type Reply = z.infer<typeof Reply>;
