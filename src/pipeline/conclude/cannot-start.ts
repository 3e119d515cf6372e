import { mentions, missingFor, MODULE_PART, SCRIPT_NAME } from '../../guards/missing.ts';
import type { Contract } from '../../schema/contract.ts';
import type { CheckResult } from '../../schema/result.ts';

/** Whether the command calls for a program, script or module that is missing, and that the builder was not asked for. */
export function cannotStart(result: CheckResult, { deliverables }: Contract): boolean {
  if (result.status === 'unstartable') return true;
  const missing = missingFor(result);
  if (missing?.kind !== 'script' && missing?.kind !== 'module') return false;
  const asked = deliverables.flatMap(({ file, description, acceptance }) => [file, description, ...acceptance]);
  return !asked.some((text) => mentions(text, missing.name, missing.kind === 'script' ? SCRIPT_NAME : MODULE_PART));
}
