#!/usr/bin/env bash
# Runs the tests of collect.sh and probe.sh that need no cluster, installing the aws CLI and PyYAML on first use.
#
#   run.sh                                 every test_*.py here
#   run.sh test_masking test_calls.Calls   some; other unittest arguments work too
#
# INQUEST_BASH is the bash under test, and INQUEST_TOOLS is where the tools go.
# A test whose awk is missing is skipped; with CI=true it fails.

set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
tools=${INQUEST_TOOLS:-$HOME/.cache/inquest-tools}
packages=(awscli==1.45.11 PyYAML==6.0.3)

die() { echo "run.sh: $1" >&2; exit 2; }

for tool in python3 curl zstd; do
  command -v "$tool" >/dev/null || die "$tool is not installed"
done
python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || die 'Python 3.11 or later is needed'

mkdir -p "$tools"
venv=$(cd "$tools" && pwd)/collector
if [[ $(cat "$venv/.complete" 2>/dev/null) != "${packages[*]}" ]]; then
  echo "Installing ${packages[*]} in $venv" >&2
  python3 -m venv --clear "$venv" || die 'cannot make a virtual environment; on Debian, install python3-venv'
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "${packages[@]}" >&2
  echo "${packages[*]}" >"$venv/.complete"
fi

cd "$here"
PATH=$venv/bin:$PATH exec python -m unittest --verbose "$@"
