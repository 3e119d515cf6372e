#!/usr/bin/env bash
# Installs Slipway outside the checkout, from a packed tarball and from a git URL, and ships the demo with each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

demo_from() {
  local project
  project=$(mktemp -d "$scratch/project-XXXXXX")
  cd "$project"
  echo '{}' >package.json
  npm install --no-audit --no-fund --loglevel=error "$1"
  if ! TMPDIR=$scratch node_modules/.bin/slipway demo </dev/null >demo.log 2>&1; then
    cat demo.log
    exit 1
  fi
  echo "The demo shipped from $2:"
  tail -n 4 demo.log
}

cd "$checkout"
npm pack --loglevel=error --pack-destination "$scratch" >/dev/null
demo_from "$scratch"/slipway-*.tgz 'a tarball'
demo_from "git+file://$checkout#$(git -C "$checkout" rev-parse HEAD)" 'a git URL'
