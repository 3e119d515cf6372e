import { posix } from 'node:path';
import type { Change } from '../../schema/change.ts';
import type { Finding } from '../../schema/finding.ts';
import { isDocumentation, isManifestOrLockfile, isMedia, isPage, isTest } from '../paths.ts';
import { red } from '../red.ts';
import { DECLARATION, VERSION_NUMBER, versionOf } from '../version.ts';
import { type Candidate, pathsOf } from './check.ts';

/** The doc writer changes only docs, the plan's pages, what those pages load, and version strings. */
export async function docsOnly(candidate: Candidate): Promise<Finding[]> {
  if (!candidate.docsOnly) return [];
  const { changes, before, after, pages } = candidate;
  const bump = { from: await versionOf(before), to: await versionOf(after) };
  const pageTexts = await Promise.all(pages.filter(isPage).map((page) => after.read(page)));
  const isLoadedByPage = (path: string) => pageTexts.some((text) => text?.includes(posix.basename(path)));

  const mayWrite = (path: string) => {
    if (isDocumentation(path, pages)) return true;
    if (isTest(path)) return false;
    const isNew = !before.files.has(path);
    if (isMedia(path)) return isNew || isLoadedByPage(path);
    // A script that was there before may be the product's, even if a page loads it.
    return isLoadedByPage(path) && (path.endsWith('.css') || (isNew && /\.m?js$/.test(path)));
  };
  const onlyBumps = (change: Change) =>
    change.status === 'modified' && change.mode === before.files.get(change.path) && changesVersionsOnly(change, bump);

  return changes
    .filter((change) => !pathsOf(change).every(mayWrite) && !onlyBumps(change))
    .map(({ path: file, added }) =>
      red('docs', {
        file,
        line: added[0]?.line,
        title: 'Documentation work changed code',
        detail: `Undo your change to ${file}. Outside the docs, only the project's own version number may change.`,
      }),
    );
}

function changesVersionsOnly({ path, binary, added, removed }: Change, bump: { from?: string; to?: string }): boolean {
  const undeclared = (lines: string[]) => lines.map((line) => line.trimEnd()).filter((line) => !DECLARATION.test(line));
  const [was, now] = [undeclared(removed), undeclared(added.map(({ text }) => text))];
  if (binary || was.length !== now.length) return false;

  return was.every((oldLine, index) => {
    const newLine = now[index] ?? '';
    if (oldLine.replace(VERSION_NUMBER, '') !== newLine.replace(VERSION_NUMBER, '')) return false;
    const [oldNumbers, newNumbers] = [oldLine, newLine].map((line) => line.match(VERSION_NUMBER) ?? []);
    // In a manifest, a number that merely equals the project's version belongs to a dependency.
    const isOwn = (number?: string) =>
      /version/i.test(oldLine) || isPage(path) || (number === bump.from && !isManifestOrLockfile(path));
    return (
      oldNumbers?.length === newNumbers?.length &&
      newNumbers?.every((number, at) => number === oldNumbers?.[at] || (number === bump.to && isOwn(oldNumbers?.[at])))
    );
  });
}
