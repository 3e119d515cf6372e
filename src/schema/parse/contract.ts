import { Contract } from '../contract.ts';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { locate, parseYaml } from './yaml.ts';

export const DEFAULTABLE = ['verify', 'needs', 'complexity'] as const;
const WrittenContract = Contract.partial({ verify: true, needs: true, complexity: true });

export interface LoadedContract {
  contract: Contract;
  defaulted: (typeof DEFAULTABLE)[number][];
}

/** `defaults` holds the project's test command and the number of the sprint in the file before this one. */
export function parseContract(
  file: string,
  bytes: Uint8Array,
  defaults: { verify: string | undefined; previous: number | undefined },
): Parsed<LoadedContract> {
  const parsed = parseYaml(file, bytes, LIMITS.contractBytes, WrittenContract);
  if (!parsed.ok) return parsed;
  const written = parsed.value;

  const verify = written.verify ?? (defaults.verify && [defaults.verify]);
  if (!verify) {
    const message = 'verify is missing, and there is no test command to use instead. Add it, or set commands.test.';
    return { ok: false, problems: locate({ file, bytes }, [{ field: [], message }]) };
  }
  const needs = written.needs ?? (defaults.previous === undefined ? [] : [defaults.previous]);
  const contract = { ...written, verify, needs, complexity: written.complexity ?? 'complex' };
  return { ok: true, value: { contract, defaulted: DEFAULTABLE.filter((key) => written[key] === undefined) } };
}
