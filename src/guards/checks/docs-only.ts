import { posix } from 'node:path';
import { isDocumentation, isMedia, isPage, isTest } from '../paths.ts';
import type { Fault } from '../red.ts';
import { onlyBumpsVersion } from '../version-bump.ts';
import { pathsOf, type GuardInput } from './check.ts';

/** The doc writer changes only docs, the plan's pages, what those pages load, and version strings. */
export async function docsOnly(candidate: GuardInput): Promise<Fault[]> {
  if (!candidate.docsOnly) return [];
  const { changes, before, after, pages, isNote } = candidate;
  const pageTexts = await Promise.all(pages.filter(isPage).map((page) => after.read(page)));
  const isLoadedByPage = (path: string) => pageTexts.some((text) => text?.includes(posix.basename(path)));

  const mayWrite = (path: string) => {
    if (isDocumentation(path, pages) || candidate.regenerated?.includes(path)) return true;
    if (isTest(path)) return false;
    if (isNote?.(path)) return true;
    const isNew = !before.files.has(path);
    if (isMedia(path)) return isNew || isLoadedByPage(path);
    // A script that was there before may be the product's, even if a page loads it.
    return isLoadedByPage(path) && (path.endsWith('.css') || (isNew && /\.m?js$/.test(path)));
  };
  const others = changes.filter((change) => !pathsOf(change).every(mayWrite));
  const bumps = await onlyBumpsVersion(others, before, after);

  return others
    .filter((change) => !bumps.has(change))
    .map(({ path: file, added }) => ({
      file,
      line: added[0]?.line,
      title: 'Documentation work changed code',
      detail: `Undo your change to ${file}. Outside the docs, only the project's own version number may change.`,
    }));
}
