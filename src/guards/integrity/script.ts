import { posix } from 'node:path';

/** One simple command. */
export interface ScriptCall {
  words: string[];
  folder: string;
}

/** Something that a command runs and the repository defines. */
export interface Script {
  file: string;
  /** How to refer to it, such as `the "test" script`. */
  name: string;
  text: string;
  /** Shell text that it runs in turn, in `folder`. */
  runs?: string;
  folder: string;
}

export const optionOf = ({ words }: ScriptCall, flag: RegExp) =>
  words.find((_, index) => flag.test(words[index - 1] ?? ''));

/** Where a call works, given the flags with which its program changes folder. */
export const folderOf = (call: ScriptCall, flag: RegExp) => posix.join(call.folder, optionOf(call, flag) ?? '.');
