import {
  criterionId,
  type Contract,
  type Criterion,
  type Deliverable,
  type Pages,
  type Plan,
} from '../schema/contract.ts';
import { LIMITS } from '../schema/limits.ts';
import type { FieldFault } from '../schema/parse/validate.ts';
import { isProtected } from './paths.ts';

/** Every criterion of a contract. Ids are positions, so they are the same whichever deliverables are kept. */
export function criteriaOf(contract: Contract, keep: (deliverable: Deliverable) => boolean = () => true): Criterion[] {
  return contract.deliverables.flatMap((deliverable, d) =>
    keep(deliverable)
      ? deliverable.acceptance.map((text, c) => ({ id: criterionId(d, c), text: `${deliverable.file}: ${text}` }))
      : [],
  );
}

/** Why a plan must be refused, in words the planner can act on. */
export function planProblems({ sprints, pages, commands = {} }: Plan): string[] {
  if (sprints.length > LIMITS.sprints) {
    return [`The plan has ${sprints.length} sprints; the limit is ${LIMITS.sprints}.`];
  }
  return [
    ...sprints.flatMap((contract) => contractProblems(contract).map(({ message }) => message)),
    ...orderProblems(sprints).map(({ message }) => message),
    ...pageProblems(pages),
    ...Object.entries(commands).flatMap(([kind, run]) =>
      run.includes('\0') ? `The ${kind} command holds a NUL character.` : [],
    ),
  ];
}

export function pageProblems(pages: Pages = {}): string[] {
  const problems = Object.entries(pages).flatMap(([page, path]) => {
    const fault = path && pathFault(path);
    return fault ? [`The ${page} page "${path}" ${fault}.`] : [];
  });
  if (pages.pdf && !pages.terms && !pages.landing)
    problems.push('The PDF needs a terms or landing page to be printed from.');
  return problems;
}

/** A reason to refuse a plan, with the contract and the field that it lies in. */
type SprintProblem = FieldFault & { contract: Contract };

const problem = (contract: Contract, field: SprintProblem['field'], fault: string): SprintProblem => ({
  contract,
  field,
  message: `Sprint ${contract.sprint} ${fault}.`,
});

/** What is wrong with one contract, whatever the others say. */
export function contractProblems(contract: Contract): SprintProblem[] {
  const problems = contract.deliverables.flatMap(({ file }, index) => {
    const fault = pathFault(file);
    return fault ? [problem(contract, ['deliverables', index, 'file'], `delivers "${file}", which ${fault}`)] : [];
  });
  if (contract.verify.some((run) => run.includes('\0')))
    problems.push(problem(contract, ['verify'], 'has a NUL character in a verify command'));
  const criteria = criteriaOf(contract).length;
  if (criteria > LIMITS.criteria) {
    problems.push(problem(contract, ['deliverables'], `has ${criteria} criteria; the limit is ${LIMITS.criteria}`));
  }
  if (Buffer.byteLength(JSON.stringify(contract)) > LIMITS.contractBytes) {
    problems.push(problem(contract, [], `is larger than the limit of ${LIMITS.contractBytes / 1024} KB`));
  }
  return problems;
}

/** Why the sprints cannot be put in order. */
export function orderProblems(sprints: Contract[]): SprintProblem[] {
  const byNumber = new Map(sprints.map((contract) => [contract.sprint, contract]));
  const problems: SprintProblem[] = [];
  const visited = new Set<Contract>();

  function visit(contract: Contract, trail: number[]) {
    visited.add(contract);
    for (const need of new Set(contract.needs)) {
      const needed = byNumber.get(need);
      if (!needed) {
        problems.push(problem(contract, ['needs'], `needs sprint ${need}, which is not in the plan`));
      } else if (trail.includes(need)) {
        const cycle = [...trail.slice(trail.indexOf(need)), need].join(' → ');
        problems.push(problem(contract, ['needs'], `closes a cycle of needs: ${cycle}`));
      } else if (!visited.has(needed)) {
        visit(needed, [...trail, need]);
      }
    }
  }

  for (const contract of sprints) {
    if (byNumber.get(contract.sprint) !== contract)
      problems.push(problem(contract, ['sprint'], 'appears more than once'));
    if (!visited.has(contract)) visit(contract, [contract.sprint]);
  }
  return problems;
}

function pathFault(path: string): string | undefined {
  if (/^([/\\]|~\/|[a-z]:[/\\])/i.test(path)) return "is absolute; give it from the repository's root";
  if (path.split(/[/\\]/).includes('..')) return 'has ".." in it; it must stay inside the repository';
  if (path.includes('\\')) return 'has a backslash in it; separate folders with "/"';
  return isProtected(path) ? 'is a protected path that agents may not change' : undefined;
}
