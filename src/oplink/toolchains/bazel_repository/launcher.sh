#!/usr/bin/env bash
# Runs the MSVC program that this file is named after, under Wine.
#
# Bazel reads the headers of each source from cl.exe's output, so their paths are spelled for
# Linux here. Those that are left with a drive letter are MSVC's own, and are dropped.
set -o pipefail
cd -P . || exit # Bazel sets PWD to /proc/self/cwd, which is another folder for the Wine server
"$OPLINK_WINE" "$OPLINK_MSVC\\${0##*/}" "$@" | sed -E '
  s/\r$//
  /^Note: including file:/ {
    s|\\|/|g
    s|: +[A-Za-z]:.*/execroot/[^/]+/|: |
    /: +[A-Za-z]:/d
  }'
