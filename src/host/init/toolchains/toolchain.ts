import type { Commands } from '../../../schema/config.ts';
import type { Worktree } from '../worktree.ts';

/** How a project is built and checked with one language's tools. */
export interface Toolchain {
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
export type Detector = (tree: Worktree, ci: string[]) => Toolchain | undefined;

export const JAVA_PROXY_ADVICE =
  "Java does not use the sandbox's proxy, so its downloads fail there, even from an allowed host. Build offline, or set `sandbox.enabled: false`.";
