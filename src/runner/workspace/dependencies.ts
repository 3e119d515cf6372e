import { existsSync, realpathSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { keyOf } from '../../schema/hash.ts';
import type { Check } from '../../schema/order.ts';
import { pathsNamed } from '../../toolchains/common/names.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import { isDownloadFailure } from '../checks/obstacles.ts';
import type { CheckoutContext } from '../execution.ts';
import { Launcher } from '../processes/launcher.ts';
import { runTool } from '../processes/tool.ts';
import { remove } from './cache.ts';
import { fromListing, pathIn, toListing } from './listing.ts';

const LOCKFILE = pathsNamed(
  fromToolchains(({ downloads, lockfiles }) => downloads && [...lockfiles, ...(downloads.pins ?? [])]),
);
const MANIFEST = pathsNamed([
  'Makefile',
  ...fromToolchains(({ downloads, manifests }) => downloads && [...manifests, ...(downloads.settings ?? [])]),
]);
const DOWNLOADS = ['.cache', 'Library/Caches', ...fromToolchains(({ downloads }) => downloads?.folders)];
const PREPARE = fromToolchains(({ downloads }) => downloads?.prepare);

/**
 * Gives a workspace its own copy of the downloads that set-up needs.
 *
 * They come from running set-up once in a folder that holds only the manifests and lockfiles, and are keyed by those files.
 * So an entry owes nothing to any agent, or to any code that is not in the very commit that uses it.
 */
export async function restoreDownloads(checks: Check[], context: CheckoutContext) {
  const { workspace, launcher } = context;
  const { cache, runContext } = context.dirs;
  const setup = checks.filter(({ kind }) => kind === 'setup').map(({ run }) => run);
  if (setup.length === 0) return;
  const rows = fromListing(await workspace.git(['ls-files', '-z', '--stage']));
  const inputs = rows.filter((row) => LOCKFILE.test(pathIn(row)) || MANIFEST.test(pathIn(row)));
  if (!inputs.some((row) => LOCKFILE.test(pathIn(row)))) return;

  const key = keyOf(runContext.repository, setup, inputs, launcher.sandbox.enabled);
  const entry = (await cache.find('dependencies', key)) ?? (await download(key, setup, inputs.map(pathIn), context));
  // Clones share their blocks where the file system can. Hard links would let an order write to the entry.
  const clone = process.platform === 'darwin' ? ['-cRp'] : ['-a', '--reflink=auto'];
  if (entry) await runTool('/bin/cp', [...clone, `${entry}/.`, launcher.paths.home]);
}

async function download(key: string, setup: string[], files: string[], context: CheckoutContext) {
  const { workspace, launcher, deadline, dirs } = context;
  const root = dirs.cache.scratch();
  try {
    const paths = {
      workspace: join(root, 'workspace'),
      home: join(root, 'home'),
      tmp: join(root, 'tmp'),
      readable: [],
    };
    const alone = new Launcher(paths, launcher.sandbox);
    await workspace.git(['checkout-index', '-z', '--stdin'], { dir: paths.workspace, input: toListing(files) });
    // Set-up may well fail without the sources. It has done its downloading by then.
    const argv = ['bash', '-c', [...PREPARE, ...setup].join('\n')];
    const { code, output, stopped } = await alone.run({ argv, signal: deadline.forCommand() });
    if (stopped || (code !== 0 && isDownloadFailure(output))) return undefined;
    return await dirs.cache.put('dependencies', key, async (entry) => {
      for (const folder of DOWNLOADS) {
        const from = join(paths.home, folder);
        // A symlink could lead anywhere that this account can write.
        if (!existsSync(from) || realpathSync(from) !== from) continue;
        await mkdir(dirname(join(entry, folder)), { recursive: true });
        await rename(from, join(entry, folder));
      }
      // Go leaves its folders read-only, which would keep a person from deleting the cache.
      await runTool('chmod', ['-R', 'u+w', entry]);
    });
  } finally {
    await remove(root);
  }
}
