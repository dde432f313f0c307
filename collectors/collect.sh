#!/usr/bin/env bash
# Collects a Kubernetes cluster into one bundle that `inquest` analyses offline.
#
# It only reads, never asks for Secrets, and masks every answer before it reaches the disk.
# To audit it: `--dry-run` prints the commands, and `--mask` runs the masker on your own text.
#
# Parts, in order: what is read, the masker, list filters, options, calls, sources, the bundle.
# Written for bash 3.2 and any POSIX awk, which is what macOS has.

set -u -o pipefail
umask 077
LC_ALL=C

VERSION=0.1.0

usage() {
  cat <<'USAGE'
Usage: collect.sh [OPTION]...
Collect a Kubernetes cluster into a masked bundle, and print the bundle's path.

  -o, --output FILE      where to write (default: inquest-TIME.tar.zst; .tar.gz uses gzip)
      --context NAME     kubeconfig context (default: the current one)
      --kubeconfig FILE  kubeconfig file (default: kubectl's)
  -n, --namespace NAME   read only this namespace, and cluster-scoped kinds; repeatable
      --no-logs          do not read container logs
      --log-lines N      lines from the end of each log (default: 200)
      --log-pods N       most pods to read logs from (default: 100)
      --attach FILE      add a text file, masked: a probe log, a plan, an error; repeatable

      --interval TIME    take a snapshot this often, until --duration or Ctrl-C
      --duration TIME    stop after this long

      --gke-project ID, --gke-location LOCATION, --gke-cluster NAME
                         the GKE cluster (default: from a gke_* name in the kubeconfig)
      --since TIME       how far back to read GKE audit logs (default: 7d)
      --no-gcloud        do not run gcloud
      --aws              read the VPC's security groups and subnets with the aws CLI
      --aws-region NAME, --aws-vpc ID
                         where to read them (default: from the kubeconfig or the nodes)

      --timeout TIME     limit for each call (default: 5m)
      --parallel N       calls at a time (default: 4)
      --dry-run          print the commands, and contact nothing
      --mask FORMAT      mask stdin to stdout and exit; FORMAT is yaml, json or text
  -h, --help             print this help
      --version          print the version

TIME is a whole number with s, m, h or d: 30s, 20m, 7d.
Exit status: 0 when a bundle was written, 2 when none was.
USAGE
}

# ==== What is read ============================================================================

# Columns: resource; scope; read in `every` snapshot or only at the `ends` of a series;
# keep objects `whole`, or cut them down with a list filter. rbac.yaml grants exactly these.
RESOURCES='
namespaces                                                    cluster     every  whole
nodes                                                         cluster     every  whole
pods                                                          namespaced  every  whole
services                                                      namespaced  every  whole
endpoints                                                     namespaced  every  whole
endpointslices.discovery.k8s.io                               namespaced  every  whole
events                                                        namespaced  every  whole
deployments.apps                                              namespaced  every  whole
replicasets.apps                                              namespaced  every  whole
statefulsets.apps                                             namespaced  every  whole
daemonsets.apps                                               namespaced  every  whole
replicationcontrollers                                        namespaced  every  whole
jobs.batch                                                    namespaced  every  whole
cronjobs.batch                                                namespaced  every  whole
horizontalpodautoscalers.autoscaling                          namespaced  every  whole
poddisruptionbudgets.policy                                   namespaced  every  whole
persistentvolumeclaims                                        namespaced  every  whole
resourcequotas                                                namespaced  every  whole
networkpolicies.networking.k8s.io                             namespaced  every  whole
ingresses.networking.k8s.io                                   namespaced  every  whole
leases.coordination.k8s.io                                    namespaced  every  whole
configmaps                                                    namespaced  ends   load-balancer-data
serviceaccounts                                               namespaced  ends   names
customresourcedefinitions.apiextensions.k8s.io                cluster     ends   names
storageclasses.storage.k8s.io                                 cluster     ends   whole
validatingwebhookconfigurations.admissionregistration.k8s.io  cluster     ends   whole
mutatingwebhookconfigurations.admissionregistration.k8s.io    cluster     ends   whole
gateways.gateway.networking.k8s.io                            namespaced  every  whole
httproutes.gateway.networking.k8s.io                          namespaced  every  whole
grpcroutes.gateway.networking.k8s.io                          namespaced  every  whole
tcproutes.gateway.networking.k8s.io                           namespaced  every  whole
tlsroutes.gateway.networking.k8s.io                           namespaced  every  whole
udproutes.gateway.networking.k8s.io                           namespaced  every  whole
ipaddresspools.metallb.io                                     namespaced  every  whole
addresspools.metallb.io                                       namespaced  every  whole
l2advertisements.metallb.io                                   namespaced  every  whole
bgpadvertisements.metallb.io                                  namespaced  every  whole
bgppeers.metallb.io                                           namespaced  every  whole
ciliumloadbalancerippools.cilium.io                           cluster     every  whole
ciliuml2announcementpolicies.cilium.io                        cluster     every  whole
ciliumbgpadvertisements.cilium.io                             cluster     every  whole
ciliumbgppeeringpolicies.cilium.io                            cluster     every  whole
'

# ==== The masker ==============================================================================
# One awk program in five parts. Text and values say what is secret; JSON and YAML only find
# the values in a document and put them back.

define() { IFS= read -r -d '' "$1" || true; }

define AWK_STRINGS <<'AWK'
# Joins by halves, because appending in a loop is quadratic in awk.
function join(parts, first, last, glue,    middle) {
  if (first >= last) return first == last ? parts[first] : ""
  middle = int((first + last) / 2)
  return join(parts, first, middle, glue) glue join(parts, middle + 1, last, glue)
}

# Appends `text` to pieces[1..count] in small parts, and returns the new count.
function chop(text, pieces, count,    half) {
  if (length(text) <= 2048) { pieces[++count] = text; return count }
  half = int(length(text) / 2)
  count = chop(substr(text, 1, half), pieces, count)
  return chop(substr(text, half + 1), pieces, count)
}

# Unlike gsub, inserts backslashes the same way in every awk.
function replace(text, pattern, literal,    parts, count) {
  count = split(text, parts, pattern)
  return join(parts, 1, count, literal)
}

# Escapes that hide nothing stay encoded, with byte 1 standing in for their backslash.
function unquote(text,    mark) {
  mark = substr(text, 1, 1)
  if (mark != "\"" && mark != "'") return text
  text = substr(text, 2, length(text) - 2)
  if (mark == "'") { gsub(/''/, "'", text); return text }
  if (!index(text, "\\")) return text
  gsub(/\\\\/, "\002", text); gsub(/\\"/, "\"", text); gsub(/\\n/, "\n", text)
  gsub(/\\t/, "\t", text); gsub(/\\r/, "\r", text); gsub(/\\ /, " ", text)
  gsub(/\\\//, "/", text); gsub(/\\/, "\001", text)
  return replace(replace(text, "\001u0026", "&"), "[\002]", "\\")
}

function quote(text) {
  gsub(/\\/, "\001\001", text); gsub(/"/, "\001\"", text); gsub(/\n/, "\001n", text)
  gsub(/\t/, "\001t", text); gsub(/\r/, "\001r", text)
  return "\"" replace(text, "[\001]", "\\") "\""
}
AWK

define AWK_MASK_TEXT <<'AWK'
BEGIN { REDACTED = "<redacted>"; LONGEST_LINE = 32768 }

function hide(text, category) {
  if (text == "" || text == REDACTED) return text
  masked[category]++
  return REDACTED
}

# The cheap test that lets most lines pass. Every text rule below needs one of these.
function suspicious(text) {
  return tolower(text) ~ /pass|pw|secret|token|key|credential|auth|cookie|sig|dsn|psk|value|connection|bearer|basic |@|-----|ls0tls1|eyj|akia|asia|aiza|ya29|gh[opsru]_|_pat_|glpat|xox|k_live|sk-|hvs\.|::|hooks|curl|mysql|mariadb/
}

# Judges by the ending, so that secretName and --token-file stay readable.
function is_secret_name(name) {
  gsub(/[A-Z][a-z]/, "_&", name)
  name = tolower(name)
  sub(/[_.-]*(data|value|base64|b64|hash|[0-9]+)$/, "", name)
  return name ~ /(passwords?|passwd|pass_?phrase|secret|tokens?|credentials?|authorization|cookie|signature|connection[_.-]*string)$/ ||
    name ~ /(api|access|private|secret|client|signing|encryption|encrypted|license|account|master|shared|auth|app|session|raw|ssh)[_.-]*keys?(_base)?$/ ||
    name ~ /(^|[_.\/-])(pass|pwd?|auth|sig|dsn|psk|requirepass|storepass|keypass|masterauth)$/
}

# Switches and references give nothing away.
function is_harmless(value) {
  return value ~ /^(true|false|null|~|<nil>|\$[({][A-Za-z0-9_]+[)}]|\((sensitive|known).*)?$/
}

# The load-balancer settings that rules read: the only environment values that are kept.
function is_spared_env(name) {
  if (tolower(name) ~ /secret|pass|token|key|cred|auth|peers/) return 0
  return name ~ /^(svc_enable|svc_election|cp_enable|lb_enable|lb_class_[a-z_]+|bgp_enable|vip_[a-z_]+)$/ ||
    name ~ /^(KUBEVIP_[A-Z_]*(CLASS|NAMESPACE|CONFIG_MAP)[A-Z_]*|METALLB_[A-Z0-9_]+|AWS_(DEFAULT_)?REGION)$/ ||
    name ~ /^((SRC|DEST)_(PORT|PROTO|IPS?|RANGES)|HCLOUD_LOAD_BALANCERS_(ENABLED|LOCATION|NETWORK_ZONE))$/
}

# Hides what lies between `lead` and `trail` in each match, unless the match fits `unless`.
function hide_matches(text, lead, secret, trail, unless, category,    done, found, end) {
  while (match(text, lead secret trail)) {
    done = done substr(text, 1, RSTART - 1)
    found = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
    if (unless == "" || found !~ unless) {
      end = trail != "" && match(found, trail "$") ? RSTART : length(found) + 1
      match(found, "^" lead)
      found = substr(found, 1, RLENGTH) hide(substr(found, RLENGTH + 1, end - RLENGTH - 1), category) substr(found, end)
    }
    done = done found
  }
  return done text
}

function mask_urls(text) {
  if (index(text, "@")) {
    text = hide_matches(text, "://[^/@: \"']*:", "[^ \"',]+", "@", "^://[^:]*:[0-9]+/", "credential")
    text = hide_matches(text, "://", "[A-Za-z0-9_-]+", "@[^s]", "^://[a-z_-]*@", "credential")
    text = hide_matches(text, "[A-Za-z0-9_]:", "[^ \"':]+", "@(tcp|unix)[(]", "", "credential")
  }
  if (index(text, "hooks"))
    text = hide_matches(text, "(hooks[.]slack[.]com/services|/api/webhooks)/", "[A-Za-z0-9/_-]+", "", "", "token")
  return text
}

# Tokens that announce themselves: JWTs, cloud and vendor keys, k3s tokens, PEM in base64.
function mask_tokens(text,    five) {
  if (text ~ /[Bb]earer |Basic /)
    text = hide_matches(text, "([Bb]earer|Basic) +", "[A-Za-z0-9._~+/=-]+", "", " ([A-Za-z][a-z]*[.=]?)$", "token")
  if (text !~ /eyJ|AKIA|ASIA|AIza|ya29|gh[opsru]_|_pat_|glpat|xox|k_live|sk-|hvs\.|K10|LS0tLS1/) return text
  five = "[A-Za-z0-9_-][A-Za-z0-9_-][A-Za-z0-9_-][A-Za-z0-9_-][A-Za-z0-9_-]"
  text = hide_matches(text, "(^|[^A-Za-z0-9])", "(eyJ" five "[A-Za-z0-9_=-]*[.]|AKIA" five five "|ASIA" five five \
    "|AIza" five "|ya29[.]|gh[opsru]_" five "|github_pat_|glpat-|xox[abeprs]-|[rs]k_live_|sk-(ant|proj)-|hvs[.]" five \
    "|K10[0-9a-f]+::[a-z]+:)[A-Za-z0-9._=-]+", "", "", "token")
  return hide_matches(text, "(^|[^A-Za-z0-9])", "LS0tLS1CRUdJTi[A-Za-z0-9+/=]+", "", "", "pem")
}

# The length of the value that `text` starts with: up to its closing quote, else up to `stop`.
# Sets opening to the quote, which is escaped when the text is itself inside a string.
function value_length(text, stop,    rest) {
  opening = match(text, /^\[?\\*["']/) ? substr(text, 1, RLENGTH) : ""
  rest = substr(text, length(opening) + 1)
  if (opening == "") return match(rest, stop) ? RSTART - 1 : length(rest)
  if (opening ~ /^\[?"$/) { match(rest, /^([^"\\]|\\.)*/); return RLENGTH }
  return index(rest closing_quote(opening), closing_quote(opening)) - 1
}
function closing_quote(mark) { sub(/^\[/, "", mark); return mark }

# "failed to fetch token: unexpected status" is a sentence, and rules need it.
function is_prose(before, name, separator, rest) {
  return separator == ": " && (before == "/" || tolower(name) ~ /^(token|(v1\.)?secret|credentials?|auth|authorization|signature)$/) &&
    rest ~ /^([A-Za-z]+: |[A-Za-z][a-z]* [A-Za-z"']|unauthorized|denied|[0-9][0-9][0-9] )/ && rest !~ /^(Bearer|Basic|Token|Digest|Negotiate) /
}

# example.test/auth:1.2 is an image, and token:8080 a host.
function is_reference(before, name, separator, rest) {
  return separator == ":" && rest !~ /^[["'\\]/ && name !~ /[A-Z]|pass|key/ &&
    (before ~ /[\/:@]$/ || name ~ /auth$/ || rest ~ /^(v?[0-9][0-9.]*|latest)([^A-Za-z0-9]|$)/)
}

function tail(text) { return substr(text, length(text) > 300 ? length(text) - 300 : 1) }

# Whether a `value` field follows the name of a variable or a credential, as in a quoted pod spec.
function follows_secret_name(before) {
  if (!match(before, /[Nn]ame[\\"]* *[:=] *[\\"]*[A-Za-z0-9_.-]+[^A-Za-z0-9]*$/)) return 0
  before = substr(before, RSTART)
  sub(/^[^:=]*[:=][ \\"]*/, "", before); sub(/[^A-Za-z0-9]*$/, "", before)
  return is_secret_name(before) || (before ~ /^[A-Z][A-Z0-9_]*$/ && !is_spared_env(before))
}

# password=x, "token": "x", --secret x, Authorization: x, and the like.
function mask_assignments(text,    done, before, name, separator, leads_line, stop, size, value) {
  while (match(text, /[A-Za-z0-9_.-]+([\\"']* *(=>|:=|[:=])[ \t]*)|(^| )--?[A-Za-z][A-Za-z0-9_.-]* +/)) {
    done = done substr(text, 1, RSTART - 1)
    name = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
    match(name, /^ ?[A-Za-z0-9_.-]+/)
    separator = substr(name, RLENGTH + 1)
    name = substr(name, 1, RLENGTH)
    if (name ~ /^[Vv]alue$/ ? !follows_secret_name(tail(previous_line " " done)) : !suspicious(name) || !is_secret_name(name)) {
      done = done name separator
      continue
    }
    leads_line = done ~ /^[ \t<>#-]*$/
    stop = done ~ /[?&]$/ ? "[& \t\"']" : "[ \t\r\"]|'( |$)"
    if (leads_line && separator ~ /:/) stop = "\r"
    else if (tolower(name) ~ /authorization|cookie/) stop = "[]\r\"']"
    size = value_length(text, stop)
    value = substr(text, length(opening) + 1, size)
    before = substr(done, length(done), 1)
    done = done name separator
    if (opening == "" && value ~ /^[|>][-+0-9]*$/ && match(done, /[^ -]/)) secret_block_indent = RSTART
    else if (is_harmless(value) || (opening == "" && (value ~ /^[{]/ || (separator ~ /^ +$/ && value ~ /^-/)))) continue
    else if (!is_reference(before, name, separator, text) && (leads_line || !is_prose(before, name, separator, text))) {
      done = done opening hide(value, "credential")
      text = substr(text, length(opening) + size + 1)
      # A Terraform plan shows the old value and the new.
      if (text ~ /^" [^ ]*->/) text = hide_matches(text, "\" [^ ]*->[^ ]* \"", "([^\"\\\\]|\\\\.)*", "", "", "credential")
    }
  }
  return done text
}

function mask_short_flags(text) {
  if (text ~ /curl/) text = hide_matches(text, " (-u|--user)[ =]*[\"']?[^ :]*:", "[^ \"']+", "", "", "credential")
  if (text ~ /mysql|mariadb/) text = hide_matches(text, " -p[\"']?", "[^ \"']+", "", "", "credential")
  return text
}

function mask_pem(line,    done) {
  if (in_pem) {
    if (match(line, /-----END [A-Z0-9 ]+-----/)) line = REDACTED substr(line, RSTART + RLENGTH)
    else if (line ~ /(^|[ \t"])[A-Za-z0-9+\/=]*[\\nr",]*\r?$|Proc-Type|DEK-Info/) { match(line, /^ */); return substr(line, 1, RLENGTH) REDACTED }
    in_pem = 0
  }
  while (match(line, /-----BEGIN [A-Z0-9 ]+-----/)) {
    done = done substr(line, 1, RSTART - 1) hide(line, "pem")
    line = substr(line, RSTART)
    in_pem = !match(line, /-----END [A-Z0-9 ]+-----/)
    line = in_pem ? "" : substr(line, RSTART + RLENGTH)
  }
  # A log tail can start in the middle of a key.
  if (length(line) == 64 && line ~ /^[A-Za-z0-9+\/]+$/ && line ~ /[G-Z]/) return done hide(line, "pem")
  return done line
}

function mask_line(line) {
  if (secret_block_indent) {
    if (!match(line, /[^ ]/)) return line
    if (RSTART > secret_block_indent) return substr(line, 1, RSTART - 1) hide(substr(line, RSTART), "credential")
    secret_block_indent = 0
  }
  line = mask_pem(line)
  if (suspicious(line)) {
    # The rules take quadratic time on one line, so the end of a huge one goes unread.
    if (length(line) > LONGEST_LINE) {
      line = substr(line, 1, LONGEST_LINE)
      line = substr(line, 1, match(line, /[ ,][^ ,]*$/)) hide(line, "long-line")
    }
    line = mask_short_flags(mask_tokens(mask_assignments(mask_urls(line))))
  }
  previous_line = line
  return line
}

function mask_text(text,    lines, count, i) {
  count = split(text, lines, "[\n]")
  for (i = 1; i <= count; i++) lines[i] = mask_line(lines[i])
  in_pem = secret_block_indent = 0
  previous_line = ""
  return join(lines, 1, count, "\n")
}

END {
  if (ENVIRON["MASK_COUNTS"] != "")
    for (category in masked) print category, masked[category] > ENVIRON["MASK_COUNTS"]
}
AWK

define AWK_MASK_VALUES <<'AWK'
# For each open map or list: the key it is under, and what it has said about itself so far.
BEGIN { depth = 0 }

function enter(key) {
  under[++depth] = key
  kind[depth] = pair_name[depth] = after_secret_flag[depth] = ""
}

function is_kept_whole(key) { return key ~ /^(fieldsV1|labels|matchLabels|selector|nodeSelector)$/ }
function is_env(key) { return key ~ /(^e|E)nv(s|Vars)?$/ }
function is_data(key) { return key ~ /^(data|stringData|binaryData)$/ }
function may_be_secret(object_kind) { return object_kind == "" || object_kind == "Secret" }

# Annotations in which a deploy tool keeps the whole manifest, environment included.
function is_manifest_copy(key) {
  return key ~ /last-applied|^kapp\.k14s\.io\/original$|^objectset\.rio\.cattle\.io\/applied$/
}

# One string of a document. `key` is empty for an item of a list.
function mask_value(value, key,    parent, flagged) {
  parent = under[depth]
  if (key == "") {
    flagged = after_secret_flag[depth] && value !~ /^--/
    after_secret_flag[depth] = value ~ /^--?[A-Za-z0-9_.-]+$/ && is_secret_name(value)
    if (flagged && !is_harmless(value)) return hide(value, "credential")
    if (match(value, /^-*[A-Za-z0-9_.-]+=/) && parent ~ /^(args|env)$/ && value !~ / -/) {
      key = substr(value, 1, RLENGTH - 1)
      if (is_secret_name(key) && !is_harmless(substr(value, length(key) + 2)))
        return key "=" hide(substr(value, length(key) + 2), "credential")
    }
    key = parent
  }
  if (is_kept_whole(parent) || key == "image") return value
  if (key == "kind") kind[depth] = value
  if (key == "name" || key == "Key") pair_name[depth] = value

  if (is_env(parent) && (key == "value" || key ~ /^[A-Z][A-Z0-9_]*$/)) {
    if (!is_spared_env(key == "value" ? pair_name[depth] : key)) return hide(value, "env")
  } else if (is_manifest_copy(key)) {
    if (kind[depth - 2] != "Service" || key !~ /^kubectl/) return hide(value, "last-applied")
  } else if (key == "value" && parent == "httpHeaders") {
    if (tolower(pair_name[depth]) !~ /^(host|accept|user-agent|content-type|x-forwarded-proto)$/) return hide(value, "credential")
  } else if (parent == "masterAuth" || key == "kube-env" || is_secret_name(key ~ /^[Vv]alue$/ ? pair_name[depth] : key)) {
    if (!is_harmless(value)) return hide(value, "credential")
  }
  if (value ~ /^[ \n]*([{][ \n]*"|\[[ \n]*["{])/ && value ~ /[]}][ \n]*$/) return mask_json(value, "")
  return mask_text(value)
}
AWK

define AWK_MASK_JSON <<'AWK'
# The length of the token that `text` starts with. Bare words make this fit YAML's flow style too.
function token_length(text, outside) {
  if (match(text, /^[ \t\r\n]+/)) return RLENGTH
  if (outside && text !~ /^([{]|\[[]["'{ \t\r\n])/ && match(text, /^[^\n]+/)) return RLENGTH
  if (text ~ /^[][{}:,]/) return 1
  if (text ~ /^["']/) return match(text, /^("([^"\\]|\\.)*"|'([^']|'')*')/) ? RLENGTH : length(text)
  match(text, /^(#[^\n]*|([^][{}:,\r\n]|:[^][{}, \r\n"])+)/)
  return RLENGTH
}

# Changes only the values that it masks, so layout and line numbers stay.
function mask_json(text, key,    base, pieces, last, taken, window, size, out, count, token, first, is_map, wants_key, data_values, value, result, places, i) {
  base = depth
  last = chop(text, pieces, 0)
  while (window != "" || taken < last) {
    # Tokens are cut from a small window, since cutting from the whole text would be quadratic.
    size = window == "" ? 0 : token_length(window, depth == base && key == "")
    if (taken < last && size >= length(window) - 1) {
      do window = window pieces[++taken]; while (taken < last && length(window) < 2 * size)
      continue
    }
    out[++count] = token = substr(window, 1, size)
    window = substr(window, size + 1)
    first = substr(token, 1, 1)

    if (token == "{" || token == "[") {
      enter(key == "" && depth > base ? under[depth] : key)
      wants_key = is_map[depth] = token == "{"
      data_values[depth] = key = ""
    } else if (first ~ /[ \t\r\n]/) {
      continue
    } else if (depth == base || first == "#") {
      out[count] = mask_line(token)
    } else if (token == "}" || token == "]") {
      # `kind` can come after `data`, so only now is it known whether this was a Secret.
      if (may_be_secret(kind[depth]))
        for (i = split(data_values[depth], places, " "); i > 0; i--) out[places[i]] = quote(hide(out[places[i]], "secret-data"))
      depth--
      key = ""
    } else if (token == "," || token == ":") {
      wants_key = token == "," && is_map[depth]
    } else if (wants_key) {
      key = unquote(token)
    } else if (token !~ /^null *$/) {
      sub(/ +$/, "", token)
      value = unquote(token)
      result = mask_value(value, is_map[depth] ? key : "")
      if (result != value) out[count] = quote(result)
      if (is_map[depth] && is_data(under[depth])) data_values[depth - 1] = data_values[depth - 1] " " count
    }
  }
  # A text that was cut off never said what it was.
  for (; depth > base; depth--)
    if (may_be_secret(kind[depth]))
      for (i = split(data_values[depth], places, " "); i > 0; i--) out[places[i]] = quote(REDACTED)
  return join(out, 1, count, "")
}
AWK

define AWK_MASK_YAML <<'AWK'
# A scalar can span lines, so its lines are held until one is indented no deeper than held_column.
function hold(line, value_start, key, column) {
  held[held_count = 1] = line
  held_start = value_start; held_key = key; held_column = column
}

# `kind` can come after `data`, so output waits in two versions until it is known.
function emit(text, if_secret) {
  if (data_column == "") { print text; return }
  waiting[++waiting_count] = text
  waiting_if_secret[waiting_count] = if_secret
}

function release_data(    i, secret) {
  secret = may_be_secret(kind[data_depth])
  for (i = 1; i <= waiting_count; i++)
    if (secret && waiting_if_secret[i] != "") print waiting_if_secret[i] hide(waiting[i], "secret-data")
    else print waiting[i]
  waiting_count = 0
  data_column = ""
}

function mask_block_scalar(head, original,    lines, count, i, indent, value, result) {
  for (i = 2; i <= held_count; i++)
    if (match(held[i], /[^ ]/) && (indent == "" || RSTART <= indent)) indent = RSTART - 1
  for (i = 2; i <= held_count; i++) lines[i] = substr(held[i], indent + 1)
  value = join(lines, 2, held_count, "\n")
  result = mask_value(value, held_key)
  if (result == value) return original
  if (result == REDACTED) return head REDACTED
  count = split(result, lines, "[\n]")
  for (i = 1; i <= count; i++) if (lines[i] != "") lines[i] = sprintf("%" indent "s", "") lines[i]
  return held[1] "\n" join(lines, 1, count, "\n")
}

function mask_folded_scalar(head, original,    pieces, i, text, value, result) {
  text = substr(held[1], held_start)
  for (i = 2; i <= held_count; i++) { pieces[i] = held[i]; sub(/^[ \t]+/, "", pieces[i]) }
  if (held_count > 1) {
    text = text "\n" join(pieces, 2, held_count, "\n")
    sub(/\n+$/, "", text)
    if (text ~ /^"/) { gsub(/\\\\/, "\002", text); gsub(/\\\n/, "", text); text = replace(text, "[\002]", "\\\\") }
    gsub(/\n\n/, "\003", text); gsub(/\n/, " ", text); gsub(/\003/, "\n", text)
  }
  if (match(text, /^("([^"\\]|\\.)*"|'([^']|'')*')/)) text = substr(text, 1, RLENGTH)
  else if (text ~ /^["']/) text = text substr(text, 1, 1)
  else if (text == "null") return original
  value = unquote(text)
  result = mask_value(value, held_key)
  if (result == value) return original
  return head (result == REDACTED ? result : quote(result))
}

function release_scalar(    head, first, text) {
  if (held_count == 1 && !always_inspect[depth] && held_key !~ /^(kind|data|stringData|binaryData)?$/ && !suspicious(held[1])) {
    held_count = 0
    return emit(held[1], "")
  }
  if (match(substr(held[1], held_start), /^ *([&!][^ ]* +)*/)) held_start += RLENGTH
  head = substr(held[1], 1, held_start - 1)
  first = substr(held[1], held_start, 1)
  text = join(held, 1, held_count, "\n")
  if (first == "|" || first == ">") text = mask_block_scalar(head, text)
  else if (first != "{" && first != "[") text = mask_folded_scalar(head, text)
  else if (!is_kept_whole(held_key)) text = head mask_json(substr(text, held_start), held_key != "" ? held_key : depth ? under[depth] : "-")
  held_count = 0
  emit(text, is_data(held_key) && first == "{" || is_data(under[depth]) ? head : "")
  if (held_key == "kind" && data_column != "" && depth == data_depth) release_data()
}

function open_block(key, column) {
  if (is_kept_whole(key)) { kept_indent = sprintf("%" (column + 1) "s", ""); return }
  enter(key)
  block_column[depth] = column
  always_inspect[depth] = key ~ /^(annotations|httpHeaders|masterAuth)$/ || is_env(key) || is_data(key)
  just_opened = 1
}

function mask_yaml_line(line,    column, dash, rest, key, key_end, was_opened) {
  if (substr(line, length(line)) == "\r") line = substr(line, 1, length(line) - 1)
  column = match(line, /[^ ]/) - 1
  if (held_count) {
    if (column < 0 || (column > held_column && line !~ /^---/)) { held[++held_count] = line; return }
    release_scalar()
  }
  rest = substr(line, column + 1)
  if (column < 0 || rest ~ /^#/) return emit(mask_line(line), "")
  if (dash = match(rest, /^(- +)+/)) { column += RLENGTH; rest = substr(rest, RLENGTH + 1) }
  if (rest ~ /^---/ && !column) dash = 1

  if (data_column != "" && column < data_column + dash) release_data()
  while (depth && block_column[depth] >= column) depth--
  if (dash) kind[depth] = pair_name[depth] = ""
  was_opened = just_opened
  just_opened = 0

  if (rest !~ /^["'{[?:]/) key_end = index(rest " ", ": ")
  else if (rest ~ /^\? /) { long_key = unquote(substr(rest, 3)); return emit(line, "") }
  else if (match(rest " ", /^("([^"\\]|\\.)*"|'([^']|'')*')?: /)) key_end = RLENGTH - 1

  if (!key_end) {
    if (dash && column) hold(line, column + 1, "", column - 2)
    else if (was_opened) { depth--; hold(line, column + 1, under[depth + 1], block_column[depth + 1]) }
    else if (!depth && rest ~ /^[{[]/) hold(line, column + 1, "", -1)
    else emit(mask_line(line), "")
    return
  }
  key = key_end == 1 ? long_key : unquote(substr(rest, 1, key_end - 1))
  if (data_column == "" && is_data(key)) { data_column = column; data_depth = depth }
  if (substr(rest, key_end + 1) !~ /^( +[&!][^ ]*)* *( #.*)?$/) return hold(line, column + key_end + 2, key, column)
  emit(line, "")
  open_block(key, column)
}
AWK

# mask yaml|json|text: stdin to stdout.
mask() {
  local main
  # shellcheck disable=SC2016 # awk, not shell
  case $1 in
    text) main='{ print mask_line($0) }' ;;
    json) main='{ input[NR] = $0 } END { if (NR) print mask_json(join(input, 1, NR, "\n"), "") }' ;;
    yaml) main='
      kept_indent != "" { if (index($0, kept_indent) == 1) { emit($0, ""); next } kept_indent = "" }
      { mask_yaml_line($0) }
      END { if (held_count) release_scalar(); release_data() }' ;;
  esac
  LC_ALL=C awk "$main
$AWK_STRINGS $AWK_MASK_TEXT $AWK_MASK_VALUES $AWK_MASK_JSON $AWK_MASK_YAML"
}

# ==== List filters ============================================================================
# These read the regular YAML that kubectl prints: items start with "- " and keys are sorted.

define AWK_REDUCE_LIST <<'AWK'
function configures_load_balancer(key, text) {
  if (name == "cilium-config") return key ~ /(^|-)(lb|lbipam|loadbalancer|l2|bgp)(-|$)|node-ipam|^kube-proxy-replacement$/
  if (key == "config") return text ~ /(\n|\\n|: ["'])[ ]*address-pools:/ || (namespace name) ~ /metallb/
  return key ~ /^(cidr|range|allow-share|interface|search-order)(-|$)/ && (name ~ /kube-?vip/ || has_global_range)
}

function print_item(    i, data) {
  if (item == "") return
  for (i = 1; i <= data_count; i++)
    if (keep == "load-balancer-data" && configures_load_balancer(data_key[i], data_text[i])) data = data data_text[i]
  printf "%s%s%s", first_line, (data == "" ? "" : "  data:\n" data), item
  item = name = namespace = ""
  data_count = has_global_range = 0
}

/^- / { print_item(); first_line = $0 "\n"; section = ""; next }
/^[^ ]/ { print_item(); print; section = "list"; next }
section == "list" { print; next }
/^  [a-z]/ { section = $1; if (section == "kind:" || section == "metadata:") item = item $0 "\n"; next }
section == "metadata:" && /^    (name|namespace|uid|creationTimestamp|deletionTimestamp|resourceVersion): / {
  item = item $0 "\n"
  if ($1 == "name:") name = $2
  if ($1 == "namespace:") namespace = $2
}
section == "data:" {
  if (/^    [^ ]/) {
    data_key[++data_count] = substr($1, 1, length($1) - 1)
    data_text[data_count] = ""
    if ($1 ~ /^(cidr|range)-global:$/) has_global_range = 1
  }
  if (data_key[data_count] == "config" || length(data_text[data_count]) < 65536)
    data_text[data_count] = data_text[data_count] $0 "\n"
}
END { print_item() }
AWK

# Prints "RANK NAMESPACE POD CONTAINER current|previous" for each log worth reading.
define AWK_CHOOSE_LOGS <<'AWK'
function bare(text) { gsub(/["']/, "", text); return text }

function print_pod(    i, rank) {
  if (controller) rank = 1
  else if (phase == "Failed" || (unready && phase != "Succeeded")) rank = 2
  else if (restarted) rank = 3
  # Replicas tend to fail alike, so a few stand for all.
  if (rank && log_count && ++chosen[namespace, owner == "" ? pod : owner, rank] <= 3)
    for (i = 1; i <= log_count; i++) print rank, namespace, pod, logs[i]
  controller = unready = restarted = log_count = 0
  owner = phase = ""
}

/^- / { print_pod() }
/^  [a-z]/ { section = $1; next }
section == "metadata:" {
  if (/^    name: /) pod = bare($2)
  else if (/^    namespace: /) namespace = bare($2)
  else if (/^    generateName: /) owner = $2
  next
}
section == "spec:" {
  if (/^    [ -] image: / && (pod " " $NF) ~ /metallb|kube-vip|cilium.operator|load-balancer-controller|cloud-controller|cloud-provider/) controller = 1
  next
}
/^    [a-z]/ { list = $1; if (list == "phase:") phase = $2; next }
list !~ /^(containerStatuses|initContainerStatuses):$/ { next }
/^    - / { has_previous = 0; sub(/-/, " ") }
/^      [a-z]/ { field = $1 }
/^      name: / { container = bare($2) }
/^      ready: false/ { unready = 1 }
field == "lastState:" && /^        terminated:/ { has_previous = restarted = 1 }
field == "state:" && /^        [a-z]/ {
  if ($1 != "waiting:" || has_previous) logs[++log_count] = container " current"
  if (has_previous) logs[++log_count] = container " previous"
}
END { print_pod() }
AWK

# reduce whole|names|load-balancer-data: stdin to stdout.
reduce() {
  if [[ $1 == whole ]]; then cat; else LC_ALL=C awk -v keep="$1" "$AWK_REDUCE_LIST"; fi
}

# ==== Options =================================================================================

output='' context='' kubeconfig='' mask_format='' dry_run=false
namespaces=() attachments=() kubectl_options=()
read_logs=true log_lines=200 log_pods=100
interval='' duration='' timeout=300 parallel=4
use_gcloud=true gke_project='' gke_location='' gke_cluster='' since=604800
use_aws=false aws_region='' aws_vpc=''

# Cluster text must not drive the terminal.
say() { printf '%s%s\n' "${clear_line:-}" "${1//[[:cntrl:]]/ }" >&2; }
die() { say "collect.sh: $1"; exit 2; }
have() { command -v "$1" >/dev/null 2>&1; }
now() { date -u +%Y-%m-%dT%H:%M:%SZ; }

# require OPTION VALUE PATTERN DESCRIPTION
require() { [[ $2 =~ $3 ]] || die "$1 needs $4, not '$2'"; }

seconds() {
  require "$1" "$2" '^[1-9][0-9]{0,7}[smhd]$' 'a time such as 30s, 20m, 2h or 7d'
  case $2 in
    *s) echo "${2%s}" ;;
    *m) echo $((${2%m} * 60)) ;;
    *h) echo $((${2%h} * 3600)) ;;
    *d) echo $((${2%d} * 86400)) ;;
  esac
}

set_option() {
  local count='^[1-9][0-9]{0,5}$' label='^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'
  case $1 in
    -o | --output) output=$2 ;;
    --context) context=$2 ;;
    --kubeconfig) kubeconfig=$2 ;;
    -n | --namespace)
      require "$1" "$2" "$label" 'the name of one namespace'
      [[ " ${namespaces[*]-} " == *" $2 "* ]] || namespaces+=("$2") ;;
    --attach) attachments+=("$2") ;;
    --log-lines) require "$1" "$2" "$count" 'a number above 0'; log_lines=$2 ;;
    --log-pods) require "$1" "$2" "$count" 'a number above 0'; log_pods=$2 ;;
    --parallel) require "$1" "$2" "$count" 'a number above 0'; parallel=$2 ;;
    --interval) interval=$(seconds "$@") || exit ;;
    --duration) duration=$(seconds "$@") || exit ;;
    --timeout) timeout=$(seconds "$@") || exit ;;
    --since) since=$(seconds "$@") || exit ;;
    --gke-project) require "$1" "$2" '^[a-z0-9][-a-z0-9.:]*$' 'a project ID'; gke_project=$2 ;;
    --gke-location) require "$1" "$2" "$label" 'a region or zone'; gke_location=$2 ;;
    --gke-cluster) require "$1" "$2" "$label" 'a cluster name'; gke_cluster=$2 ;;
    --aws-region) require "$1" "$2" "$label" 'a region'; aws_region=$2 use_aws=true ;;
    --aws-vpc) require "$1" "$2" '^vpc-[0-9a-f]+$' 'a VPC ID'; aws_vpc=$2 use_aws=true ;;
    --mask) require "$1" "$2" '^(yaml|json|text)$' 'yaml, json or text'; mask_format=$2 ;;
    *) die "unknown option '$1'; see --help" ;;
  esac
}

parse_options() {
  while (($#)); do
    case $1 in
      -h | --help) usage; exit ;;
      --version) echo "collect.sh $VERSION"; exit ;;
      --no-logs) read_logs=false ;;
      --no-gcloud) use_gcloud=false ;;
      --aws) use_aws=true ;;
      --dry-run) dry_run=true ;;
      --*=?*) set_option "${1%%=*}" "${1#*=}" ;;
      -*)
        [[ $(usage) == *" $1"[\ ,]* ]] || die "unknown option '$1'; see --help"
        [[ -n ${2:-} && $2 != --* ]] || die "$1 needs a value"
        set_option "$1" "$2"
        shift ;;
      *) die "unexpected argument '$1'; see --help" ;;
    esac
    shift
  done
  [[ -z $duration || -n $interval ]] || die '--duration needs --interval'
}

check_attachments() {
  local file names=/
  for file in ${attachments[@]+"${attachments[@]}"}; do
    [[ -f $file && -r $file ]] || die "cannot attach '$file': not a readable file"
    [[ ${file##*/} != *[[:cntrl:]]* ]] || die "cannot attach '$file': its name has a control character"
    [[ $names != */"${file##*/}"/* ]] || die "cannot attach '$file': another attachment has the same name"
    [[ ! $file -ef $output ]] || die "the output would replace the attachment '$file'"
    (($(tr -dc '\000' <"$file" | wc -c) == 0)) ||
      die "cannot attach '$file': binary and UTF-16 files cannot be masked; save it as UTF-8 text"
    names=$names${file##*/}/
  done
}

choose_output() {
  [[ $output != - ]] || die '-o needs a file: a bundle is not written to stdout'
  [[ -n $output ]] || output=inquest-$(date -u +%Y%m%dT%H%M%SZ).tar.zst
  [[ $output != -* ]] || output=./$output
  compressor=zstd
  if [[ $output == *.gz || $output == *.tgz ]]; then
    compressor=gzip
  elif ! have zstd; then
    compressor=gzip
    [[ $output != *.zst ]] || output=${output%.zst}.gz
    say 'zstd is not installed; using gzip.'
  fi
  [[ ! -e $output || -f $output ]] || die "cannot write '$output': it exists and is not a regular file"
  [[ ! $output -ef $kubeconfig ]] || die 'the output would replace the kubeconfig'
}

check_tools() {
  local tool
  for tool in kubectl awk tar "$compressor"; do
    have "$tool" || die "$tool is not installed, or not on PATH"
  done
  have sha256sum || have shasum || die 'neither sha256sum nor shasum is installed'
}

print_context() {
  kubectl config view --minify ${kubectl_options[@]+"${kubectl_options[@]}"} \
    -o 'jsonpath={range .contexts[0]}{.name}{"\n"}{.context.cluster}{"\n"}{.context.namespace}{end}'
}

# Reads the kubeconfig only. Cloud CLIs name the cluster entry, which outlives a renamed context.
identify_cluster() {
  local fields name project location cluster
  [[ -z $kubeconfig || -r $kubeconfig ]] || die "cannot read the kubeconfig '$kubeconfig'"
  [[ -z $kubeconfig ]] || kubectl_options+=("--kubeconfig=$kubeconfig")
  [[ -z $context ]] || kubectl_options+=("--context=$context")
  if ! fields=$(print_context 2>/dev/null); then
    # Inside a pod, kubectl needs no kubeconfig.
    [[ -n ${KUBERNETES_SERVICE_HOST:-} && -z $context$kubeconfig ]] ||
      die "no cluster to collect: $(print_context 2>&1 | mask text)"
    fields=''
  fi
  { IFS= read -r name; IFS= read -r cluster_entry; IFS= read -r context_namespace; } <<<"$fields"
  # Pinned, so that `kubectl config use-context` elsewhere cannot mix two clusters in one bundle.
  [[ -n $context || -z $name ]] || kubectl_options+=("--context=$name")
  context=$name

  [[ $cluster_entry == gke_*_*_* ]] && name=$cluster_entry
  if [[ $name == gke_*_*_* ]]; then
    IFS=_ read -r _ project location cluster <<<"$name"
    : "${gke_project:=$project}" "${gke_location:=$location}" "${gke_cluster:=$cluster}"
  fi
  if [[ -z $gke_project$gke_location$gke_cluster ]]; then
    use_gcloud=false
  elif $use_gcloud && [[ -z $gke_project || -z $gke_location || -z $gke_cluster ]]; then
    die 'the kubeconfig names no GKE cluster, so give all of --gke-project, --gke-location and --gke-cluster'
  fi
}

# ==== Calls ===================================================================================
# A call is one command, run in the background, that ends as one entry of the manifest.
# Its files are $work/calls/ID.*; a kept answer moves to $work/snapshot.

call_count=0 done_count=0 running='' last_status='' last_error=''
call_resource=() call_namespace=() call_file=() call_command=() call_started=()
call_pid=() call_deadline=() call_verdict=()

interrupted() { [[ -e $work/interrupted ]] || ! kill -0 $$ 2>/dev/null; }
pause() { sleep 0.1 2>/dev/null || sleep 1; }
sha256() { if have sha256sum; then sha256sum; else shasum -a 256; fi | cut -c1-64; }

# Sets json to its argument as a JSON string, or to null when that is empty.
to_json() {
  local slash=\\ mark=\"
  json=${1//"$slash"/"$slash$slash"}
  json=${json//"$mark"/"$slash$mark"}
  json=${json//$'\n'/"$slash"n}
  json=${json//$'\t'/"$slash"t}
  json=\"${json//[[:cntrl:]]/ }\"
  [[ -n $1 ]] || json=null
}

print_command() {
  local word line='' plain='^[-A-Za-z0-9_./:=,@]+$' escaped="'\\''"
  for word; do
    [[ $word =~ $plain ]] || word=\'${word//\'/"$escaped"}\'
    line="$line $word"
  done
  printf '%s\n' "${line# }"
}

# Both streams go through the masker on their way to the disk.
run_masked() {
  local files=$1 format=$2 keep=$3
  shift 3
  {
    {
      have "$1" || { echo "$1 is not installed, or not on PATH" >&2; echo 127 >"$files.exit"; exit; }
      "$@" &
      echo $! >"$files.pid"
      wait $! 2>/dev/null
      echo $? >"$files.exit"
      rm -f "$files.pid"
    } | reduce "$keep" | MASK_COUNTS=$files.counts mask "$format" >"$files.out" &&
      echo "$(wc -c <"$files.out") $(sha256 <"$files.out")" >"$files.sum"
  } 2>&1 | mask text | tail -n 20 | cut -c1-1000 >"$files.err"
}

# Takes children too, such as a credential plugin that waits for a login.
kill_tree() {
  local child children
  children=$(ps -A -o pid= -o ppid= 2>/dev/null | awk -v parent="$1" '$2 == parent { print $1 }')
  kill -KILL "$1" 2>/dev/null
  for child in $children; do kill_tree "$child"; done
}

# classify EXIT STDERR. gcloud can print [] and exit 0 when denied, with only a warning.
classify() {
  if [[ $1 == 0 && $2 != *'Some requests did not succeed'* ]]; then
    last_status=ok
    return
  fi
  case $2 in
    *"doesn't have a resource type"* | *'Unable to list'*'could not find the requested resource'*) last_status=absent ;;
    *'(Forbidden)'* | *' is forbidden'* | *PERMISSION_DENIED* | *code=403* | *[Pp]ermission*[Dd]enied*resource* | \
      *Required*permission* | *AccessDenied* | *UnauthorizedOperation*) last_status=denied ;;
    *) last_status=failed ;;
  esac
}

# record ID EXIT: writes the entry, from last_status and last_error, and keeps a good answer.
record() {
  local id=$1 files=$work/calls/$1 file='' size=null hash='' entry
  done_count=$((done_count + 1))
  if [[ $last_status == ok ]]; then
    file=${call_file[id]}
    [[ -n $file ]] || return 0
    read -r size hash <"$files.sum"
    { mkdir -p "$(dirname "$work/snapshot/$file")" && mv "$files.out" "$work/snapshot/$file"; } || die "cannot write in $work"
    [[ ! -e $files.counts ]] || cat "$files.counts" >>"$work/masked"
  fi
  to_json "${call_resource[id]}"; entry="\"resource\":$json"
  to_json "${call_namespace[id]}"; entry="$entry,\"namespace\":$json,\"command\":[${call_command[id]}]"
  entry="$entry,\"started\":\"${call_started[id]}\",\"finished\":\"$(now)\",\"exit\":$2,\"status\":\"$last_status\""
  to_json "$last_error"; [[ -n $last_error ]] || json='""'
  entry="$entry,\"stderr\":$json,\"size\":$size"
  to_json "$hash"
  printf '%s\n%s\n' "$file" "$entry,\"sha256\":$json" >>"$work/entries" || die "cannot write in $work"
  printf '%s %s %s %s\n' "$last_status" "${call_resource[id]}" "${call_namespace[id]:--}" \
    "${last_error##*$'\n'}" >>"$work/snapshot-outcomes"
}

finish_call() {
  local id=$1 files=$work/calls/$1 code=1
  [[ ! -s $files.exit ]] || read -r code <"$files.exit"
  last_error=$(cat "$files.err" 2>/dev/null)
  classify "$code" "$last_error"
  [[ $last_status != ok || -s $files.sum ]] || last_status=failed
  case ${call_verdict[id]} in
    timeout) last_status=timeout code=124 last_error="${last_error:+$last_error$'\n'}no answer within the time limit (--timeout)" ;;
    interrupted) last_status=interrupted code=130 ;;
  esac
  record "$id" "$code"
}

poll_calls() {
  local id pid still_running=''
  for id in $running; do
    if ! kill -0 "${call_pid[id]}" 2>/dev/null || { [[ -n ${call_verdict[id]} ]] && ((SECONDS > call_deadline[id])); }; then
      finish_call "$id"
      continue
    fi
    still_running="$still_running $id"
    [[ -z ${call_verdict[id]} ]] || continue
    if { interrupted || ((SECONDS > call_deadline[id])); } && read -r pid 2>/dev/null <"$work/calls/$id.pid"; then
      if interrupted; then call_verdict[id]=interrupted; else call_verdict[id]=timeout; fi
      call_deadline[id]=$((SECONDS + 2))
      kill_tree "$pid"
    fi
  done
  running=$still_running
  [[ -z $clear_line || -z $running ]] ||
    printf '%s  %d calls done, reading %.50s' "$clear_line" "$done_count" "${call_resource[${running##* }]}" >&2
}

# wait_for_calls [N]: until at most N are running.
wait_for_calls() {
  local ids
  while poll_calls; read -r -a ids <<<"$running"; ((${#ids[@]} > ${1:-0})); do pause; done
}

# new_call RESOURCE NAMESPACE FILE COMMAND...
new_call() {
  local id=$((call_count += 1)) word command=''
  call_resource[id]=$1 call_namespace[id]=$2 call_file[id]=$3 call_started[id]=$(now) call_verdict[id]=''
  shift 3
  for word; do to_json "$word"; command=$command,$json; done
  call_command[id]=${command#,}
}

# call RESOURCE NAMESPACE FILE FORMAT KEEP COMMAND...
# With no FILE it is a look-up: the answer stays in $work/calls/ID.out and only a failure is recorded.
call() {
  if $dry_run; then print_command "${@:6}"; return; fi
  wait_for_calls $((parallel - 1))
  new_call "$1" "$2" "$3" "${@:6}"
  if interrupted; then
    last_status=interrupted last_error=''
    record "$call_count" 130
    return
  fi
  run_masked "$work/calls/$call_count" "${@:4}" </dev/null >/dev/null 2>&1 &
  call_pid[call_count]=$! call_deadline[call_count]=$((SECONDS + timeout))
  running="$running $call_count"
}

# give_up RESOURCE STATUS REASON: records a source for which no command could be run.
give_up() {
  new_call "$1" '' ''
  last_status=$2 last_error=$3
  record "$call_count" 1
}

# ==== Sources: Kubernetes =====================================================================

call_kubectl() { call "${@:1:5}" kubectl "${@:6}" ${kubectl_options[@]+"${kubectl_options[@]}"}; }

read_version() {
  local timeout=$((timeout < 30 ? timeout : 30))
  call_kubectl version '' version.json json whole version -o json
  wait_for_calls
}

# list RESOURCE KEEP (--cluster | --namespaced | NAMESPACE...)
list() {
  local resource=$1 keep=$2 namespace get=(get "$1" -o yaml --show-managed-fields)
  case $3 in
    --cluster) call_kubectl "$resource" '' "$resource.yaml" yaml "$keep" "${get[@]}" ;;
    --namespaced) call_kubectl "$resource" '' "$resource.yaml" yaml "$keep" "${get[@]}" --all-namespaces ;;
    *)
      for namespace in "${@:3}"; do
        call_kubectl "$resource" "$namespace" "namespaces/$namespace/$resource.yaml" yaml "$keep" \
          "${get[@]}" "--namespace=$namespace"
        ! interrupted || break
      done ;;
  esac
}

# had_outcome STATUS RESOURCE FILE
had_outcome() { grep -q "^$1 $2 " "$3" 2>/dev/null; }

# Prints "NAME UID" for each namespace of this snapshot.
listed_namespaces() {
  awk '/^    name: / { name = $2; gsub(/"/, "", name) } /^    uid: / { print name, $2 }' \
    "$work/snapshot/namespaces.yaml" 2>/dev/null
}

read_resources() {
  local resource scope when keep readable
  while read -r resource scope when keep; do
    [[ -n $resource ]] || continue
    if [[ $1 == middle ]] && { [[ $when == ends ]] || had_outcome absent "$resource" "$work/outcomes"; }; then continue; fi
    if [[ $scope == namespaced && -n ${namespaces[*]-} ]]; then
      list "$resource" "$keep" "${namespaces[@]}"
    else
      list "$resource" "$keep" "--$scope"
    fi
  done <<<"$RESOURCES"
  wait_for_calls
  : "${cluster_uid:=$(listed_namespaces | awk '$1 == "kube-system" { print $2 }')}"

  [[ -z ${namespaces[*]-} ]] || return 0
  readable=$(listed_namespaces | cut -d' ' -f1)
  while read -r resource scope when keep; do
    if [[ $scope == namespaced ]] && had_outcome denied "$resource" "$work/snapshot-outcomes"; then
      # shellcheck disable=SC2086 # one word for each namespace
      list "$resource" "$keep" ${readable:-${context_namespace:-default}}
    fi
  done <<<"$RESOURCES"
  wait_for_calls
}

read_pod_logs() {
  local namespace pod container which last_pod='' pods=0 options suffix
  if $dry_run; then
    echo "# for unhealthy pods and load-balancer controllers: kubectl logs POD --tail=$log_lines [--previous]"
    return
  fi
  cat "$work"/snapshot/pods.yaml "$work"/snapshot/namespaces/*/pods.yaml 2>/dev/null |
    LC_ALL=C awk "$AWK_CHOOSE_LOGS" | LC_ALL=C sort >"$work/logs"
  while read -r _ namespace pod container which && ! interrupted; do
    [[ $namespace/$pod == "$last_pod" ]] || pods=$((pods + 1))
    last_pod=$namespace/$pod
    ((pods <= log_pods)) || continue
    options=("--namespace=$namespace" "--container=$container" "--tail=$log_lines" --limit-bytes=4194304) suffix=log
    [[ $which == current ]] || { options+=(--previous); suffix=previous.log; }
    call_kubectl logs "$namespace" "logs/$namespace/$pod/$container.$suffix" text whole logs "$pod" "${options[@]}"
  done <"$work/logs"
  ((pods <= log_pods)) || say "Read the logs of $log_pods of $pods pods; --log-pods raises the limit."
}

# ==== Sources: GKE ============================================================================

# call_gcloud NAME PROJECT ARGUMENT...
call_gcloud() {
  call "gcloud/$1" '' "gcloud/$1.json" json whole gcloud "${@:3}" "--project=$2" --format=json --quiet
}

# Prints the distinct values of a field in what gcloud said about the cluster.
gke_field() {
  cat "$work"/snapshot/gcloud/{cluster,node-pools}.json 2>/dev/null |
    awk -F'"' -v field="$1" '$2 == field && $4 ~ /^projects\/[-A-Za-z0-9_.:\/]+$/ && !seen[$4]++ { print $4 }'
}

read_gke() {
  local here=--location=$gke_location region=${gke_location%-[a-z]} network host key count=0 suffix=''
  call_gcloud operations "$gke_project" container operations list "$here" \
    "--filter=targetLink~\"/clusters/$gke_cluster(/|\$)\""
  call_gcloud node-pools "$gke_project" container node-pools list "--cluster=$gke_cluster" "$here"
  [[ $1 != middle ]] || return 0

  call_gcloud cluster "$gke_project" container clusters describe "$gke_cluster" "$here"
  call_gcloud server-config "$gke_project" container get-server-config "$here"
  # A cancellation names only its operation, so it cannot be filtered by cluster.
  call_gcloud audit-logs "$gke_project" logging read "--freshness=${since}s" \
    "log_id(\"cloudaudit.googleapis.com/activity\") AND protoPayload.serviceName=\"container.googleapis.com\" AND (resource.labels.cluster_name=\"$gke_cluster\" OR protoPayload.resourceName:\"/clusters/$gke_cluster/\" OR protoPayload.methodName:\"CancelOperation\")"
  call_gcloud disks "$gke_project" compute disks list \
    "--filter=labels.goog-k8s-cluster-name=$gke_cluster AND labels.goog-k8s-cluster-location=$gke_location"
  call_gcloud region "$gke_project" compute regions describe "$region"
  call_gcloud forwarding-rules "$gke_project" compute forwarding-rules list "--regions=$region"
  wait_for_calls

  # On a Shared VPC the firewall rules belong to the host project.
  network=$(gke_field network | head -n 1)
  IFS=/ read -r _ host _ <<<"$network"
  call_gcloud firewall-rules "${host:-$gke_project}" compute firewall-rules list ${network:+"--filter=network~/${network##*/}\$"}

  ! $dry_run || echo '# for each boot disk key: gcloud kms keys list, gcloud kms keys versions list'
  for key in $(gke_field bootDiskKmsKey); do
    ((++count == 1)) || suffix=-$count
    call_gcloud "kms-keys$suffix" "$gke_project" kms keys list "--keyring=${key%/cryptoKeys/*}" "--filter=name~/${key##*/}\$"
    call_gcloud "kms-key-versions$suffix" "$gke_project" kms keys versions list "--key=$key"
  done
}

# ==== Sources: AWS ============================================================================

# Sets aws_vpc, or records why it could not. EKS knows its VPC; elsewhere a node's instance does.
find_aws_vpc() {
  local lookup
  if [[ $cluster_entry == arn:*:eks:*:cluster/* ]]; then
    lookup=(eks describe-cluster "--name=${cluster_entry##*/}" --query=cluster.resourcesVpcConfig.vpcId)
  elif [[ -n $1 ]] || $dry_run; then
    lookup=(ec2 describe-instances "--instance-ids=${1:-INSTANCE}" '--query=Reservations[0].Instances[0].VpcId')
  else
    give_up aws/security-groups failed 'neither the kubeconfig nor a node names an AWS cluster; give --aws-vpc'
    return 1
  fi
  wait_for_calls
  call aws/security-groups '' '' text whole aws "${lookup[@]}" --output=text ${aws_region:+"--region=$aws_region"}
  if $dry_run; then aws_vpc=VPC; return; fi
  wait_for_calls
  [[ $last_status == ok ]] || return 1
  aws_vpc=$(grep -o '^vpc-[0-9a-f]*' "$work/calls/$call_count.out") && return
  give_up aws/security-groups failed 'AWS named no VPC for this cluster; give --aws-vpc'
  return 1
}

read_aws() {
  local zone instance name pattern='^[a-z]+(-[a-z]+)+-[0-9]+'
  read -r zone instance < <(awk -F/ '/^    providerID: aws:.*\/i-[0-9a-f]+$/ { print $(NF - 1), $NF; exit }' \
    "$work/snapshot/nodes.yaml" 2>/dev/null)
  [[ -n $aws_region || $cluster_entry != arn:*:eks:* ]] || IFS=: read -r _ _ _ aws_region _ <<<"$cluster_entry"
  if [[ -z $aws_region && $zone =~ $pattern ]]; then aws_region=${BASH_REMATCH[0]}; fi
  if [[ -z $aws_vpc ]] && ! find_aws_vpc "$instance"; then
    give_up aws/subnets "$last_status" "$last_error"
    return
  fi
  for name in security-groups subnets; do
    call "aws/$name" '' "aws/$name.json" json whole aws ec2 "describe-$name" \
      "--filters=Name=vpc-id,Values=$aws_vpc" --output=json ${aws_region:+"--region=$aws_region"}
  done
}

# ==== Sources: attachments ====================================================================

attachment_format() {
  if [[ $1 == *.json ]] || awk 'NF { exit !/^[ \t]*([{]|\[[ \t\r]*([{"]|$))/ }' <"$1"; then
    echo json
  elif [[ $1 == *.yaml || $1 == *.yml ]] || grep -q '^ *apiVersion: ' <"$1"; then
    echo yaml
  else
    echo text
  fi
}

# Read last, so that a probe log covers the whole collection, and even after Ctrl-C.
read_attachments() {
  local file
  rm -f "$work/interrupted"
  for file in ${attachments[@]+"${attachments[@]}"}; do
    call attachment '' "attachments/${file##*/}" "$(attachment_format "$file")" whole cat -- "$file"
  done
  wait_for_calls
}

# ==== The bundle ==============================================================================

snapshots=() cluster_uid='' was_interrupted=false

# take_snapshot first|middle|last
take_snapshot() {
  mkdir "$work/snapshot" "$work/calls" || die "cannot write in $work"
  : >"$work/entries"
  : >"$work/snapshot-outcomes"
  read_version
  if [[ $1 == first ]] && ! $dry_run; then
    case $last_status in
      interrupted) die 'interrupted before anything was read' ;;
      failed | timeout) die "cannot reach the cluster of context '$context': $last_error" ;;
    esac
  fi
  read_resources "$1"
  if $read_logs && [[ $1 != middle ]]; then read_pod_logs; fi
  if $use_gcloud; then read_gke "$1"; fi
  if $use_aws && [[ $1 != middle ]]; then read_aws; fi
  wait_for_calls
  # Named at the end, so that no object in it is newer than its name.
  while snapshot=$(date -u +%Y%m%dT%H%M%SZ); [[ -e $work/bundle/$snapshot ]]; do pause; done
}

store_snapshot() {
  local file entry
  while IFS= read -r file && IFS= read -r entry; do
    to_json "${file:+$snapshot/$file}"
    printf '{"snapshot":"%s","file":%s,%s}\n' "$snapshot" "$json" "$entry"
  done <"$work/entries" >>"$work/manifest-entries" || die "cannot write in $work"
  cat "$work/snapshot-outcomes" >>"$work/outcomes"
  mv "$work/snapshot" "$work/bundle/$snapshot" || die "cannot write in $work"
  rm -rf "$work/calls"
  snapshots+=("$snapshot")
}

# Leaves the last snapshot open, for the attachments.
take_snapshots() {
  local start=$SECONDS next=$SECONDS position=middle
  take_snapshot first
  [[ -n $interval ]] && ! $dry_run && ! interrupted || return 0
  : >"$work/repeating"
  say "Taking a snapshot every ${interval}s. Ctrl-C takes a last one and ends; a second Ctrl-C ends at once."
  while [[ $position == middle ]]; do
    say "Took snapshot $snapshot."
    next=$((next + interval > SECONDS ? next + interval : SECONDS))
    if [[ -n $duration ]] && ((next >= start + duration)); then next=$((start + duration)) position=last; fi
    while ((SECONDS < next)) && [[ ! -e $work/ending ]] && ! interrupted; do pause; done
    ! interrupted || return 0
    [[ ! -e $work/ending ]] || position=last
    store_snapshot
    take_snapshot "$position"
  done
}

masked_totals() { awk '{ total[$1] += $2 } END { for (name in total) print name, total[name] }' "$work/masked" | sort; }

print_manifest() {
  printf '{"format":"inquest-bundle","format_version":1,"collector":{"name":"collect.sh","version":"%s"},\n' "$VERSION"
  to_json "$context"; [[ -n $context ]] || json='""'
  printf '"cluster":{"context":%s,' "$json"
  to_json "$cluster_uid"
  printf '"uid":%s},\n"started":"%s","finished":"%s","interrupted":%s,\n' "$json" "$started" "$(now)" "$was_interrupted"
  printf '"masked":{%s},\n"entries":[\n' "$(masked_totals | awk '{ printf "%s\"%s\":%s", (NR > 1 ? "," : ""), $1, $2 }')"
  sed '$!s/$/,/' "$work/manifest-entries"
  echo ']}'
}

# JSON must be UTF-8, and a file name or an error cut short may not be.
valid_utf8() { if have iconv; then iconv -c -f UTF-8 -t UTF-8 2>/dev/null || true; else cat; fi; }

write_bundle() {
  print_manifest | valid_utf8 >"$work/bundle/manifest.json" || die "cannot write in $work"
  [[ $(tail -n 1 "$work/bundle/manifest.json") == ']}' ]] || die "cannot write in $work"
  # COPYFILE_DISABLE keeps macOS from adding ._ entries, and --numeric-owner leaves your login name out.
  { COPYFILE_DISABLE=1 tar -cf - --numeric-owner -C "$work/bundle" manifest.json "${snapshots[@]}" |
    "$compressor" -q -c >"$partial" && mv -f "$partial" "$output"; } || die "cannot write '$output'"
}

define AWK_SUMMARY <<'AWK'
{ source = $2 ($3 == "-" ? "" : " in " $3) }
$1 == "ok" { if ($3 != "-") read_in_part[$2] = 1; next }
$1 == "absent" || seen[$1, source]++ { next }
$1 == "denied" { if (!($2 in denied)) order[++count] = $2; denied[$2] = 1; next }
$1 == "interrupted" { cut_short++; next }
{ $1 = $2 = $3 = ""; sub(/^ +/, "") }
!($0 in alike) { reason[++reasons] = $0; first_source[$0] = source }
{ alike[$0]++ }
END {
  for (i = 1; i <= reasons && i <= 10; i++)
    print "Failed: " first_source[reason[i]] (alike[reason[i]] > 1 ? " and " (alike[reason[i]] - 1) " more" : "") ": " reason[i]
  if (reasons > 10) print "More calls failed; see manifest.json."
  for (i = 1; i <= count; i++) names = names (i > 1 ? ", " : "") order[i] (order[i] in read_in_part ? " (in part)" : "")
  print "Denied: " (count ? names : "nothing") "."
  if (cut_short) print "Interrupted: " cut_short " calls did not finish."
}
AWK

print_summary() {
  local line masked
  say "Wrote $output: ${#snapshots[@]} snapshot(s), $(grep -c '^ok ' "$work/outcomes") files, $((($(wc -c <"$output") + 1023) / 1024)) KiB."
  awk "$AWK_SUMMARY" "$work/outcomes" | while IFS= read -r line; do say "$line"; done
  masked=$(masked_totals | awk '{ printf "%s%s %s", (NR > 1 ? ", " : ""), $2, $1 }')
  say "Masked: ${masked:-nothing}. Secrets were not requested."
  printf '%s\n' "$output"
}

collect() {
  started=$(now)
  mkdir "$work/bundle" && : >"$work/masked" || exit 2
  $dry_run || say "Collecting context '$context'."
  take_snapshots
  if interrupted || [[ -n $duration && -e $work/ending ]]; then was_interrupted=true; fi
  read_attachments
  ! $dry_run || return 0
  store_snapshot
  write_bundle
  print_summary
}

on_ctrl_c() {
  if [[ -e $work/repeating && ! -e $work/ending ]]; then
    say 'Taking a last snapshot.'
    : >"$work/ending"
  else
    : >"$work/interrupted"
  fi
}

main() {
  local worker status
  parse_options "$@"
  if [[ -n $mask_format ]]; then mask "$mask_format"; return; fi
  choose_output
  check_tools
  check_attachments
  identify_cluster

  clear_line='' partial=''
  [[ ! -t 2 ]] || clear_line=$'\r\033[K'
  work=$(mktemp -d "${TMPDIR:-/tmp}/inquest.XXXXXX") || die "cannot make a folder in ${TMPDIR:-/tmp}"
  trap 'rm -rf "$work" ${partial:+"$partial"}' EXIT
  $dry_run || partial=$(mktemp "$output.partial.XXXXXX" 2>/dev/null) ||
    die "cannot write '$output': its folder is missing or not writable"

  # The worker ignores signals, so none can cut a file in half. This shell passes them on as files.
  trap on_ctrl_c INT
  trap ': >"$work/interrupted"' TERM HUP
  (trap '' INT TERM HUP; collect) </dev/null &
  worker=$!
  while wait "$worker"; status=$?; ((status > 128)) && kill -0 "$worker" 2>/dev/null; do :; done
  return "$status"
}

main "$@"
