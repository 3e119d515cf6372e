import semver from 'semver';
import type { Snapshot } from '../schema/change.ts';
import type { Bump } from '../schema/contract.ts';
import { textOf } from '../toolchains/common/manifests.ts';
import { placeStating, type StatedVersion } from '../toolchains/common/versions.ts';
import { fromToolchains } from '../toolchains/toolchains.ts';

const SOURCES = fromToolchains(({ versions }) => versions?.sources);

/** Every manifest and source file that states the project's version, most authoritative first. */
export async function statedVersions(snapshot: Snapshot): Promise<StatedVersion[]> {
  const paths = [...snapshot.files.keys()];
  const candidates = SOURCES.flatMap((source) =>
    paths.filter((path) => source.path.test(path)).map((file) => ({ ...source, file })),
  ).sort((a, b) => a.rank - b.rank || a.file.length - b.file.length);
  const stated = new Map<string, StatedVersion>();
  for (const { file, read } of candidates) {
    const text = await textOf(snapshot, file);
    const version = read(text);
    // "0.0.0-development" and the like mean that a release tool fills the version in.
    if (!version || version.startsWith('0.0.0-')) continue;
    stated.set(file, { file, version, ...placeStating(text, version, read) });
  }
  return [...stated.values()];
}

/** Where lockfiles repeat the versions that these manifests state. */
export async function lockedVersions(tree: Snapshot, stated: StatedVersion[]): Promise<StatedVersion[]> {
  const stating = SOURCES.filter(({ path }) => stated.some(({ file }) => path.test(file)));
  return (await Promise.all(stating.map(async ({ locked }) => locked?.(tree) ?? []))).flat();
}

export const versionOf = async (snapshot: Snapshot) => (await statedVersions(snapshot))[0]?.version;

/** What a generator writes in a new manifest. It is never released. */
export const UNSET = '0.0.0';

export const isTagged = (version: string, tags: string[]) => tags.includes(version) || tags.includes(`v${version}`);

/**
 * The version to release. A project that only tags its versions, as in Go, goes on from its highest tag.
 * Undefined if there is nothing to go on from.
 */
export function nextVersion(current: string | undefined, bump: Bump, tags: string[]): string | undefined {
  if (bump === 'none') return current;
  const from = current ?? semver.rsort(tags.filter((tag) => semver.valid(tag)))[0];
  let next = semver.valid(from) ?? semver.coerce(from)?.version;
  while (next) {
    next = semver.inc(next, bump) ?? undefined;
    if (next && !isTagged(next, tags)) return next;
  }
  return undefined;
}
