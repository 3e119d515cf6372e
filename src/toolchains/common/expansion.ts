import { withoutVariables } from './effects.ts';

export type Expand = (command: string) => string[] | undefined;

/** A command, and all that it runs through the project's scripts. */
export interface Expansion {
  run: string;
  parts: Expansion[];
}

export function expansionOf(run: string, expand: Expand, callers: string[] = []): Expansion {
  const parts = callers.includes(run) ? [] : (expand(withoutVariables(run)) ?? []);
  return { run, parts: parts.map((part) => expansionOf(part, expand, [...callers, run])) };
}

/** Every command in it, at any depth. */
export const commandsIn = ({ run, parts }: Expansion): string[] => [run, ...parts.flatMap(commandsIn)];

/** The commands in it that call no script. */
export const leavesOf = ({ run, parts }: Expansion): string[] => (parts.length > 0 ? parts.flatMap(leavesOf) : [run]);
