#!/usr/bin/env bash
# Installs the heavy tools that only the conformance tests need.
set -euo pipefail
cd "$(dirname "$0")/../.."

npm ci --prefix tests/conformance

tools=(act=0.2.87 actionlint=1.7.12 zizmor=1.23.1 nodejs=24.16.0)
[ "$(cat .tools/installed 2>/dev/null)" = "${tools[*]}" ] && exit
if ! command -v micromamba >/dev/null; then
  echo "The conformance tests need micromamba on PATH, to install ${tools[*]} from conda-forge." >&2
  exit 1
fi
rm -rf .tools
micromamba create --quiet --yes --prefix "$PWD/.tools" --channel conda-forge "${tools[@]}"
echo "${tools[*]}" >.tools/installed
