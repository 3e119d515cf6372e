import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import { packagePath } from '../schema/package.ts';

const Manifest = z.looseObject({
  name: z.string(),
  default_permissions: z.record(z.string(), z.enum(['read', 'write'])),
});

export const readManifest = async () => Manifest.parse(parse(await readFile(packagePath('app.yml'), 'utf8')));
