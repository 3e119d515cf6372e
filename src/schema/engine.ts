// The Action's first program and `slipway --help` load this file, so it imports no library.
import manifest from '../../package.json' with { type: 'json' };

/** The Action keeps every input that is so named out of its environment. */
type SecretName = `${string}_${'KEY' | 'TOKEN'}`;

interface EngineDefinition {
  name: string;
  /** The command on the runner's PATH. */
  program: string;
  /** What `slipway runner` installs from npm, at the version that this release is tested with. */
  package: string;
  version: string;
  /** For a role that names no model. */
  defaultModel: string | undefined;
  /** The Actions secrets that can hold its credential. The first that is set is used. */
  secrets: readonly [SecretName, ...SecretName[]];
}

/** Every engine but `command`. `runner/engines/index.ts` says how each is run. */
export const ENGINES = {
  claude: {
    name: 'Claude Code',
    program: 'claude',
    package: '@anthropic-ai/claude-code',
    version: manifest.devDependencies['@anthropic-ai/claude-code'],
    defaultModel: 'sonnet',
    secrets: ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
  },
  codex: {
    name: 'Codex',
    program: 'codex',
    package: '@openai/codex',
    version: '0.177.4',
    defaultModel: undefined,
    secrets: ['OPENAI_API_KEY'],
  },
} as const satisfies Record<string, EngineDefinition>;

export type EngineId = keyof typeof ENGINES;
export const ENGINE_IDS = Object.keys(ENGINES) as EngineId[];
export const DEFAULT_ENGINE = 'claude' satisfies EngineId;

export type EngineSecret<Id extends EngineId = EngineId> = (typeof ENGINES)[Id]['secrets'][number];
export const ENGINE_SECRETS: string[] = ENGINE_IDS.flatMap((id) => ENGINES[id].secrets);

/** The Action's input that the workflow passes a secret to. */
export const inputFor = (secret: string) => secret.toLowerCase().replaceAll('_', '-');
export const secretChoices = (id: EngineId) => ENGINES[id].secrets.join(' or ');
