// What the runner starts, with every credential in its environment. It is small, since it is replaced at once.
import { fileURLToPath } from 'node:url';
import { beforeOrder } from '../../src/runner/result/meter.ts';
import { restartWithoutCredentials } from '../../src/runner/start/credentials.ts';

const order = new URL('order.mjs', import.meta.url);
beforeOrder(() => restartWithoutCredentials(fileURLToPath(order)));
// Only a Node that cannot restart gets here.
await import(order.href);
