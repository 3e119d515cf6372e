import manifest from '../../package.json' with { type: 'json' };

export const VERSION = manifest.version;

/** The agent programs that this release is tested with. */
export const CLAUDE_CODE_VERSION = manifest.devDependencies['@anthropic-ai/claude-code'];
export const CODEX_VERSION = '0.177.4';
