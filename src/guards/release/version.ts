import type { StatedVersion } from '../../toolchains/common/versions.ts';
import { red, type Fault } from '../red.ts';
import { isTagged, nextVersion, statedVersions, UNSET, versionOf } from '../version.ts';
import { notApplicable, outcome, type Release, type RowOutcome, type Versioned } from './row.ts';
import { statedInDocs } from './version-claims.ts';

/** If the job is a release: what the head says its version is or, in a project that only tags them, the next tag. */
export async function releasedVersion({ before, after, bump, plan, tags }: Release): Promise<string | undefined> {
  if (plan.version === 'keep') return undefined;
  const stated = await versionOf(after);
  if (plan.version === 'bump') return stated ?? nextVersion(undefined, bump, tags);
  return stated === (await versionOf(before)) ? undefined : stated;
}

/** The files that state the product's version. One that went its own way before this job, such as a vendored package, does not. */
export async function ownStatements({ before, after }: Versioned): Promise<StatedVersion[]> {
  const earlier = await statedVersions(before);
  const isIndependent = ({ file, version }: StatedVersion) =>
    version !== earlier[0]?.version && earlier.some((old) => old.file === file && old.version === version);
  return (await statedVersions(after)).filter((one) => !isIndependent(one));
}

/** The version was bumped as planned, and agrees everywhere it is stated. */
export async function versionRow(release: Release): Promise<RowOutcome> {
  const { before, after, bump, plan, tags } = release;
  const told = plan.version === 'as-told' ? await releasedVersion(release) : undefined;
  if (plan.version !== 'bump' && !told) return notApplicable('This job makes no release.');
  const [[current], [main]] = [await statedVersions(before), await statedVersions(after)];
  const from = current?.version ?? (main?.version === UNSET ? UNSET : undefined);
  const expected = told ?? (from && nextVersion(from, bump, tags)) ?? main?.version;
  if (!expected) return notApplicable('The repository states no version.');
  if (!main) {
    const detail = `State the version, ${expected}, in ${current?.file} again.`;
    return outcome([red('docs', { file: current?.file, title: 'Version was removed', detail })], '');
  }

  const faults: Fault[] = [];
  if (isTagged(expected, tags) || expected === current?.version) {
    const detail = `${expected} is taken. Set a new version, such as ${nextVersion(expected, bump === 'none' ? 'patch' : bump, tags) ?? 'the next in its series'}.`;
    faults.push({ file: main.file, line: main.line, title: 'Version is already released', detail });
  }
  const statements = [...(await ownStatements(release)), ...(await statedInDocs(release, expected))];
  for (const { file, line, version } of statements.filter((one) => one.version !== expected)) {
    const title = file === main.file ? 'Version is not bumped as planned' : 'Version disagrees';
    const detail = `${file} says ${version}, but this release is ${expected}. Change it to ${expected}.`;
    if (!faults.some((fault) => fault.file === file)) faults.push({ file, line, title, detail });
  }
  const findings = faults.map((fault) => red('docs', fault));
  return outcome(findings, `${expected}, everywhere it is stated.`);
}
