name: Slipway
description: Carries out one order from the Slipway App in a sandbox, and uploads the result as an artifact.

inputs:
  order:
    description: The order's id in the journal.
    required: true
  hash:
    description: The order's SHA-256, as the App dispatched it.
    required: true
  github-token:
    description: Fetches the journal and the code. It only needs to read contents.
    default: ${{ github.token }}
  anthropic-api-key:
    description: For the Claude Code engine.
  claude-code-oauth-token:
    description: For the Claude Code engine on a subscription, from `claude setup-token`. An API key comes first.
  openai-api-key:
    description: For the Codex engine.

runs:
  using: node24
  main: dist/index.mjs
