import { z } from 'zod';

interface RouteDefinition {
  /** Otherwise the issue's own text stands as the PRD, and has no gate. */
  writesPrd: boolean;
  /** Where the sprints come from: the planner, or files that people wrote. With none, the job only writes docs. */
  contracts: 'planned' | 'given' | 'none';
  /** Otherwise it changes nothing, and has no pull request. */
  hasBranch: boolean;
}

/** Every way for a job to start. Each is also a command, and `pipeline/graph/graph.ts` gives its tasks. */
export const ROUTES = {
  prd: { writesPrd: true, contracts: 'planned', hasBranch: true },
  plan: { writesPrd: false, contracts: 'planned', hasBranch: true },
  build: { writesPrd: false, contracts: 'given', hasBranch: true },
  eval: { writesPrd: false, contracts: 'given', hasBranch: false },
  docs: { writesPrd: false, contracts: 'none', hasBranch: true },
} satisfies Record<string, RouteDefinition>;

export type Route = keyof typeof ROUTES;
export const Route = z.enum(Object.keys(ROUTES) as Route[]);
