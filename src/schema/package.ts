import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A file that ships in Slipway's package, wherever that is installed. */
export function packagePath(...parts: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('slipway/package.json')), ...parts);
}
