/** One file's part in a diff between two commits. */
export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The old path of a renamed file. */
  from?: string;
  /** Git's file mode afterwards: 120000 is a symlink, 160000 a submodule. */
  mode: string;
  binary: boolean;
  added: { line: number; text: string }[];
  removed: string[];
}

/** The files of one commit. */
export interface Snapshot {
  /** Every path, with its git mode. */
  files: ReadonlyMap<string, string>;
  /** A file's text, or a symlink's target. */
  read(path: string): Promise<string | undefined>;
}

export const SYMLINK = '120000';
export const SUBMODULE = '160000';
