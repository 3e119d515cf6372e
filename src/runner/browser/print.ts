import type { Order } from '../../schema/order.ts';
import { type Browsing, send } from './send.ts';

/** Prints pages of the workspace to PDFs in it. Returns a sentence for each that failed, whose PDF is then absent. */
export async function printPages({ print, ...browsing }: Browsing & { print: Order['print'] }): Promise<string[]> {
  return print?.length ? (await send({ print }, browsing)).unprinted : [];
}
