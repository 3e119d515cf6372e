import { z } from 'zod';

/** How a repository's contributors record a change for its users. */
export const ChangeNote = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('changeset') }),
  z.object({ kind: z.literal('fragment'), folder: z.string() }),
  /** A line under the unreleased heading. */
  z.object({ kind: z.literal('changelog'), file: z.string() }),
  /** A conventional commit subject, from which a tool or a maintainer writes the notes. */
  z.object({ kind: z.literal('subject') }),
  z.object({ kind: z.literal('none') }),
]);
export type ChangeNote = z.infer<typeof ChangeNote>;

/** How a repository takes contributions, as read from its default branch when a job starts. */
export const Style = z.object({
  /** Slipway created this product, and nothing else has taken over its releases. */
  isOwn: z.boolean(),
  changeNote: ChangeNote,
  subjects: z.enum(['conventional', 'lowercase', 'capitalised']),
  /** The words that recent subjects have where a conventional type goes. */
  types: z.array(z.string()).optional(),
  signsOff: z.boolean(),
  /** The pull request template, without its comments. */
  template: z.string().optional(),
});
export type Style = z.infer<typeof Style>;

export const CONVENTIONAL_TYPES = 'feat fix docs chore refactor perf test build ci style revert'.split(' ');

/** What one job does about the version and the change note. With `as-told`, a person has said, and nothing is demanded. */
export interface ReleasePlan {
  version: 'bump' | 'keep' | 'as-told';
  note: ChangeNote | { kind: 'release-entry' | 'as-told' };
}

/** Whether the note is something in a file. */
export const isWritten = ({ kind }: ReleasePlan['note']) => kind !== 'none' && kind !== 'subject';

/** The note in a few words, which agents and people both read. A path in it is the repository's text. */
export function describeNote(note: ReleasePlan['note']): string {
  switch (note.kind) {
    case 'changeset':
      return 'a changeset in .changeset/';
    case 'fragment':
      return `a news fragment in ${note.folder}/`;
    case 'changelog':
      return `a line under the unreleased heading of ${note.file}`;
    case 'subject':
      return 'a conventional commit subject';
    case 'release-entry':
      return 'a changelog entry under the new version';
    case 'as-told':
      return 'whatever a person has asked for';
    case 'none':
      return 'none';
  }
}

/** One commit of a repository's history. */
export interface LoggedCommit {
  id: string;
  parents: string[];
  /** Each as `Name <email>`. */
  author: string;
  committer: string;
  message: string;
  files: string[];
}
