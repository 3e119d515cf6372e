import type { Snapshot } from '../schema/change.ts';
import { callsXcode, isOnlyXcode, XCODE_UNSUPPORTED } from '../toolchains/xcode.ts';

/** Why one of these commands cannot run, if it needs Xcode. */
export function xcodeInCommands(commands: string[], remedy: string): string | undefined {
  const command = commands.find(callsXcode);
  return command && `${XCODE_UNSUPPORTED}\n${remedy}\n\n$ ${command.slice(0, 300)}`;
}

/** Why nothing in this tree can be built, if it all needs Xcode. */
export const xcodeInTree = ({ files }: Snapshot) =>
  isOnlyXcode([...files.keys()])
    ? `${XCODE_UNSUPPORTED}\nThis repository is one. If a part of it builds without them, set \`commands.test\` for that part.`
    : undefined;
