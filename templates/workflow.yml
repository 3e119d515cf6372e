# The Slipway App dispatches this workflow, once for each order.
name: Slipway
run-name: Slipway ${{ inputs.order }}

on:
  workflow_dispatch:
    inputs:
      order:
        description: The order's id
        required: true
        type: string
      hash:
        description: The order's SHA-256
        required: true
        type: string

permissions:
  contents: read

jobs:
  order:
    name: Order
    runs-on: [self-hosted, macOS, slipway]
    steps:
      - name: Fetch the Action
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          sparse-checkout: .github/actions/slipway
          persist-credentials: false
      - name: Carry out the order
        uses: ./.github/actions/slipway
        # Pass each secret or variable that `sandbox.env` names here, under `env:`.
        with:
          order: ${{ inputs.order }}
          hash: ${{ inputs.hash }}
          github-token: ${{ github.token }}
          # These are repository secrets, since free private repositories have no environments.
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          claude-code-oauth-token: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }} # zizmor: ignore[secrets-outside-env]
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
