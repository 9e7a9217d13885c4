#!/usr/bin/env bash
# Installs zsh, which the shell reader is compared with, as it is with bash. Safe to run again.
set -euo pipefail

if ! command -v zsh >/dev/null; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq zsh
fi
