import type { Job } from '../pipeline/ledger/job.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import { writesNote } from '../pipeline/output/summary.ts';
import type { Finding } from '../schema/finding.ts';
import { isJudge, type Role, type RoleWith } from '../schema/role.ts';
import { backgroundOf, describeBackground } from './background.ts';
import { judgeInputsFor } from './barrier.ts';
import { describeFailedOrder } from './failed-order.ts';
import { withoutHistory } from './findings.ts';
import type { BriefInputs } from './inputs.ts';
import { paragraphs } from './prose.ts';
import { describeReleaseToJudge } from './release.ts';
import { briefArchitect } from './roles/architect.ts';
import { briefBuilder } from './roles/builder.ts';
import { briefDocWriter } from './roles/doc-writer.ts';
import { briefJudge } from './roles/judge.ts';
import { briefPlanner } from './roles/planner.ts';
import { briefPrdWriter } from './roles/prd-writer.ts';

/** Roles on this side of the information barrier, which may read the whole job. */
const BRIEFS: Record<RoleWith<{ isJudge: false }>, (job: Job, request: OrderRequest, inputs: BriefInputs) => string> = {
  'prd-writer': briefPrdWriter,
  architect: briefArchitect,
  planner: briefPlanner,
  builder: briefBuilder,
  'ui-builder': briefBuilder,
  'doc-writer': briefDocWriter,
};

/** What one agent is told, and the findings in it. */
export function briefFor(
  job: Job,
  request: OrderRequest,
  role: Role,
  inputs: BriefInputs,
): { brief: string; findings: Finding[] } {
  const { ledger } = job;
  const background = backgroundOf(ledger, inputs);
  const failure = describeFailedOrder(ledger, request);
  if (!isJudge(role)) {
    const brief = paragraphs(describeBackground(background), BRIEFS[role](job, request, inputs), failure);
    return { brief, findings: request.findings.map(withoutHistory) };
  }
  const release = describeReleaseToJudge(job, writesNote(job, request.task.id));
  const known = judgeInputsFor(ledger, request, background);
  const brief = paragraphs(describeBackground(known.background), release, briefJudge(known), failure);
  return { brief, findings: known.earlier };
}
