import { z } from 'zod';
import { examine, ok, warn, type Diagnosis } from '../../schema/diagnosis.ts';
import { BRANCH_PREFIX, branchOf } from '../../schema/names.ts';
import { unless } from '../errors.ts';
import { rules, type BranchRule } from '../rules.ts';
import type { DiagnosisContext } from './context.ts';
import { meaningOf, type Meaning } from './rule-meanings.ts';

/** REST shows classic protection only to admins. This much of it is shown to anyone. */
const PROTECTION = `query ($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) {
      refUpdateRule { requiresSignatures requiresLinearHistory requiredApprovingReviewCount requiredStatusCheckContexts }
    }
  }
}`;

const ClassicRule = z
  .object({
    requiresSignatures: z.boolean(),
    requiresLinearHistory: z.boolean(),
    requiredApprovingReviewCount: z.number().nullable(),
    requiredStatusCheckContexts: z.array(z.unknown()).nullable(),
  })
  .transform((rule): BranchRule[] => {
    const inForce = {
      required_signatures: rule.requiresSignatures,
      required_linear_history: rule.requiresLinearHistory,
      pull_request: rule.requiredApprovingReviewCount,
      required_status_checks: rule.requiredStatusCheckContexts?.length,
    };
    return Object.entries(inForce).flatMap(([type, isOn]) => (isOn ? { type, parameters: {} } : []));
  });

const Protection = z
  .object({ repository: z.object({ ref: z.object({ refUpdateRule: ClassicRule.nullable() }).nullable() }) })
  .transform(({ repository }) => repository.ref?.refUpdateRule ?? []);

const CLASSIC = warn(
  'Only an admin can see all of it. A lock, a list of who may push or a required deployment can block the merge.',
  `Look under Settings > Branches, and check that no pattern there covers ${BRANCH_PREFIX}*.`,
);

/** A line for each rule on the default branch and on a job's, saying what it means for Slipway. */
export async function explainRules(context: DiagnosisContext): Promise<Diagnosis[]> {
  const lines: Diagnosis[] = [];
  const summary = await examine('Branch rules', async () => {
    const { default_branch: base } = await context.api.request('GET /repos/{owner}/{repo}', {});
    const { branchRules } = rules(context.api);
    const [onBase, onJob, classic] = await Promise.all([
      branchRules(base),
      branchRules(branchOf(1)),
      classicRules(context, base),
    ]);
    lines.push(
      ...explain([...onBase, ...(classic ?? [])], 'base', base),
      ...explain(onJob, 'job', `${BRANCH_PREFIX}*`),
    );
    if (classic) lines.push({ name: `Classic protection on ${base}`, ...CLASSIC });
    return ok(lines.length > 0 ? 'Each is explained below.' : `None on ${base} or ${BRANCH_PREFIX}*.`);
  });
  return [summary, ...lines];
}

/** Several rulesets may say the same. */
function explain(found: BranchRule[], place: keyof Meaning, branch: string): Diagnosis[] {
  const lines = found.map((rule) => ({ name: `${rule.type} on ${branch}`, ...meaningOf(rule)[place] }));
  return [...new Map(lines.map((line) => [line.name + line.detail, line])).values()];
}

/** Undefined if the branch has no classic protection. */
async function classicRules({ api, repository }: DiagnosisContext, branch: string) {
  const found = await unless([404], api.request('GET /repos/{owner}/{repo}/branches/{branch}', { branch }));
  if (!found?.protection.enabled) return undefined;
  return (
    (await unless([403], api.graphql(PROTECTION, { ...repository, ref: `refs/heads/${branch}` }, Protection))) ?? []
  );
}
