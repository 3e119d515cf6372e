import type { CheckResult } from '../schema/result.ts';

export interface Missing {
  kind: 'script' | 'module' | 'file' | 'program';
  name: string;
}

/** In the words of npm and pnpm, Yarn, Bun, and Make. */
const NO_SCRIPT =
  /(?:Missing script: "?|Command "(?=[^"\s]+" not found)|find a script named "|Script not found "|No rule to make target [`'](?=[^'\s]+'\.))([^"'\s]+)/;
/** The interpreter puts its own name first. A failed import in running code reads otherwise. */
const NO_MODULE =
  /^\S*python[\d.]*: (?:No module named |Error while finding module specification for '(?=(\w+)[\w.]*' \(ModuleNotFoundError: No module named '\1[.']))([\w.]+)/im;
/** In the words of Node, Python and sh. */
const NO_FILE = /(?:Cannot find module '|can't open file '|: cannot open )([^'\s:]+)/;
const NO_MANIFEST = /Could not read (package\.json)|no (makefile) found/i;
/** In the words of the shells, env and Make. */
const NO_PROGRAM = /([^\s:'‘’]+)['’]?: (?:(?:command )?not found|No such file or directory|Permission denied)/i;
/** Programs that start another, and do not pass on exit code 127: Make, uv, Cargo and npx. */
const NOT_PASSED_ON =
  /\] Error 12[67]$|(?:Failed to spawn: |no such command: )`([^`]+)`|could not determine executable/m;

export const SCRIPT_NAME = /[\w/-]+(?:[:.][\w/-]+)*/g;
/** Splits `calc.cli` and `calc/cli.py` alike. */
export const MODULE_PART = /\w+/g;

export function mentions(text: string, name: string, word: RegExp) {
  const spaced = (words: string) => ` ${words.toLowerCase().match(word)?.join(' ')} `;
  return spaced(text).includes(spaced(name));
}

/** What a failed command calls for and does not find, if that is why it failed. */
export function missingFor({
  run,
  status,
  output,
}: Pick<CheckResult, 'run' | 'status' | 'output'>): Missing | undefined {
  const script = NO_SCRIPT.exec(output)?.[1];
  if (script && mentions(run, script, SCRIPT_NAME)) return { kind: 'script', name: script };

  const module = NO_MODULE.exec(output)?.[2]?.replace(/\.__main__$/, '');
  if (module && run.includes(`-m ${module}`)) return { kind: 'module', name: module };

  const absent = NO_FILE.exec(output)?.[1];
  const words = run.split(/[\s'";&|]+/).map((word) => word.replace(/^\.\//, ''));
  const file =
    words.find((word) => word && `/${absent}`.endsWith(`/${word}`)) ?? NO_MANIFEST.exec(output)?.findLast(Boolean);
  if (file) return { kind: 'file', name: file };

  const wrapped = NOT_PASSED_ON.exec(output);
  if (status !== 'unstartable' && !wrapped) return undefined;
  const name = wrapped?.[1] ?? NO_PROGRAM.exec(output)?.[1] ?? words[0] ?? run;
  return { kind: /^[^/].*\/|\.(sh|py|[cm]?js)$/.test(name) ? 'file' : 'program', name };
}
