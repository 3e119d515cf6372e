name: Slipway
description: Carries out one order from the Slipway App in a sandbox, and uploads the result as an artifact.

# The build adds an input for each secret in src/schema/engine.ts.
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

runs:
  using: node24
  main: dist/index.mjs
