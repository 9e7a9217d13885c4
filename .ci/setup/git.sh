#!/usr/bin/env bash
# Installs a git that can keep refs in tables (2.45 or later), apart from the machine's own. Safe to run again.
set -euo pipefail

prefix=${INTERLOCK_TEST_TOOLS:-$HOME/.cache/interlock-test-tools}/git

if [ ! -x "$prefix/bin/git" ] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "git=2.56.0"
fi
