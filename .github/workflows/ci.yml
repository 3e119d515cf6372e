name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, node: '20.19' }
          - { os: macos-latest, node: '24' }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      SLIPWAY_REQUIRE_TOOLS: '1'
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: ${{ matrix.node }}
      - name: Install the sandbox's programs and pytest
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep python3-pytest
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install ripgrep, pytest, Git LFS and PostgreSQL
        if: runner.os == 'macOS'
        run: |
          brew install ripgrep pytest git-lfs postgresql@17
          echo "POSTGRES_BIN=$(brew --prefix postgresql@17)/bin" >> "$GITHUB_ENV"
      - run: npm ci
      - name: Install the headless shell where `slipway runner` puts it
        if: runner.os == 'macOS'
        run: |
          version=$(node -p "require('puppeteer-core').PUPPETEER_REVISIONS['chrome-headless-shell']")
          sudo install -d -o "$USER" /opt/slipway/browser
          program=$(npx --no browsers install "chrome-headless-shell@$version" --path /opt/slipway/browser --format '{{path}}' | tail -n 1)
          ln -s "$program" /opt/slipway/browser/chrome-headless-shell
          /opt/slipway/browser/chrome-headless-shell --version
      - name: Try ordinary work in both sandboxes
        id: probes
        if: runner.os == 'macOS'
        run: |
          claude=$PWD/node_modules/@anthropic-ai/claude-code-darwin-$(node -p process.arch)
          PATH="$claude:$PATH" node dist/slipway.js doctor --runner
      - name: Run the demo, even if that failed
        if: ${{ !cancelled() && steps.probes.outcome != 'skipped' }}
        run: npm run demo
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      - run: npm run test:runner
      - run: npm run test:package
      - run: npm run test:scenarios
      - run: npm run test:soak
