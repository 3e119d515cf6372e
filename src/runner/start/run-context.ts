import { z } from 'zod';
import { ENGINE_SECRETS, inputFor } from '../../schema/engine.ts';
import { keyOf } from '../../schema/hash.ts';
import { OrderId, type Binding } from '../../schema/order.ts';

/** The workflow run that is asked to carry out an order. */
export interface RunContext {
  order: string;
  hash: string;
  binding: Binding;
  remote: { url: string; token: string };
  /** Tells this repository from every other that shares the runner's cache. */
  repository: string;
  /** The engines' secrets that are set, by name. */
  credentials: Record<string, string>;
  env: NodeJS.ProcessEnv;
}

/** What is needed of `context` from `@actions/github`, which gives NaN for a number that is not set. */
const GitHubContext = z.object({
  serverUrl: z.url(),
  repo: z.object({ owner: z.string().min(1), repo: z.string().min(1) }),
  runId: z.int(),
  runAttempt: z.int().or(z.nan().transform(() => 1)),
});

const Inputs = z.object({ order: OrderId, hash: z.hash('sha256'), 'github-token': z.string().min(1) });

export function runContextFrom(input: (name: string) => string, github: unknown, env: NodeJS.ProcessEnv): RunContext {
  const inputs = parse(Inputs, { order: input('order'), hash: input('hash'), 'github-token': input('github-token') });
  const { serverUrl, repo, runId, runAttempt } = parse(GitHubContext, github);
  const fullName = `${repo.owner}/${repo.repo}`;
  const credentials = ENGINE_SECRETS.map((secret) => [secret, input(inputFor(secret))] as const);
  return {
    order: inputs.order,
    hash: inputs.hash,
    binding: { run: runId, attempt: runAttempt },
    remote: { url: `${serverUrl}/${fullName}.git`, token: inputs['github-token'] },
    repository: keyOf(serverUrl, env.GITHUB_REPOSITORY_ID ?? fullName),
    credentials: Object.fromEntries(credentials.filter(([, value]) => value)),
    env,
  };
}

/** Every credential that the run was given. */
export const secretsOf = ({ remote, credentials, env }: RunContext) =>
  [remote.token, ...Object.values(credentials), env.ACTIONS_RUNTIME_TOKEN].filter((value) => value !== undefined);

function parse<T>(schema: z.ZodType<T>, values: unknown) {
  const parsed = schema.safeParse(values);
  if (parsed.success) return parsed.data;
  throw new Error(`This workflow is for the Slipway App to dispatch.\n${z.prettifyError(parsed.error)}`);
}
