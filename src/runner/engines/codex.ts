import { realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import { readJson } from '../json.ts';
import type { ProcessOutcome } from '../processes/launcher.ts';
import { Unequipped } from '../result/halt.ts';
import { assignments, pick } from '../sandbox/environment.ts';
import { startRelay, type Relay } from './codex-relay.ts';
import { didNotStart, interruption, limitsOf, requireEngine, type AgentRequest, type AgentResult } from './engine.ts';
import { ProviderWaits } from './provider-waits.ts';
import { endingOfRefusal } from './refusal.ts';

const PROVIDER = 'https://api.openai.com/v1';
const TOKEN_VARIABLE = 'SLIPWAY_RELAY_TOKEN';
const UNUSED_FEATURES = [
  'apps',
  'plugins',
  'hooks',
  'multi_agent',
  'image_generation',
  'goals',
  'daemon_auto_start',
  'enable_request_compression',
  'unbounded_connection_retries',
];

/** Codex sets these for each command, over any setting. They change what tests see, so the shell puts them back as it starts. */
const IMPOSED = [
  'NO_COLOR',
  'TERM',
  'COLORTERM',
  'LANG',
  'LC_CTYPE',
  'LC_ALL',
  'PAGER',
  'GIT_PAGER',
  'CODEX_THREAD_ID',
];
/** zsh finds it by this name, and bash by BASH_ENV. */
const SHELL_PROFILE = '.zshenv';

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started') }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal('item.completed'),
    item: z.object({ type: z.literal('agent_message'), text: z.string() }),
  }),
]);

export async function runCodex(request: AgentRequest): Promise<AgentResult> {
  const { agent, runContext, launcher, folder, images } = request;
  const { model, price, allowanceUsd } = agent;
  if (!model || !price) {
    throw new Unequipped(
      `Codex reports no cost. Give the ${agent.role} a \`model\` under \`roles\`, and give that model a price under \`prices\`.`,
    );
  }
  const { program, credential } = requireEngine('codex', request);

  const { env } = runContext;
  const waits = new ProviderWaits(request.deadline);
  const upstream = env.OPENAI_BASE_URL || PROVIDER;
  const relay = await startRelay({ upstream, key: credential.value, model, price, allowanceUsd, waits, env });
  try {
    await writeFile(join(folder, 'config.toml'), stringify(configFor(request, model, relay)));
    const restored = assignments(pick(launcher.sandbox.env, IMPOSED));
    await writeFile(
      join(folder, SHELL_PROFILE),
      `unset BASH_ENV ZDOTDIR ${IMPOSED.join(' ')}\n${restored && `export ${restored}\n`}`,
    );
    const outcome = await launcher.run({
      argv: [
        program,
        'exec',
        '--json',
        '--ephemeral',
        '--ignore-rules',
        '--skip-git-repo-check',
        '-',
        ...images.map(({ path }) => `--image=${path}`),
      ],
      env: { CODEX_HOME: folder, [TOKEN_VARIABLE]: relay.token },
      input: promptFor(request),
      readable: [installationOf(program)],
      writable: [folder],
      reachable: [relay.host],
      ...limitsOf(request),
    });
    const ending = interruption(outcome, request, waits) ?? conclusion(outcome, relay);
    return { ...ending, costUsd: relay.costUsd, transcript: outcome.output };
  } finally {
    relay.close();
  }
}

function configFor({ agent, launcher, folder }: AgentRequest, model: string, relay: Relay) {
  return {
    model,
    ...(agent.effort && { model_reasoning_effort: agent.effort }),
    model_provider: 'relay',
    model_providers: {
      relay: { name: 'Slipway', base_url: `http://${relay.host}`, env_key: TOKEN_VARIABLE, wire_api: 'responses' },
    },
    developer_instructions: agent.instructions,
    approval_policy: 'never',
    // One sandbox cannot start inside another, and Slipway's is the tighter.
    sandbox_mode: 'danger-full-access',
    // The order already carries the repository's conventions, from a commit that people approved.
    project_doc_max_bytes: 0,
    web_search: 'disabled',
    allow_login_shell: false,
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    features: Object.fromEntries(UNUSED_FEATURES.map((name) => [name, false])),
    shell_environment_policy: {
      ignore_default_excludes: true,
      exclude: [TOKEN_VARIABLE],
      set: { ...launcher.sandbox.proxyExceptions(), BASH_ENV: join(folder, SHELL_PROFILE), ZDOTDIR: folder },
    },
  };
}

/** The provider's own schema mode allows no optional field, so the schema goes in the prompt. The App validates the answer. */
const promptFor = ({ agent, brief, images }: AgentRequest) =>
  [
    brief,
    ...images.map(({ caption }, position) => `Image ${position + 1}: ${caption}`),
    `Your last message must be one JSON object, and nothing else, that fits this schema:\n${JSON.stringify(agent.schema)}`,
  ].join('\n\n');

/** Codex is several programs. From npm, they lie in a package beside the one that holds the command. */
function installationOf(program: string) {
  const real = realpathSync(program);
  return /^.*?\/node_modules\/@openai(?=\/)/.exec(real)?.[0] ?? dirname(real);
}

function conclusion(outcome: ProcessOutcome, relay: Relay): Omit<AgentResult, 'transcript' | 'costUsd'> {
  const events = outcome.stdout.split('\n').flatMap((line) => readJson(Event, line) ?? []);
  if (events.length === 0) return didNotStart('codex', outcome);
  const failure = events.find((event) => event.type === 'turn.failed');

  const message = events.findLast((event) => event.type === 'item.completed')?.item.text ?? '';
  const answer = readJson(z.looseObject({}), message.slice(message.indexOf('{'), message.lastIndexOf('}') + 1));
  if (outcome.code === 0 && answer && !failure) return { ending: 'complete', answer };
  if (relay.isSpent) return { ending: 'allowance', detail: 'The agent used up its allowance.' };
  const { status, words, resetsAt } = relay.refusal ?? {};
  if (failure) return endingOfRefusal(status, words ?? failure.error.message, resetsAt);
  return { ending: 'malformed', detail: `The agent's last message was not a JSON object.\n${message}` };
}
