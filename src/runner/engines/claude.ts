import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import type { AgentOrder } from '../../schema/order.ts';
import { ROLES, writesFiles } from '../../schema/role.ts';
import { Unequipped } from '../result/halt.ts';
import { assignments, networkSettings, pick } from '../sandbox/environment.ts';
import { ClaudeEvents } from './claude-events.ts';
import { ClaudeInput } from './claude-input.ts';
import { interruption, limitsOf, requireEngine, type AgentRequest, type AgentResult } from './engine.ts';
import { ProviderWaits } from './provider-waits.ts';

/** On a descriptor, a credential is in no process's environment. */
const CREDENTIAL_DESCRIPTOR = 3;
const DESCRIPTOR_VARIABLES = {
  ANTHROPIC_API_KEY: 'CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR',
  CLAUDE_CODE_OAUTH_TOKEN: 'CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR',
};

const FIXED_ENV = {
  SHELL: '/bin/bash',
  CLAUDE_CODE_MAX_RETRIES: '10',
  // Overload and rate limits are retried without end. `ProviderWaits` says when to stop.
  CLAUDE_CODE_RETRY_WATCHDOG: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
};

/** Meant for Claude Code, or set by it. Test runners and libraries act on these, and no check has them. */
const NOT_FOR_COMMANDS = [
  'AI_AGENT',
  'CLAUDECODE',
  'ANTHROPIC_BASE_URL',
  'GIT_EDITOR',
  'BASH_DEFAULT_TIMEOUT_MS',
  'BASH_MAX_TIMEOUT_MS',
  ...Object.keys(FIXED_ENV),
];

/** Ignoring one of these would send the code, and the bill, somewhere that its owner did not choose. */
const UNSUPPORTED = [
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_USE_FOUNDRY',
  'ANTHROPIC_AUTH_TOKEN',
];

/** Claude Code runs outside the sandbox, to hold the credential. It puts each command in one, with the order's rules. */
export async function runClaude(request: AgentRequest): Promise<AgentResult> {
  const { runContext, launcher } = request;
  refuseOtherProviders(runContext.env);
  const { program, credential } = requireEngine('claude', request);
  if (launcher.sandbox.enabled) await launcher.proveSandbox();

  const ownTmp = await mkdtemp(`${launcher.paths.tmp}-`);
  await mkdir(proxyFolder(ownTmp));
  const waits = new ProviderWaits(request.deadline);
  const events = new ClaudeEvents(waits);
  const input = new ClaudeInput(request, await messageFor(request));
  const outcome = await launcher.run({
    argv: [program, ...(await flagsFor(request, ownTmp))],
    env: {
      ...FIXED_ENV,
      ...commandTimeouts(request),
      ...networkSettings(runContext.env),
      ...pick(runContext.env, ['ANTHROPIC_BASE_URL']),
      ...(await privateHome(request, ownTmp)),
      [DESCRIPTOR_VARIABLES[credential.secret]]: String(CREDENTIAL_DESCRIPTOR),
    },
    input: input.stream,
    selfConfined: true,
    pipes: 1,
    ...limitsOf(request),
    onStart(running) {
      (running.child.stdio[CREDENTIAL_DESCRIPTOR] as Writable).end(credential.value);
      createInterface(running.child.stdout).on('line', (line) => {
        events.add(line);
        input.replyTo(line);
        if (events.refusal) void running.stop();
      });
    },
  });
  if (input.isEffortRefused) return { ...effortRefused(request.agent), costUsd: 0, transcript: '' };
  return { ...events.account(), ...(interruption(outcome, request, waits) ?? events.conclusion(outcome)) };
}

/** Where Claude Code puts its proxy's socket. On Linux, a command that cannot see it has no network at all. */
const proxyFolder = (ownTmp: string) => join(ownTmp, 'proxy');

function refuseOtherProviders(env: NodeJS.ProcessEnv) {
  const name = UNSUPPORTED.find((each) => !/^(|0|false)$/i.test(env[each] ?? ''));
  if (!name) return;
  throw new Unequipped(
    `${name} is set, and Slipway does not support it. Unset it. To use a gateway, set ANTHROPIC_BASE_URL, and put the gateway's key in the secret ANTHROPIC_API_KEY.`,
  );
}

/** A command may run as long as a check. Unless the agent asks for that, one that hangs leaves it time to answer. */
function commandTimeouts({ commandMinutes = Infinity, deadline }: AgentRequest) {
  const within = (ms: number) => String(Math.ceil(Math.min(commandMinutes * 60_000, ms)));
  return {
    BASH_DEFAULT_TIMEOUT_MS: within(deadline.remainingMs * 0.75),
    BASH_MAX_TIMEOUT_MS: within(deadline.remainingMs),
  };
}

/** Claude Code reads shell profiles outside its sandbox, so only its commands get the home that commands can write. */
async function privateHome({ folder, launcher }: AgentRequest, ownTmp: string) {
  const { home, tmp } = launcher.paths;
  const profile = join(folder, 'commands.sh');
  const { sandbox } = launcher;
  const own = { HOME: home, ...pick(sandbox.env, ['SHELL']) };
  const unset = NOT_FOR_COMMANDS.filter((name) => !(name in sandbox.env));
  await writeFile(
    profile,
    `unset ${unset.join(' ')}\nexport ${assignments(own)}\n${sandbox.prelude(launcher.access(), { home, tmp })}`,
  );
  return {
    HOME: folder,
    CLAUDE_CONFIG_DIR: folder,
    CLAUDE_ENV_FILE: profile,
    TMPDIR: proxyFolder(ownTmp),
    CLAUDE_CODE_TMPDIR: ownTmp,
  };
}

async function flagsFor({ agent, launcher, folder }: AgentRequest, ownTmp: string) {
  const { role, model, effort, allowanceUsd } = agent;
  const instructions = join(folder, 'instructions.md');
  await writeFile(instructions, agent.instructions);
  // Claude Code rejects the draft that `$schema` names.
  const { $schema: _draft, ...schema } = agent.schema;
  const sandbox = {
    enabled: launcher.sandbox.enabled,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    // Claude Code lets commands write in its temporary folder. Only on Linux does that let them read it too.
    ...launcher.sandbox.policy(
      launcher.access({ readable: process.platform === 'linux' ? [proxyFolder(ownTmp)] : [ownTmp] }),
    ),
  };
  return [
    ['--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json', '--include-partial-messages'],
    ['--setting-sources=', '--strict-mcp-config', '--disable-slash-commands', '--no-session-persistence'],
    ['--settings', JSON.stringify({ sandbox })],
    // The sandbox does not cover the file tools. For anything beyond this, Claude Code asks `permissionFor`.
    ['--permission-mode=default', '--permission-prompt-tool=stdio'],
    [`--allowedTools=${writesFiles(role) ? 'Bash,Edit(./**)' : 'Bash'}`],
    [`--tools=${writesFiles(role) ? 'Bash,Read,Edit,Write' : 'Bash,Read'}`],
    ROLES[role].writesCode
      ? ['--append-system-prompt-file', instructions, '--exclude-dynamic-system-prompt-sections']
      : ['--system-prompt-file', instructions],
    ['--json-schema', JSON.stringify(schema), `--max-budget-usd=${allowanceUsd}`],
    model ? [`--model=${model}`] : [],
    effort ? [`--effort=${effort}`] : [],
  ].flat();
}

/** `client_composed` keeps an `@path` in the brief from attaching that file. */
async function messageFor({ brief, images }: AgentRequest) {
  const pictures = await Promise.all(
    images.map(async ({ path, caption, mediaType }) => [
      { type: 'text', text: caption },
      { type: 'image', source: { type: 'base64', media_type: mediaType, data: await readFile(path, 'base64') } },
    ]),
  );
  const content = [...pictures.flat(), { type: 'text', text: brief }];
  return { type: 'user', client_composed: true, message: { role: 'user', content } };
}

/** Claude Code drops or lowers an effort that a model lacks, without a word. */
const effortRefused = ({ role, model, effort }: AgentOrder) =>
  ({
    ending: 'unequipped',
    detail: `The model ${model} does not take the effort ${effort}. Change \`roles.${role}.effort\`, or the model.`,
  }) as const;
