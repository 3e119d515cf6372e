import { releasePlan, releasesOnRequest, releasesUnasked, styleIn } from '../pipeline/graph/release.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { describeNote, isWritten, type ReleasePlan } from '../schema/style.ts';
import { listing, paragraphs, quote, section, type Part } from './prose.ts';

const TITLE = 'Version and change note';
const NO_NOTE = 'The job adds no change note to any file.';

const VERSIONS: Record<ReleasePlan['version'], string> = {
  bump: 'This job is a release. Slipway itself sets the version, after the last sprint.',
  keep: 'This job is no release: no version number changes.',
  'as-told': 'A person has settled whether this job changes the version.',
};

const HOW: Partial<Record<ReleasePlan['note']['kind'], string>> = {
  changeset: 'Name each package whose users will notice, and leave every changelog alone.',
  fragment: 'Name it as the others are named, and leave the changelog alone.',
  changelog: 'If there is no such heading now, add one as this file has had it before.',
};

/** For a builder or the doc writer. */
export function describeRelease(job: Job, writesNote: boolean): Part {
  const { issue, plan } = job.ledger;
  const { version, note } = releasePlan(job);
  if (!plan) return undefined;
  if (!isWritten(note)) return section(TITLE, `${VERSIONS[version]} ${NO_NOTE}`);
  if (!writesNote) return section(TITLE, `${VERSIONS[version]} Other work writes the change note.`);
  return section(
    TITLE,
    `${VERSIONS[version]} You write the one change note for the whole job, unless it is there already:`,
    quote(describeNote(note)),
    `It is a ${plan.bump} change. ${HOW[note.kind] ?? ''} Follow any earlier notes in form and voice. If they cite issues, this one is #${issue}; invent no author or pull request number.`,
  );
}

/** So that no judge asks for what a maker was told to leave alone. It quotes nobody. */
export function describeReleaseToJudge(job: Job, writesNote: boolean): Part {
  const { version, note } = releasePlan(job);
  if (!job.ledger.plan) return undefined;
  const own = writesNote
    ? paragraphs(
        "This work may hold the job's change note. If it does, check that it is true:",
        quote(describeNote(note)),
      )
    : "The change note is other work's.";
  return section(
    TITLE,
    `${VERSIONS[version]} That is settled, so raise no finding about it.`,
    isWritten(note) ? own : NO_NOTE,
  );
}

export function describeReleaseToPlanner(job: Job): Part {
  const { changeNote } = styleIn(job.ledger);
  if (releasesUnasked(job))
    return section(
      TITLE,
      'Slipway releases this product. It sets the version itself and the doc writer writes the changelog, so plan neither, and omit `release`.',
    );
  return section(
    TITLE,
    releasesOnRequest(job)
      ? 'This repository makes its own releases. Always give `release`: `true` only if the PRD asks for one.'
      : 'This repository makes its own releases. Omit `release`.',
    isWritten(changeNote)
      ? paragraphs(
          'Leave this out of your contracts: unless `bump` is `none`, Slipway has a builder add it.',
          quote(describeNote(changeNote)),
        )
      : 'Contributors add no change note here.',
    'Every agent is told this, so it needs no constraint.',
  );
}

/** For makers only: these may be guidance that a judge must not hear. */
export const describeSettlements = (job: Job): Part =>
  listing('What a person said of the version or the change note', 'Do as they say, whatever else does.', [
    ...new Set(releasePlan(job).settlements.flatMap(({ by, words }) => (by === 'person' ? words : []))),
  ]);
