import { recordsOf } from '../../schema/names.ts';

const numbered = (sprint: number) => String(sprint).padStart(3, '0');

export const recordPaths = {
  prd: (issue: number) => `${recordsOf(issue)}/prd.md`,
  plan: (issue: number) => `${recordsOf(issue)}/plan.yaml`,
  contract: (issue: number, sprint: number) => `${recordsOf(issue)}/sprints/sprint-${numbered(sprint)}.yaml`,
  evaluation: (issue: number, sprint: number, attempt: number, isDesign: boolean) =>
    `${recordsOf(issue)}/evaluations/eval-${numbered(sprint)}-${attempt}${isDesign ? '-design' : ''}.yaml`,
  handoff: (issue: number, sprint: number, date: string) =>
    `${recordsOf(issue)}/handoffs/handoff-${date}-sprint-${numbered(sprint)}.yaml`,
};
