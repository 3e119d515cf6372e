import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Change, Snapshot } from '../schema/change.ts';
import { fieldAt, textOf } from '../toolchains/common/manifests.ts';
import { DECLARATION, VERSION_NUMBER } from '../toolchains/common/versions.ts';
import { fromToolchains } from '../toolchains/toolchains.ts';
import { isLockfile, isManifestOrLockfile, isPage } from './paths.ts';
import { nextVersion, statedVersions } from './version.ts';

/** The project's version before and after, and what one file stated it to be. */
type Bump = Record<'from' | 'to' | 'statedBefore' | 'statedAfter', string | undefined>;

/** Tools reflow these as they set a version, so they are compared as data. */
const PARSERS = new Map(fromToolchains(({ versions }) => Object.entries(versions?.reflowed ?? {})));

/** The changes that do nothing but take the project's own version to its new one. */
export async function onlyBumpsVersion(changes: Change[], before: Snapshot, after: Snapshot): Promise<Set<Change>> {
  const [earlier, later] = [await statedVersions(before), await statedVersions(after)];
  const bumps = new Set<Change>();
  for (const change of changes) {
    const { path, status, mode, binary } = change;
    if (status !== 'modified' || binary || mode !== before.files.get(path)) continue;
    const [statedBefore, statedAfter] = [earlier, later].map((all) => all.find(({ file }) => file === path)?.version);
    const bump = { from: earlier[0]?.version, to: later[0]?.version, statedBefore, statedAfter };
    const parse = PARSERS.get(posix.basename(path));
    const was = parse?.(await textOf(before, path));
    const isBump = was ? bumpsData(path, was, parse?.(await textOf(after, path)), bump) : bumpsLines(change, bump);
    if (isBump) bumps.add(change);
  }
  return bumps;
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !(value instanceof Date);

function bumpsData(path: string, oldData: unknown, newData: unknown, { from, to }: Bump): boolean {
  // The project's own manifest may have stated an older version, or none.
  const isBump = (was: unknown, now: unknown) =>
    to !== undefined && now === to && (was === from || !path.includes('/'));

  const agree = (was: unknown, now: unknown, trail: string): boolean => {
    if (!isTable(was) || !isTable(now)) return isDeepStrictEqual(was, now);
    return Object.keys({ ...was, ...now }).every(
      (key) =>
        (/^(current_)?version$/.test(key) && isBump(was[key], now[key]) && !isDependency(was, trail)) ||
        agree(was[key], now[key], `${trail}/${key}`),
    );
  };
  return agree(oldData, newData, '');
}

/** Whether a table describes a package from outside the repository. */
function isDependency({ path, source }: Record<string, unknown>, trail: string): boolean {
  const isLocal = path ?? fieldAt(source, 'editable') ?? fieldAt(source, 'virtual');
  return (
    !isLocal && (source !== undefined || /dependenc|node_modules|overrides|resolutions|require|scripts/i.test(trail))
  );
}

function bumpsLines({ path, added, removed }: Change, bump: Bump): boolean {
  const isFirstStatement = (line: string) =>
    !bump.statedBefore && bump.statedAfter !== undefined && DECLARATION.exec(line)?.[1] === bump.to;
  const was = removed.map((line) => line.trimEnd());
  const lines = added.map(({ text }) => text.trimEnd());
  const now = lines.length > was.length ? lines.filter((line) => !isFirstStatement(line)) : lines;
  if (isLockfile(path) || was.length !== now.length) return false;

  return was.every((oldLine, index) => {
    const newLine = now[index] ?? '';
    if (!isDeepStrictEqual(oldLine.split(VERSION_NUMBER), newLine.split(VERSION_NUMBER))) return false;
    const newNumbers = newLine.match(VERSION_NUMBER) ?? [];
    return (oldLine.match(VERSION_NUMBER) ?? []).every(
      (old, at) => old === newNumbers[at] || bumpsNumber(path, oldLine, [old, newNumbers[at]], bump),
    );
  });
}

function bumpsNumber(path: string, line: string, [was, now]: (string | undefined)[], bump: Bump): boolean {
  // A project that only tags its versions may still declare one in its code, which then goes one step on.
  if (!bump.from && !bump.to) {
    const steps = (['patch', 'minor', 'major'] as const).map((step) => nextVersion(was, step, []));
    return DECLARATION.test(line) && steps.includes(now);
  }
  // In a manifest, a number that merely equals the project's version belongs to a dependency.
  if (isManifestOrLockfile(path) && !/version/i.test(line)) return false;
  return now === bump.to && (was === bump.from || was === bump.statedBefore || isPage(path));
}
