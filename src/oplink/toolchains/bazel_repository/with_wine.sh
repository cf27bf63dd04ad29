#!/usr/bin/env bash
# Usage: with_wine.sh WINE COMMAND...
#
# Keeps Wine's server running for as long as the command does. Bazel ends whatever an action
# leaves behind, so a server that one compiler had started would die under the others.
wine=$1
shift
"$wine" cmd /c exit
exec 3> >(exec "$wine" cmd >/dev/null 2>&1)
exec "$@"
