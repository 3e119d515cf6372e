---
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
  # GitHub may not register a workflow until it has run. The job is skipped.
  push:
    branches-ignore:
      - slipway/**
    paths:
      - .github/workflows/slipway.yml

permissions:
  contents: read

env:
  SLIPWAY_VERSION: 0.0.0

jobs:
  # It uses repository secrets: free private repositories have no environments.
  order: # zizmor: ignore[secrets-outside-env]
    name: Order
    if: github.event_name == 'workflow_dispatch'
    runs-on:
      - self-hosted
      - macOS
      - slipway
    # An order's own time limit may be over GitHub's default.
    timeout-minutes: 1440
    steps:
      - name: Copy the Action from the runner
        run: |
          from="${SLIPWAY_ACTION_DIR:-/opt/slipway-action}"
          if [ ! -r "$from/$SLIPWAY_VERSION.tar" ]; then
            echo "::error::This runner lacks Slipway $SLIPWAY_VERSION." \
              "Install that version there, and run:" \
              "slipway runner --action-only"
            exit 1
          fi
          rm -rf .slipway-action
          mkdir .slipway-action
          tar -xf "$from/$SLIPWAY_VERSION.tar" -C .slipway-action
      - name: Carry out the order
        uses: ./.slipway-action
        with:
          order: ${{ inputs.order }}
          hash: ${{ inputs.hash }}
          github-token: ${{ github.token }}
