import { z } from 'zod';
import type { SecretWorkflow } from '../schema/fact.ts';
import { WORKFLOW_FILE } from '../schema/names.ts';
import { isForTagsOnly, parseWorkflow, Triggers } from '../schema/parse/workflow.ts';
import { matchesFilter } from './branch-filter.ts';

const Patterns = z.union([z.array(z.coerce.string()), z.coerce.string().transform((one) => [one])]).nullish();
const Filters = z.object({ branches: Patterns, 'branches-ignore': Patterns });
const PathFilters = z.object({ paths: Patterns, 'paths-ignore': Patterns });
const Job = z.looseObject({ uses: z.string().optional() });
const Workflow = z.object({
  on: Triggers.default({}),
  env: z.unknown().optional(),
  jobs: z.record(z.string(), Job).default({}),
});
type Workflow = z.infer<typeof Workflow>;

/** The job's branch, and the one that its pull request is against. */
interface Branches {
  head: string;
  base: string;
}

interface EventRule {
  /** A skip marker keeps it from running, or keeps the run that it follows from running. */
  skippable?: true;
  /** It starts on the default branch's code, so it counts only if it goes for the branch's. */
  onBase?: true;
  /** The branch that its filters are matched against. */
  filtered?: keyof Branches;
}

/** The events that a job's pushes, pull request, comments and checks set off. */
const EVENTS: Record<string, EventRule> = {
  push: { skippable: true, filtered: 'head' },
  pull_request: { skippable: true, filtered: 'base' },
  workflow_run: { skippable: true, onBase: true, filtered: 'head' },
  pull_request_target: { onBase: true, filtered: 'base' },
  pull_request_review: {},
  pull_request_review_comment: {},
  create: {},
  deployment: {},
  deployment_status: {},
  issue_comment: { onBase: true },
  check_run: { onBase: true },
  check_suite: { onBase: true },
  status: { onBase: true },
};

const EXPRESSION = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;
const OWN_TOKEN = /\bsecrets\s*(?:\.\s*github_token\b|\[\s*'github_token'\s*\])/gi;
const SECRETS = /(?<![\w.-])secrets(?![\w-])/i;
const NAMES_BRANCH_CODE =
  /\bhead[._](?:sha|ref|branch|commit)|merge_commit_sha|\bpull\/.*\/(?:head|merge)\b|\bpr checkout\b|checkout-pr|comment-branch|download-?artifact|\brun download\b/i;

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : value && typeof value === 'object'
      ? Object.values(value).flatMap(stringsIn)
      : [];

const readsSecret = (value: unknown) =>
  stringsIn(value)
    .flatMap((text) => [...text.matchAll(EXPRESSION)])
    .some(([, expression = '']) => SECRETS.test(expression.replace(OWN_TOKEN, '').replace(/'[^']*'/g, '')));

function fires(event: string, settings: unknown, branch: string): boolean {
  const { branches, 'branches-ignore': ignored } = Filters.parse(settings ?? {});
  if (branches) return matchesFilter(branches, branch);
  if (ignored) return !matchesFilter(ignored, branch);
  return event !== 'push' || !isForTagsOnly(settings);
}

/** The workflows, given by file name, that may hand a secret to the code of a job's branch. */
export function secretWorkflows(files: ReadonlyMap<string, Uint8Array>, branches: Branches): SecretWorkflow[] {
  function read(file: string): Workflow {
    const parsed = parseWorkflow(file, files.get(file) ?? new Uint8Array(), Workflow);
    if (!parsed.ok) throw new Error(`${file} cannot be read.`);
    return parsed.value;
  }

  /** A workflow, and those of this repository that it calls. */
  function withCalled(file: string, callers: string[] = []): Workflow[] {
    if (callers.includes(file)) return [];
    const workflow = read(file);
    const called = Object.values(workflow.jobs).flatMap(
      ({ uses = '' }) => /^\.\/\.github\/workflows\/(.+)/.exec(uses)?.[1] ?? [],
    );
    return [workflow, ...called.flatMap((each) => withCalled(each, [...callers, file]))];
  }

  function rulesOf(file: string): EventRule[] {
    const { on, env, jobs } = read(file);
    const rules = Object.entries(EVENTS).flatMap(([event, rule]) =>
      event in on && (!rule.filtered || fires(event, on[event], branches[rule.filtered])) ? [rule] : [],
    );
    if (rules.length === 0) return [];

    const all = withCalled(file);
    const hasSecret =
      readsSecret([env, jobs]) ||
      Object.values(jobs).some(({ secrets }) => secrets === 'inherit') ||
      // A called job gets its environment's secrets without being passed them.
      all.some((each) => Object.values(each.jobs).some((job) => job.environment && readsSecret([each.env, job])));
    const takesBranch = stringsIn(all).some((text) => NAMES_BRANCH_CODE.test(text));
    return hasSecret ? rules.filter(({ onBase }) => !onBase || takesBranch) : [];
  }

  return [...files.keys()]
    .filter((file) => file !== WORKFLOW_FILE)
    .flatMap((file) => {
      try {
        const rules = rulesOf(file);
        return rules.length > 0 ? [{ file, skippable: rules.every(({ skippable }) => skippable) }] : [];
      } catch {
        // GitHub may make sense of what Slipway cannot.
        return [{ file, skippable: true }];
      }
    });
}

/** The workflows that these changes would have started, but that a push which changes no file does not. */
export function pathFilteredWorkflows(files: ReadonlyMap<string, Uint8Array>, branches: Branches, changed: string[]) {
  // `**/` may stand for no folder at all.
  const isIn = (patterns: string[], path: string) =>
    matchesFilter(patterns, path) || matchesFilter(patterns, `/${path}`);
  return [...files].flatMap(([file, bytes]) => {
    try {
      const parsed = parseWorkflow(file, bytes, Workflow);
      const on = parsed.ok ? parsed.value.on : {};
      const starts = (event: string, branch: string) => event in on && fires(event, on[event], branch);
      if (!starts('push', branches.head) || starts('pull_request', branches.base)) return [];
      const { paths, 'paths-ignore': ignored } = PathFilters.parse(on.push ?? {});
      return changed.some((path) => (paths ? isIn(paths, path) : ignored && !isIn(ignored, path))) ? file : [];
    } catch {
      return [];
    }
  });
}
