import type { Job } from '../pipeline/job.ts';
import { releasePlan, releasesOnRequest, releasesUnasked, styleIn } from '../pipeline/release.ts';
import { describeNote, type ReleasePlan } from '../schema/style.ts';
import { listing, paragraphs, quote, section, type Part } from './prose.ts';

const VERSIONS: Record<ReleasePlan['version'], string> = {
  bump: 'This job is a release. The doc writer sets the version, after the last sprint.',
  keep: 'This job is no release: no version number changes.',
  'as-told': 'A person has settled whether this job changes the version.',
};

const NOTES: Record<ReleasePlan['note']['kind'], string | undefined> = {
  changeset: 'Name each package whose users will notice, with the kind of bump, and leave every changelog alone.',
  fragment: 'Name it as the others are named, and leave the changelog alone.',
  changelog: 'If there is no such heading now, add one as this file has had it before.',
  'release-entry': undefined,
  subject: undefined,
  'as-told': undefined,
  none: undefined,
};

/** For every role, so that no judge asks for what a maker was told to leave alone. It quotes nobody. */
export function describeReleasePlan(job: Job): Part {
  if (!job.ledger.plan) return undefined;
  const { version, note } = releasePlan(job);
  const isWritten = note.kind !== 'none' && note.kind !== 'subject';
  return section(
    'Versions and change notes',
    `${VERSIONS[version]} Ask for nothing else, and raise no finding over it.`,
    isWritten
      ? paragraphs('The last work of the job adds its change note, which is:', quote(describeNote(note)))
      : 'The job adds no change note to any file.',
  );
}

/** For the planner. */
export function describeReleaseChoices(job: Job): Part {
  const { changeNote } = styleIn(job.ledger);
  if (releasesUnasked(job))
    return section(
      'Releases',
      'Slipway versions and releases this product. The doc writer sets the version and writes the changelog.',
    );
  return section(
    'Releases',
    releasesOnRequest(job)
      ? 'This repository makes its own releases. Always give `release`: `true` only if the issue asks for one.'
      : 'This repository makes its own releases, whatever the issue says.',
    "It records a change as follows. Leave that out of your contracts: Slipway asks the job's last maker for it, unless `bump` is `none`.",
    quote(describeNote(changeNote)),
  );
}

/** For whoever writes the change note. */
export function describeChangeNote(job: Job): Part {
  const { note } = releasePlan(job);
  const how = NOTES[note.kind];
  return (
    how &&
    section(
      'The change note',
      `Unless the job has written it already, add one note for the whole job, in the form and voice of the existing ones (\`git log\` shows some). ${how} ` +
        `The change is issue ${job.ledger.issue}, and its kind is ${job.ledger.plan?.bump}. Invent no author or pull request number.`,
      quote(describeNote(note)),
    )
  );
}

/** For makers only: these may be guidance that a judge must not hear. */
export const describeSettlements = (job: Job): Part =>
  listing('What settles the version and the change note', 'Do as these say, whatever else does.', [
    ...new Set(releasePlan(job).settlements.map(({ words }) => words)),
  ]);
