import type { Contract } from '../../schema/contract.ts';
import type { CheckResult } from '../../schema/result.ts';

/** In the words of npm and pnpm, Yarn, and Bun. */
const NO_SCRIPT =
  /(?:Missing script: "?|Command "(?=[^"\s]+" not found)|find a script named "|Script not found ")([^"\s]+)/;
/** The interpreter puts its own name first. A failed import in running code reads otherwise. */
const NO_MODULE =
  /^\S*python[\d.]*: (?:No module named |Error while finding module specification for '(?=(\w+)[\w.]*' \(ModuleNotFoundError: No module named '\1[.']))([\w.]+)/im;

const SCRIPT_NAME = /[\w/-]+(?:[:.][\w/-]+)*/g;
/** Splits `calc.cli` and `calc/cli.py` alike. */
const MODULE_PART = /\w+/g;

function mentions(text: string, name: string, word: RegExp) {
  const spaced = (words: string) => ` ${words.toLowerCase().match(word)?.join(' ')} `;
  return spaced(text).includes(spaced(name));
}

/** Whether the command calls for a program, script or module that is missing, and that the builder was not asked for. */
export function cannotStart({ run, status, output }: CheckResult, { deliverables }: Contract): boolean {
  if (status === 'unstartable') return true;
  const asked = deliverables.flatMap(({ file, description, acceptance }) => [file, description, ...acceptance]);
  const isUnasked = (name: string | undefined, word: RegExp) =>
    name !== undefined && mentions(run, name, word) && !asked.some((text) => mentions(text, name, word));
  const module = NO_MODULE.exec(output)?.[2]?.replace(/\.__main__$/, '');
  return (
    isUnasked(NO_SCRIPT.exec(output)?.[1], SCRIPT_NAME) ||
    (run.includes(`-m ${module}`) && isUnasked(module, MODULE_PART))
  );
}
