import type { CheckResult } from '../schema/result.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
import { fromToolchains } from '../toolchains/toolchains.ts';

type FailedCommand = Pick<CheckResult, 'run' | 'status' | 'output'>;
type Missing = { kind: 'script' | 'module' | 'file' | 'program'; name: string };

/** In the words of the shells, env and Make. */
const NO_PROGRAM = /([^\s:'‘’]+)['’]?: (?:(?:command )?not found|No such file or directory|Permission denied)/i;

/** The first place at which any toolchain says that such a thing is not there. */
function reported(kind: keyof NonNullable<Toolchain['missing']>, output: string): { name?: string } | undefined {
  const matches = fromToolchains(({ missing }) => missing?.[kind]).map((pattern) => pattern.exec(output));
  const [first] = matches.filter((match) => match !== null).sort((a, b) => a.index - b.index);
  return first && { name: first.groups?.name };
}

export const SCRIPT_NAME = /[\w/-]+(?:[:.][\w/-]+)*/g;
/** Splits `calc.cli` and `calc/cli.py` alike. */
export const MODULE_PART = /\w+/g;

export function mentions(text: string, name: string, word: RegExp) {
  const spaced = (words: string) => ` ${words.toLowerCase().match(word)?.join(' ')} `;
  return spaced(text).includes(spaced(name));
}

/** What a failed command calls for and does not find, if that is why it failed. */
export function missingFor({ run, status, output }: FailedCommand): Missing | undefined {
  const script = reported('script', output)?.name;
  if (script && mentions(run, script, SCRIPT_NAME)) return { kind: 'script', name: script };

  const module = reported('module', output)?.name?.replace(/\.__main__$/, '');
  if (module && run.includes(`-m ${module}`)) return { kind: 'module', name: module };

  const absent = reported('file', output)?.name;
  const words = run.split(/[\s'";&|]+/).map((word) => word.replace(/^\.\//, ''));
  const file = words.find((word) => word && `/${absent}`.endsWith(`/${word}`)) ?? reported('manifest', output)?.name;
  if (file) return { kind: 'file', name: file };

  // Programs that start another do not pass on its exit code of 127.
  const wrapped = reported('program', output);
  if (status !== 'unstartable' && !wrapped) return undefined;
  const name = wrapped?.name ?? NO_PROGRAM.exec(output)?.[1] ?? words[0] ?? run;
  return { kind: /^[^/].*\/|\.(sh|py|[cm]?js)$/.test(name) ? 'file' : 'program', name };
}
