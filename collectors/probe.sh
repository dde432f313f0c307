#!/usr/bin/env bash
# Logs whether a URL answers, at a fixed rate, for `inquest` to set against what the cluster did.
# Run it from outside the cluster, where the users are. Needs bash 3.2 and curl.

set -u
export LC_ALL=C

usage() {
  cat <<'USAGE'
Usage: probe.sh [OPTION]... URL [-- CURL_OPTION...]
Request URL at a fixed rate until Ctrl-C, and print a line for each request:

  TIME STATUS SECONDS CURL_EXIT

TIME is when the request began. STATUS 000 is no answer. A line is written when its
request ends, so a slow one can come after later ones.

  -o, --output FILE    append to FILE instead of printing
      --interval TIME  time between requests (default: 1s)
      --duration TIME  stop after this long
      --timeout TIME   limit for each request (default: 5s)
  -h, --help           print this help

TIME is a whole number with s, m, h or d: 30s, 20m.
USAGE
}

die() { printf 'probe.sh: %s\n' "$1" >&2; exit 2; }

seconds() {
  local pattern='^[1-9][0-9]{0,7}[smhd]$'
  [[ $2 =~ $pattern ]] || die "$1 needs a time such as 1s, 20m or 2h, not '$2'"
  case $2 in
    *s) echo "${2%s}" ;;
    *m) echo $((${2%m} * 60)) ;;
    *h) echo $((${2%h} * 3600)) ;;
    *d) echo $((${2%d} * 86400)) ;;
  esac
}

url='' output='' interval=1 duration='' timeout=5
while (($#)); do
  case $1 in
    -h | --help) usage; exit ;;
    --) shift; break ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
    -o | --output) [[ -n ${2:-} ]] || die "$1 needs a file"; output=$2; shift ;;
    --interval) interval=$(seconds "$1" "${2:-}") || exit; shift ;;
    --duration) duration=$(seconds "$1" "${2:-}") || exit; shift ;;
    --timeout) timeout=$(seconds "$1" "${2:-}") || exit; shift ;;
    -*) die "unknown option '$1'; see --help" ;;
    *) [[ -z $url ]] || die 'give one URL, and run a probe for each'; url=$1 ;;
  esac
  shift
done

[[ -n $url ]] || die 'give the URL to request; see --help'
[[ $url == http://?* || $url == https://?* ]] || die "'$url' is not an http:// or https:// URL"
[[ $url != *[[:space:][:cntrl:]]* ]] || die 'the URL has a space or a control character'
command -v curl >/dev/null || die 'curl is not installed, or not on PATH'
if [[ -n $output ]]; then
  { : >>"$output"; } 2>/dev/null || die "cannot write '$output'"
  exec >>"$output"
fi

# A mistake in curl's options or the URL would otherwise be logged as an outage.
request() {
  local time answer code
  time=$(date -u +%Y-%m-%dT%H:%M:%SZ)
  answer=$(curl -q --silent --globoff --output /dev/null --max-time "$timeout" "$@" \
    --write-out '%{http_code} %{time_total}' --url "$url" </dev/null)
  code=$?
  if ((code == 2 || code == 3)); then
    kill -USR1 $$ 2>/dev/null
  else
    printf '%s %s %s\n' "$time" "${answer:-000 0}" "$code"
  fi
}

# The log gets sent around, and credentials sit in a URL's user part and query.
shown=${url%%[?#]*}
[[ $shown != *://*@* ]] || shown=${shown%%://*}://${shown##*@}
printf '# inquest probe of %s every %ss, timeout %ss\n# time status seconds curl_exit\n' "$shown" "$interval" "$timeout" ||
  die 'cannot write the log'

stopping=false refused=false
trap 'stopping=true' INT TERM HUP
trap 'stopping=true refused=true' USR1

# Each request has its own process and the clock sets the pace, so a hang delays nothing.
start=$SECONDS next=$SECONDS
while ! $stopping && { [[ -z $duration ]] || ((next < start + duration)); }; do
  if ((SECONDS < next)); then
    sleep 0.05 2>/dev/null || $stopping || sleep 1
    continue
  fi
  (trap '' INT TERM HUP; request "$@") &
  while ((next <= SECONDS)); do next=$((next + interval)); done
done
until wait; do :; done
! $refused || die 'curl refused the URL or its options'
