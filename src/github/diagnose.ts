import { examine, type Diagnosis } from '../schema/diagnosis.ts';
import { checkEnforcement, checkPermissions, checkSelection, checkVisibility, ensureLabel } from './diagnose/access.ts';
import { probeCodeSpans, probePolicies, probeRunTitles } from './diagnose/behaviour.ts';
import type { DiagnosisContext } from './diagnose/context.ts';
import { checkConfig, checkVersion, checkWorkflow } from './diagnose/files.ts';
import { probeDrafts, probeDuplicates } from './diagnose/pulls.ts';
import { explainRules } from './diagnose/rules.ts';

const CHECKS = {
  'App permissions': checkPermissions,
  Installation: checkSelection,
  Repository: checkVisibility,
  Configuration: checkConfig,
  Workflow: checkWorkflow,
  'Workflow and Action versions': checkVersion,
  Label: ensureLabel,
  'Required check': checkEnforcement,
  'Actions policies': probePolicies,
  'Run titles': probeRunTitles,
  'Code spans': probeCodeSpans,
  'Draft pull requests': probeDrafts,
  'Duplicate pull requests': probeDuplicates,
};

/** GitHub's side of `doctor`. It never throws, and the only thing it changes is to create a missing label. */
export async function diagnoseRepository(context: DiagnosisContext): Promise<Diagnosis[]> {
  const checks = Object.entries(CHECKS).map(([name, check]) => examine(name, () => check(context)));
  return (await Promise.all([...checks, explainRules(context)])).flat();
}
