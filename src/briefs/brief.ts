import type { Job } from '../pipeline/job.ts';
import type { Request } from '../pipeline/request.ts';
import { closingTask } from '../pipeline/summary.ts';
import type { Finding } from '../schema/finding.ts';
import { isJudge, type Role } from '../schema/role.ts';
import { backgroundOf, describeBackground } from './background.ts';
import { dossierFor } from './barrier.ts';
import { plain } from './findings.ts';
import type { Library } from './library.ts';
import { describeMishap } from './mishap.ts';
import { paragraphs } from './prose.ts';
import { describeReleaseToJudge } from './release.ts';
import { briefArchitect } from './roles/architect.ts';
import { briefBuilder } from './roles/builder.ts';
import { briefDocWriter } from './roles/doc-writer.ts';
import { briefJudge } from './roles/judge.ts';
import { briefPlanner } from './roles/planner.ts';
import { briefPrdWriter } from './roles/prd-writer.ts';

/** Roles on this side of the information barrier, which may read the whole job. */
const BRIEFS: Partial<Record<Role, (job: Job, request: Request, library: Library) => string>> = {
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
  request: Request,
  role: Role,
  library: Library,
): { brief: string; findings: Finding[] } {
  const { ledger } = job;
  const background = backgroundOf(ledger, library);
  const mishap = describeMishap(ledger, request);
  if (request.proof?.kind === 'judge' && isJudge(role)) {
    const release = describeReleaseToJudge(job, [closingTask(job), 'docs'].includes(request.task.id));
    const dossier = dossierFor(ledger, request, request.proof, background);
    const brief = paragraphs(describeBackground(dossier.background), release, briefJudge(dossier), mishap);
    return { brief, findings: dossier.earlier };
  }
  const brief = paragraphs(describeBackground(background), BRIEFS[role]?.(job, request, library), mishap);
  return { brief, findings: request.findings.map(plain) };
}
