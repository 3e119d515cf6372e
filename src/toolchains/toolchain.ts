import type { Snapshot } from '../schema/change.ts';
import type { Commands } from '../schema/config.ts';
import type { Dialect } from './common/dialect.ts';
import type { CountReader } from './common/test-counts.ts';
import type { VersionSource } from './common/versions.ts';

/**
 * All that Slipway knows of one language and its tools. Each part must be stated, if only as `undefined`.
 * A list of file names may use `*` and `{a,b}`, and matches in any folder.
 */
export interface Toolchain {
  /** Of source files, without the dot. */
  extensions: string[];
  manifests: string[];
  lockfiles: string[];
  /** For `slipway init`. A language may have one for each build tool. */
  detect: Detector | Detector[] | undefined;
  versions: Versions | undefined;
  tests: Tests | undefined;
  downloads: Downloads | undefined;
  clutter: Clutter | undefined;
  sandbox: SandboxNeeds | undefined;
  /** How its tools say that something is not there. The group `name` says what. */
  missing: Partial<Record<'script' | 'module' | 'file' | 'manifest' | 'program', RegExp>> | undefined;
}

interface Versions {
  sources: VersionSource[];
  /** Parsers by file name, for files that tools reflow as they set a version. */
  reflowed?: Record<string, (text: string) => unknown>;
  projectName?: (tree: Snapshot) => Promise<string | undefined>;
}

interface Tests {
  /** What its runners look for, beyond `test.x`, `a.test.x` and `a_spec.x`. */
  names?: string[];
  /** Files whose fixtures reach tests that do not import them. */
  sharedFixtures?: string[];
  dialect?: Dialect;
  /** Paths, and the part of each that decides which tests run, and how. A missing file is an empty text. */
  settings?: [path: RegExp, extract: (text: string) => unknown][];
  counts?: CountReader[];
}

/** What the runner caches for set-up. */
interface Downloads {
  /** Under the home folder, beyond `.cache` and `Library/Caches`. */
  folders: string[];
  /** Files that may pin dependencies as a lockfile does. */
  pins?: string[];
  /** Other files that set-up reads. */
  settings?: string[];
  /** A shell command that lets set-up run without the sources. */
  prepare?: string;
}

/** What its tools leave in a workspace, which is no part of an agent's work. */
interface Clutter {
  /** In the form of `.gitignore`. */
  always?: string[];
  /** Folders that are clutter unless the project keeps source in them. */
  usually?: string[];
  /** The same, by the name of a file that they lie beside. */
  beside?: Record<string, string>;
}

/** What commands need of the runner's account, whose home folder they cannot read. */
interface SandboxNeeds {
  /** Variables that are passed on. */
  variables?: string[];
  /** Variables that name a path to read, each with its default under the home folder if it has one. */
  paths?: Record<string, string | undefined>;
  /** Folders to read, under the home folder. */
  installs?: string[];
  /** A program on PATH that needs the whole folder above its own, and what that folder must hold. */
  installation?: { program: string; holds: string };
  registries?: Registry[];
  /** Bash that runs in the sandbox before every command, for settings that are known only there. It must be quick. */
  prelude?: string;
  trials?: Trial[];
}

/** How `doctor` tries a tool in the sandbox: by a small download, where the tool has a registry. */
export interface Trial {
  name: string;
  /** A command that succeeds if the runner has the tool. */
  installed: [string, ...string[]];
  /** It is tried only where `sandbox.network` lists these. */
  hosts?: string[];
  /** Bash, in an empty folder. */
  script: string;
}

/** Asks a package manager where it downloads from, and which variables tell it so under a scratch home. */
export interface Registry {
  /** The account's variables that may change the answer. */
  variables: string[];
  find(
    ask: (program: string, ...args: string[]) => Promise<string[]>,
    env: NodeJS.ProcessEnv,
  ): Promise<{ urls: string[]; env: Record<string, string | undefined> }>;
}

/** The files of a person's clone. */
export interface ProjectFiles {
  has: (path: string) => boolean;
  bytes: (path: string) => Uint8Array;
  text: (path: string) => string;
  list: (folder: string) => string[];
  launcher: (path: string) => string;
}

/** How a project is built and checked with one language's tools. */
export interface Detection {
  /** The file that shows it. */
  source: string;
  commands: Commands;
  checks?: string[];
  /** The commands of CI that can run once `commands.setup` has. */
  provides?: RegExp;
  /** The commands of CI that `commands` and `checks` stand in for. */
  replaces?: RegExp;
  /** The commands that one of the project's scripts runs. Nothing, if this is not a call of one. */
  expand?: (command: string) => string[] | undefined;
  /** Its public registry, if the runner cannot ask it for that. */
  network?: string[];
  /** What a person may have to do. */
  advice?: string;
}

/** `ci` is every command that the repository's CI runs. */
export type Detector = (tree: ProjectFiles, ci: string[]) => Detection | undefined;
