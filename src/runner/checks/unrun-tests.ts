import { posix } from 'node:path';
import { plainOutput } from '../../guards/test-count.ts';
import { certainTest, NAME_FILTER, reportedNames } from '../../guards/unrun-tests.ts';
import { groupBy } from '../../schema/group-by.ts';
import { JAVASCRIPT } from '../../toolchains/node/tests.ts';
import { decoded, fromListing } from '../workspace/listing.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A file that node:test passed although none of its tests ran. It is read from the commit, which no command can change. */
export async function unrunTestFile(run: string, output: string, workspace: Workspace) {
  const { store, commit, dir } = workspace;
  const reported = reportedNames(plainOutput(output));
  const paths = [...reported].filter((name) => JAVASCRIPT.files.test(name));
  if (paths.length === 0 || (await mayBeFiltered(`${run}\n${output}`, workspace))) return undefined;

  const namesakes = groupBy((await workspace.trackedFiles()).map(decoded), (file) => posix.basename(file));
  // A test may also be named after a file whose own tests did run.
  const missesItsTest = async (file: string) => {
    const name = certainTest(String(await store.read(commit, file)));
    return name !== undefined && !reported.has(name);
  };
  for (const path of paths) {
    // A relative path starts wherever the command went, so every file that it could mean must agree.
    const meant = (namesakes.get(posix.basename(path)) ?? []).filter((file) =>
      posix.isAbsolute(path) ? path.endsWith(`${dir}/${file}`) : `/${file}`.endsWith(`/${path}`),
    );
    let isUnrun = meant.length > 0;
    for (const file of meant) isUnrun &&= await missesItsTest(file);
    if (isUnrun) return meant.length === 1 ? meant[0] : path;
  }
  return undefined;
}

/** Where neither the command nor its output shows how Node was called, any script of the project may have called it. */
async function mayBeFiltered(shown: string, { store, commit }: Workspace) {
  if (NAME_FILTER.test(shown)) return true;
  if (/ --test(\s|$)/.test(shown)) return false;
  const found = await store.git(['grep', '-lzIE', '-e', NAME_FILTER.source, commit], { allow: [1] });
  return fromListing(found).some((file) => !file.endsWith('.md'));
}
