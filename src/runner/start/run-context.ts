import { z } from 'zod';
import { keyOf } from '../../schema/hash.ts';
import { OrderId, type Binding } from '../../schema/order.ts';

export interface Credentials {
  anthropicKey?: string;
  claudeToken?: string;
  openaiKey?: string;
}

/** The Actions job that is asked to carry out an order. */
export interface RunContext {
  order: string;
  hash: string;
  run: Binding;
  remote: { url: string; token: string };
  /** Tells this repository from every other that shares the runner's cache. */
  repository: string;
  credentials: Credentials;
  env: NodeJS.ProcessEnv;
}

const Context = z.object({
  GITHUB_SERVER_URL: z.url(),
  GITHUB_REPOSITORY: z.string().min(1),
  GITHUB_REPOSITORY_ID: z.string().optional(),
  GITHUB_RUN_ID: z.coerce.number(),
  GITHUB_RUN_ATTEMPT: z.coerce.number().default(1),
});

const Inputs = z.object({ order: OrderId, hash: z.hash('sha256'), 'github-token': z.string().min(1) });

export function runContextFrom(input: (name: string) => string, env: NodeJS.ProcessEnv): RunContext {
  const inputs = parse(Inputs, { order: input('order'), hash: input('hash'), 'github-token': input('github-token') });
  const context = parse(Context, env);
  return {
    order: inputs.order,
    hash: inputs.hash,
    run: { run: context.GITHUB_RUN_ID, attempt: context.GITHUB_RUN_ATTEMPT },
    remote: { url: `${context.GITHUB_SERVER_URL}/${context.GITHUB_REPOSITORY}.git`, token: inputs['github-token'] },
    repository: keyOf(context.GITHUB_SERVER_URL, context.GITHUB_REPOSITORY_ID ?? context.GITHUB_REPOSITORY),
    credentials: {
      anthropicKey: input('anthropic-api-key') || undefined,
      claudeToken: input('claude-code-oauth-token') || undefined,
      openaiKey: input('openai-api-key') || undefined,
    },
    env,
  };
}

function parse<T>(schema: z.ZodType<T>, values: unknown) {
  const parsed = schema.safeParse(values);
  if (parsed.success) return parsed.data;
  throw new Error(`This workflow is for the Slipway App to dispatch.\n${z.prettifyError(parsed.error)}`);
}
