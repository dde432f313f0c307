#!/usr/bin/env bash
# Collects a Kubernetes cluster into one bundle that `inquest` analyses offline.
#
# It only reads, never keeps the value of a Secret, and masks every answer before it reaches the disk.
# It asks for a Secret only if a spec that you give with --spec does. --helm asks for the labels of Helm's.
# To audit it: `--dry-run` prints the commands, and `--mask` runs the masker on your own text.
#
# Written for bash 3.2 and any POSIX awk, which is what macOS has. Put together from collectors/src/: edit it there.

set -u -o pipefail
umask 077
# kubectl's credential plugins, gcloud, aws and az get the user's own locale back.
user_locale=${LC_ALL:-}
export LC_ALL=C
# A kuberc adds its default flags to our commands, and `get --raw` refuses some of them.
export KUBERC=off

VERSION=0.3.0

# ==== helpers ========================================================================================

define() { IFS= read -r -d '' "$1" || true; }

# Cluster text must not drive the terminal.
say() { printf '%s%s\n' "${clear_line:-}" "${1//[[:cntrl:]]/ }" >&2; }
die() { say "collect.sh: $1"; exit 2; }
have() { command -v "$1" >/dev/null 2>&1; }
pause() { sleep 0.03 2>/dev/null || sleep 1; }
# openssl is up to ten times as fast.
sha256() { if have openssl; then openssl dgst -sha256 -r; elif have sha256sum; then sha256sum; else shasum -a 256; fi | cut -c1-64; }

# Sets now, with milliseconds where bash has them.
clock() {
  local time=${EPOCHREALTIME:-}
  if [[ -n $time ]]; then
    TZ=UTC0 printf -v now '%(%Y-%m-%dT%H:%M:%S)T.%.3sZ' "${time%[.,]*}" "${time#*[.,]}"
  elif [[ $SECONDS != "${clock_read:-}" ]]; then
    clock_read=$SECONDS now=$(date -u +%Y-%m-%dT%H:%M:%SZ)
  fi
}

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
    [[ $word != --token=* ]] || word='--token=<redacted>'
    [[ $word =~ $plain ]] || word=\'${word//\'/"$escaped"}\'
    line="$line $word"
  done
  printf '%s\n' "${line# }"
}

# Takes children too, such as a credential plugin that waits for a login.
kill_tree() {
  local child children
  children=$(ps -A -o pid= -o ppid= 2>/dev/null | awk -v parent="$1" '$2 == parent { print $1 }')
  kill -KILL "$1" 2>/dev/null
  for child in $children; do kill_tree "$child"; done
}

# ==== client =========================================================================================

# The program that talks to the cluster, and the flags of kubectl's that are handed on to it.

# OpenShift's oc has all of kubectl's commands.
kubectl=kubectl
have kubectl || ! have oc || kubectl=oc
other_cluster='' other_server=''

# set_client_option OPTION VALUE
set_client_option() {
  case $1 in
    --cluster) other_cluster=$2 ;;
    --server)
      [[ $2 != *@* ]] || die '--server takes no login; give --token, or put it in the kubeconfig'
      other_server=$2 ;;
  esac
  kubectl_options+=("$1=$2")
}

# ==== options ========================================================================================

usage() {
  cat <<'USAGE'
Usage: collect.sh [OPTION]...
Collect a Kubernetes cluster into a masked bundle, and print the bundle's path.

  -o, --output FILE      where to write (default: inquest-TIME.tar.zst; .tar.gz uses gzip)
      --force            replace FILE if it exists
      --context NAME     kubeconfig context (default: the current one)
      --kubeconfig FILE  kubeconfig file (default: kubectl's)
      --as USER, --as-group GROUP, --as-uid UID, --user NAME, --cluster NAME, --server URL,
      --token TOKEN, --certificate-authority FILE, --client-certificate FILE, --client-key FILE,
      --tls-server-name NAME, --insecure-skip-tls-verify, --request-timeout TIME, --cache-dir DIR
                         as for kubectl
  -n, --namespace NAME   read only this namespace, and cluster-scoped kinds; repeatable
      --include RESOURCE also read whole objects of this kind, masked; repeatable
      --no-custom-resources
                         do not read the names and conditions of other custom resources
      --helm             read the labels of Helm's release records, and never their data; this
                         needs the right to list Secrets
      --no-logs          do not read container logs
      --log-lines N      lines from the end of each log (default: 2000)
      --log-pods N       most pods to read logs from (default: 100)
      --log-time TIME    most time for the logs of ready pods (default: 20s)
      --all-logs         do not limit their time or their total size (64 MiB)
      --unmasked-logs    leave the text of logs as it is, for a bundle that stays in-house
      --attach FILE      add a text file, masked: an audit or probe log, a plan, an error; repeatable
      --spec FILE        also run the reading collectors and the redactors of a troubleshoot.sh
                         spec; needs `inquest collect`; repeatable
      --encrypt-to RECIPIENT
                         encrypt with age, to a public key or a file of them; repeatable

      --watch            record every change, until --duration or Ctrl-C
      --interval TIME    take a snapshot this often, until --duration or Ctrl-C
      --duration TIME    stop after this long

      --prometheus URL|NS/SERVICE:PORT, --alertmanager URL|NS/SERVICE:PORT
                         read series and alerts, with curl or through the API server; a token
                         goes in INQUEST_PROMETHEUS_TOKEN or INQUEST_ALERTMANAGER_TOKEN
      --metrics-window TIME
                         how far back to read series (default: 2h)
      --metrics-series N most series for each query, and most alerts (default: 500)
      --kubelets         read the summary and journal of up to 20 kubelets; needs nodes/proxy

      --gke-project ID, --gke-location LOCATION, --gke-cluster NAME
                         the GKE cluster (default: from a gke_* name in the kubeconfig)
      --no-gcloud        do not run gcloud
      --aws              read security groups, subnets and the EKS audit log with the aws CLI
      --eks              also read EKS's node groups, add-ons, updates and insights, and who called it
      --aws-region NAME, --aws-vpc ID, --eks-cluster NAME
                         where to read them (default: from the kubeconfig or the nodes)
      --aks              read the AKS cluster, its node pools and its activity log with the az CLI
      --aks-cluster NAME, --aks-resource-group NAME, --aks-subscription ID
                         the AKS cluster (default: from the nodes or the kubeconfig)
      --since TIME       how far back to read the clouds' logs (default: 7d)
      --no-audit         do not read the cluster's writes from them

      --timeout TIME     limit for each call, or page of a list (default: 5m)
      --parallel N       calls at a time (default: 4)
      --dry-run          print the commands, and contact nothing
      --mask FORMAT      mask stdin to stdout and exit; FORMAT is yaml, json or text
  -h, --help             print this help
      --version          print the version

TIME is a whole number with s, m, h or d: 30s, 20m, 7d.
Exit status: 0 when a bundle was written, 2 when none was.
USAGE
}

output='' context='' kubeconfig='' mask_format='' dry_run=false force=false
namespaces=() includes=() attachments=() recipients=() kubectl_options=()
read_custom=true read_audit=true read_logs=true all_logs=false log_lines=2000 log_pods=100 log_time=20
unmasked_logs=false watch=false interval='' duration='' timeout=300 parallel=4
use_gcloud=true gke_project='' gke_location='' gke_cluster='' since=604800
use_aws=false aws_region='' aws_vpc='' eks_cluster='' use_eks=false
use_aks=false aks_cluster='' aks_group='' aks_subscription='' aks_node_group='' aks_region=''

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
    --as | --as-group | --as-uid | --user | --cluster | --server | --token | --certificate-authority | --client-certificate | \
      --client-key | --tls-server-name | --insecure-skip-tls-verify | --request-timeout | --cache-dir) set_client_option "$@" ;;
    -n | --namespace)
      require "$1" "$2" "$label" 'the name of one namespace'
      [[ " ${namespaces[*]-} " == *" $2 "* ]] || namespaces+=("$2") ;;
    --include)
      require "$1" "$2" '^[A-Za-z0-9][-A-Za-z0-9.]*$' 'one resource, such as certificates.cert-manager.io'
      [[ ! $2 =~ ^[Ss][Ee][Cc][Rr][Ee][Tt][Ss]?([.]v1)?[.]?$ ]] || die 'Secrets are never collected'
      includes+=("$2") ;;
    --encrypt-to)
      if [[ -f $2 ]]; then recipients+=(-R "$2"); else recipients+=(-r "$2"); fi ;;
    --attach) attachments+=("$2") ;;
    --spec) specs+=("$2") ;;
    --log-lines) require "$1" "$2" "$count" 'a number above 0'; log_lines=$2 ;;
    --log-pods) require "$1" "$2" "$count" 'a number above 0'; log_pods=$2 ;;
    --parallel) require "$1" "$2" "$count" 'a number above 0'; parallel=$2 ;;
    --interval) interval=$(seconds "$@") || exit ;;
    --duration) duration=$(seconds "$@") || exit ;;
    --timeout) timeout=$(seconds "$@") || exit ;;
    --log-time) log_time=$(seconds "$@") || exit ;;
    --since) since=$(seconds "$@") || exit ;;
    --gke-project) require "$1" "$2" '^[a-z0-9][-a-z0-9.:]*$' 'a project ID'; gke_project=$2 ;;
    --gke-location) require "$1" "$2" "$label" 'a region or zone'; gke_location=$2 ;;
    --gke-cluster) require "$1" "$2" "$label" 'a cluster name'; gke_cluster=$2 ;;
    --aws-region) require "$1" "$2" "$label" 'a region'; aws_region=$2 use_aws=true ;;
    --aws-vpc) require "$1" "$2" '^vpc-[0-9a-f]+$' 'a VPC ID'; aws_vpc=$2 use_aws=true ;;
    --eks-cluster) require "$1" "$2" '^[A-Za-z0-9][-A-Za-z0-9_]*$' 'a cluster name'; eks_cluster=$2 use_aws=true ;;
    --prometheus | --alertmanager) set_server "$@" ;;
    --metrics-window) metrics_window=$(seconds "$@") || exit ;;
    --metrics-series) require "$1" "$2" "$count" 'a number above 0'; metrics_series=$2 ;;
    --aks-cluster) require "$1" "$2" '^[A-Za-z0-9][-A-Za-z0-9_]*$' 'a cluster name'; aks_cluster=$2 use_aks=true ;;
    --aks-resource-group) require "$1" "$2" '^[-A-Za-z0-9_.()]+$' 'a resource group'; aks_group=$2 use_aks=true ;;
    --aks-subscription) require "$1" "$2" '^[-0-9A-Fa-f]{36}$' 'a subscription ID'; aks_subscription=$2 use_aks=true ;;
    --mask) require "$1" "$2" '^(yaml|json|text)$' 'yaml, json or text'; mask_format=$2 ;;
    *) die "unknown option '$1'; see --help" ;;
  esac
}

# Runs first, since errors repeat a wrong value, and right ones end up in the manifest.
refuse_private_keys() {
  local key='AGE-(SECRET-KEY|PLUGIN)-|age-secret-key-1'
  [[ ! $* =~ $key ]] || die 'only a public key (age1...) may be given, to --encrypt-to, and this is a private one'
}

parse_options() {
  refuse_private_keys "$@"
  while (($#)); do
    case $1 in
      -h | --help) usage; exit ;;
      --version) echo "collect.sh $VERSION"; exit ;;
      --unmasked-logs) unmasked_logs=true ;;
      --no-logs) read_logs=false ;;
      --all-logs) all_logs=true ;;
      --no-custom-resources) read_custom=false ;;
      --no-audit) read_audit=false ;;
      --force) force=true ;;
      --insecure-skip-tls-verify) set_client_option "$1" true ;;
      --watch) watch=true ;;
      --no-gcloud) use_gcloud=false ;;
      --helm) read_helm=true ;;
      --aws) use_aws=true ;;
      --eks) use_aws=true use_eks=true ;;
      --aks) use_aks=true ;;
      --kubelets) read_kubelets=true ;;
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
  [[ -z $duration || -n $interval ]] || $watch || die '--duration needs --interval or --watch'
}

# ==== masker =========================================================================================

# The table says what is secret. The awk parts apply it to text and to values; JSON and YAML only find
# the values in a document and put them back.

define MASK_TABLE <<'END_OF_TEXT'
# What is secret, for both maskers: the awk in collect.sh, and the Rust in src/mask.
#
# A row is a name and a regular expression that awk and Rust read alike. Rows of one name are alternatives.
# {name} stands for an earlier pattern, [class]{N}, {N,} and {N,M} repeat a class, and \e is the escape character.

# ---- Names. Matched in lower case, with camelCase split at `_`.

name-hint         pass|pw|secret|token|key|cred|auth|cookie|sig|dsn|psk|connection|sess|phrase|mnemonic|salt|pepper|otp|pin([ -@_\\]|$)|kennwort|senha|_code
# The ending decides, so that secretName and --token-file stay readable.
secret-ending     passwords?|passwd|pass_?phrase|secret|tokens?|credentials?|authorization|cookie|signature
secret-ending     connection[_.-]*string|creds|passcode|passwort|kennwort|senha|mnemonic|(seed|recovery|secret)[_.-]*phrase
secret-ending     (secret|session|sess)[_.-]*id|(recovery|backup|auth|access|verification|reset|mfa)[_.-]+codes?
secret-ending     (db|admin|root|user|smtp|mail|ftp|sql|pg|redis|ldap|proxy|ssh|app|repl)(pass|pwd?)
secret-ending     (api|access|private|secret|client|signing|encryption|encrypted|license|account)[_.-]*keys?(_base)?
secret-ending     (master|shared|auth|app|session|raw|ssh|subscription|hmac|jwt)[_.-]*keys?(_base)?
secret-ending     (^|[_./-])(pass|pwd?|auth|sig|dsn|psk|requirepass|storepass|keypass|masterauth|bindpw|pin|t?otp|salt|pepper)
# What may follow the ending: how the secret is written, or which of several it is.
secret-variant    data|value|base64|b64|hash|pem|string|text|plain(text)?|raw|confirm(ation)?|[0-9]+
secret-variant    prod(uction)?|stag(e|ing)|dev|qa|live|old|new|prev(ious)?|primary|secondary|admin|root|r[ow]|v[0-9]
secret-name       {secret-ending}([_.-]*{secret-variant})?$
# Not split: topologyKey is a field of Kubernetes, and STRIPE_KEY a credential.
key-name          [a-z0-9][_-]key$
plain-key-name    (sharing|public|pub|cache|topology|partition|foreign|sort|object|kms|idempotency|label|annotation|taint)[_-]key$
# As written: the reason of an event, or a cloud's error code.
reason-name       ^(Failed|Missing|Invalid|Expired|No|Cannot|Unable|Err|Error|Bad|Unknown|Incomplete|Malformed)[A-Z][A-Za-z]*$

# What a message says of a credential, in the place where its value could stand. In lower case.
state-word        required|missing|empty|blank|unset|unbound|undefined|invalid|incorrect|wrong|bad|expired|unknown|malformed
state-word        not|no|none|null|nil|cannot|can|could|unable|failed|error|must|should|too|is|was|has|does|will|the|an?|set
state-word        unexpected|unauthorized|denied|permission|parameter|variable|command|valid|correct|ok|weak|in|for|to|being
state-word        now|still|already|about|on|only|needed|used|stored|changed|provided|specified|rejected|disabled|deprecated
state-word        mandatory|optional|different|shorter|longer|insecure|ignored|supplied|given|present|configured|encrypted
# An explanation starts with one of those, with a variable's name, with a failed call on a file, or with a Go package.
explanation       ^{state-word}([ ,:]|[.]?$)|^(open|read|stat|lstat) [/.]|^(dial|read|write) tcp|^(signature|context|connection|illegal|token|key|rbac|access) [a-z]|^[a-z0-9]+/[a-z0-9/]+:[ ]
variable-name     ^[A-Z]{2,}(_[A-Z]+)+([ ,.]|$)

# ---- Fields of objects, as written.

kept-field        ^(fieldsV1|labels|matchLabels|selector|nodeSelector|image)$
# Names and identifiers, which need not be words. Only the rules for names and shapes read them.
identifier-field  (^|[./_-])(names?|namespace|u?u?ids?|hash|checksum|revision|version|digest|sha|etag|commit)$|checksum/
identifier-field  [a-z](Names?|U?U?IDs?|Ids?|Hash|Revision|Version|Digest|Link|Arn|ARN|Handle|Identity|Instance)$
identifier-field  ^(fieldPath|manager|host|hostname|subdomain|finalizers|values|Name|Arn)$|[Ff]ingerprint$
# The labels that say whose a series or an alert is.
identifier-field  ^(__name__|alertname|(exported_|source_|destination_|dst_|kubernetes_)?(pod|node|container|service|workload))$
identifier-field  ^((dst_)?(deployment|statefulset|daemonset)|persistentvolumeclaim|ingress|nodename|instance|job)$
env-field         (^e|E)nv(s|Vars)?$|^environment(_variables)?$
data-field        ^(data|stringData|binaryData)$
# Prometheus has its answer under `data` too.
result-type       ^(matrix|vector|scalar|string)$
manifest-copy     last-applied|kapp[.]k14s[.]io/original$|rio[.]cattle[.]io/applied$
bootstrap-data    ^(kube-env|kubeconfig|user[-_]data|startup-script|metadata_startup_script)$
plain-header      ^(host|accept|user-agent|content-type|x-forwarded-proto)$

# ---- Values that give nothing away: switches, references, key files, and MySQL's "(using password: YES)".

harmless          ^(true|false|null|~|<nil>|[$][({][A-Za-z0-9_]+[)}]|/[a-z0-9/_.-]+[.](pem|key|crt))$
harmless          ^[(](sensitive|known)|^(YES|NO)[)]

# ---- ConfigMap data that stays: the settings of kube-vip, Cilium, MetalLB and CoreDNS.

range-key         ^(cidr|range)-
range-value       ^[0-9a-fA-F]*[0-9:][.:][0-9a-fA-F.:/, -]+$
switch-key        ^(allow-share-.+|search-order|skip-end-ips-in-cidr|default-lb-service-ipam|kube-proxy-replacement)$
switch-key        ^(enable-(lb|l2|bgp|node-ipam)|bgp-announce-|lbipam-|loadbalancer-)
switch-value      ^(true|false|asc|desc|none|lbipam|nodeipam|strict|partial|probe|disabled|envoy)$
file-key          ^(config|Corefile)$
file-value        address-pools:|peer-address:|[.]:53 *[{]

# ---- Environment variables. Of any other, only an address's host and port stay.

spared-variable   ^(svc_enable|svc_election|cp_enable|lb_enable|lb_class_[a-z_]+|bgp_enable|vip_[a-z_]+)$
spared-variable   ^(KUBEVIP_[A-Z_]*(CLASS|NAMESPACE|CONFIG_MAP)[A-Z_]*|METALLB_[A-Z0-9_]+|AWS_(DEFAULT_)?REGION)$
spared-variable   ^((SRC|DEST)_(PORT|PROTO|IPS?|RANGES)|HCLOUD_LOAD_BALANCERS_(ENABLED|LOCATION|NETWORK_ZONE))$
# The next three are matched in lower case.
risky-variable    secret|pass|pw|token|key|cred|auth|peers|login|user|account|salt|seed|(^|_)(pin|otp|code)(_|$)
address-variable  (host(name)?|addr(ess)?|addresses|server|endpoint|url|uri|service|svc|broker|upstream|backend|namespace)s?$
number-variable   (port|timeout|interval|delay|connections|conns|workers|threads|replicas|size|limit|memory|procs)(_?(ms|seconds|mb))?$
number            ^[0-9][0-9]?[0-9]?[0-9]?[0-9]?[0-9]?(ms|[smh]|[kKmMgG]i?B?)?$
plain-setting     ^(True|False|TRUE|FALSE|https?|grpc|tcp|udp|TCP|UDP|debug|info|warn|error|DEBUG|INFO|WARN|ERROR)$
heap-option       -Xmx[0-9]+[kKmMgG]?|-XX:MaxRAMPercentage=[0-9.]+|--max-old-space-size=[0-9]+
reference         [$][(][A-Za-z0-9_]+[)]
host              ([A-Za-z0-9_.-]|{reference})+|\[[0-9a-fA-F:]+\]
port              :([0-9]+|{reference})
hosts             {host}{port}?(,{host}{port}?)*
sockets           ({host}{port}|{port})(,{host}{port})*
evident-host      ^([0-9]+[.][0-9]+[.][0-9]+[.][0-9]+|localhost|[a-z0-9.-]+[.]svc([.][a-z.]+)?)$
scheme            ^((dns|xds|passthrough):///|(jdbc:)?[A-Za-z][A-Za-z0-9+]*://)
host-setting      ([Hh]ost|HOST|[Ss]erver|SERVER|Data Source|Address)=(tcp:)?{host}([:,][0-9]+)?
port-setting      ([Pp]ort|PORT)=[0-9]+

# ---- Tokens that announce themselves.

token             eyJ[A-Za-z0-9_=-]{5}[A-Za-z0-9_=-]*[.]|K10[0-9a-f]+::[a-z]+:|AGE-SECRET-KEY-|sha256~[A-Za-z0-9_-]{16}
# Clouds
token             A(KI|SI|BI|CC)A[A-Z0-9]{10}|AIza[A-Za-z0-9_-]{5}|ya29[.]|GOCSPX-|LTAI[A-Za-z0-9]{12}|do[opr]_v1_|HRKU-
token             [A-Za-z0-9_.-]{3}[0-9]Q~[A-Za-z0-9_~.-]{16}|dapi[0-9a-f]{16}|pscale_(tkn|pw|oauth)_|tskey-(auth|api|client)-k
# Source hosts, registries and build tools
token             gh[opsru]_[A-Za-z0-9]{5}|github_pat_|glpat-|gl(dt|rt|ptt|cbt|ft|oas)-[A-Za-z0-9_-]{20}|GR1348941|ATATT3
token             dckr_(pat|oat)_|pypi-AgE|AKCp[A-Za-z0-9]{16}|pul-[0-9a-f]{32}|PMAK-|[A-Za-z0-9]{14}[.]atlasv1[.]
token             (npm|hf|rubygems|sq[upa]|sbp|gsk|ntn|lin_api|whsec|shp(at|ca|pa|ss)|glsa|glc|sntry[su])_[A-Za-z0-9]{16}
# Vaults, payments, messages, monitoring and models
token             hv[sbr][.][A-Za-z0-9_-]{5}|dp[.](pt|st|sa|ct)[.][A-Za-z0-9._-]{16}|[rs]k_(live|test|prod)_|sq0(atp|csp)-
token             xox[abeprs]-|xapp-[0-9]-|SG[.][A-Za-z0-9_-]{16}|SK[0-9a-f]{32}|xkeysib-|[0-9]{8}[0-9]*:AA[A-Za-z0-9_-]{16}
token             NR(AK|II|AA)-|dt0[cs]01[.]|sk-(ant|proj|svcacct|admin)-|(sk|pplx)-[A-Za-z0-9]{20}

# A token can pass for a host, and a PIN for a port.
not-an-address    (^|[^A-Za-z0-9]){token}|:[0-9]{6}

# ---- Known values. What was masked in one place is masked wherever else it stands, unless it says too little.

never-known       ^({state-word}|password|changeme|secret|default|postgres(ql)?|admin(istrator)?|example|disabled|enabled)$
never-known       ^(/|[0-9.:]{1,7}$|[0-9]+[.][0-9.:/]+$|[a-z0-9-]+([.][a-z0-9-]+)*([.][a-z]+|:[0-9]+)$|[$][({a-zA-Z_]+[)}]?$)
# The keys under which a Secret holds a setting beside its credential. In lower case.
setting-key       (host|port|user|name|database|db|namespace|type|region|bucket|mode|driver)$
# A value whose name leaves doubt has to look like a password.
password-like     [A-Za-z]{3}[0-9]|[0-9][A-Za-z]{3}|[A-Za-z0-9][!@#$%^&*]|[a-z]{3}[ _-][a-z]{3,}[ _-][a-z]{3}
# And that of a variable with an ordinary name has to look like nothing else.
passphrase        ^([A-Za-z]{4,}[0-9]{2,}|[a-z]{3,}([ -][a-z]{3,})([ -][a-z]{3,})([ -][a-z]{3,})+)$

# ---- Tokens. After the rules above, a token of six characters or more stays only if it is shown to be harmless.
#
# A token is made of letters, digits and _.+~!@#$%^&*?- and a run is a stretch of letters and digits in it.

colour            (\e|\\(u001[bB]|x1[bB]|033|e)|#033)\[[0-9;]*[mK]
hex               ^([0-9a-f]+|[0-9A-F]+)$
uuid              [0-9a-fA-F]{8}[-_][0-9a-fA-F]{4}[-_][0-9a-fA-F]{4}[-_][0-9a-fA-F]{4}[-_][0-9a-fA-F]{12}
# A character as URLs and syslog write it.
encoded           %[0-9A-F][0-9A-F]|#01[125]
# What Kubernetes and the clouds put after a hyphen in a name.
generated-run     ^[bcdfghj-np-tv-xz24-9]{6,16}$|^[0-9a-f]{6,12}$|^[0-9a-f]{17}$
# The part of a token after @ that is judged by itself.
at-host           @[a-z][a-z0-9-]*([.][a-z0-9-]+)+[.]?$

# Whole tokens: host names, pods, and what Kubernetes and the clouds name after an identifier.
plain-token       ^[@*.]*([A-Za-z0-9-]+[.])+(com|net|org|io|dev|app|cloud|goog|aws|internal|local|svc|arpa|test|example)$
plain-token       ^[a-z][a-z0-9.-]*-[bcdfghj-np-tv-xz24-9]{5}(_[a-z0-9_-]+|[.][0-9a-f]{16})?$
plain-token       ^(pvc?|csi|k8s[12]?|gke|gk3|aks|eks|kube|kubernetes|kubepods|cri|crio|docker|cni|operation|snapshot|snapcontent)[-_][a-z0-9._-]+$
plain-token       ^a[0-9a-f]{31}-[0-9a-f]+$|^(MC|mc)_[A-Za-z0-9_-]+$|^KUBE-[A-Z]+-[A-Z0-9]{16}$|^TLS_[A-Z0-9_]+$|^ocid1[.][a-z0-9.-]+$
plain-token       ^[a-z][a-z0-9.-]*[.]1[0-9a-f]{15}$|^[a-z]+-[a-z0-9._-]+_{uuid}!?$
# Azure's VM sizes and the families that its quotas count.
plain-token       ^Standard_[A-Z]{1,3}[0-9]{1,3}([a-z]{1,5})?(_[A-Z][0-9]{1,3})?(_v[0-9])?$
plain-token       ^[Ss]tandard[A-Z]{1,6}([0-9]{1,3})?([a-z]{1,4})?[0-9]?(_[A-Z][0-9]{1,3})?Family$
# Whole runs: addresses in memory, durations, times, versions, error codes, devices, options of Java, and exceptions.
plain-run         ^(0x[0-9a-fA-F]{1,16}|([0-9]+(ns|us|ms|[smhdy]))+[0-9]*|[0-9]+T[0-9]+Z?|v[0-9]+((alpha|beta|rc|p)[0-9]+)+)$
plain-run         ^([A-Z]{1,3}[0-9]{3,6}[A-Z]?|(AADSTS|NETSDK|SQLSTATE|ERRNO|HTTP)[0-9]+|[0-9]+(x?large|x[0-9]+|bytes|seconds|minutes)|(rke2r|k3s)[0-9]+|[0-9]+(alpha|beta|rc|ubuntu|deb|build|post|dev)[0-9u]*)$
plain-run         ^((cali|veth|lxc|eni|azv|gke|tap)[0-9a-f]{6,12}|(en|wl)[opsx][0-9a-fnps]+|nvme[0-9np]+|lib[a-z]{2,8}[0-9]{1,2}|vmss[0-9a-z]{6}|Xm[nsx][0-9]+[kKmMgG]?)$
plain-run         ^([A-Z]+[a-z]{2,}[0-9]{0,3})+(Exception|Error)$
# Terms of the trade that have a digit. Any other digit among capitals, or before a letter, is a password's.
term              [Kk][038]s|K8S|[Ii]18n|[Ee]2[Ee]|([Ll]og|[Ss]lf|[Nn]eo|[Rr]esilience)4[jJ]2?|[Xx]509|x86|(amd|arm|aarch)64|utf8mb[34]
term              ([Bb]ase|[Ii]nt|[Ff]loat|[Ww]in|[Cc]rc|CRC)(16|32|64)|([Uu]tf|UTF)(8|16)|([Ss]ha|SHA|[Aa]es|AES|[HRE]S)(128|256|384|512|1)
term              [Mm]d5|MD5|[Ee]c2|EC2|[Ii][Pp][Vv]?[46]|[Ii]net[46]|([Hh]ttp|HTTP)(11|[123])|[Oo]?[Aa]uth[02]|([Pp]kcs|PKCS)(1[12]|[178])
term              (TLS|[Tt]ls|SSL)v?[123][0-3]?|[Rr]oute53|[Ee]d25519|[Aa]sn1|ASN1|[Nn]io2|[Jj]dbc4|[Rr]2dbc|c3p0|ext[34]|[Pp]sycopg2|[Ss]qlite3
term              [SVLGH][1-7]((alpha|beta)[1-3])?([A-Z]|$)|^(s3|l[2347]|v[12])|v[1-9]$
# A word and a number, alone, is how people make passwords. These are how they name machines.
numbered-word     ^[a-z]{4,}([0-9]{3,}|[1-9][0-9])$
numbered-thing    ^(node|host|worker|master|server|user|order|test|item|shard|thread|vlan|port|error|build|linux|ubuntu|python|java)[0-9]
numbered-thing    ^(postgres(ql)?|mysql|redis|kafka|debian|alpine|centos|rhel|openjdk|replica|broker|client|member|func|lib[a-z]+)[0-9]
# The letter pairs that make up 97% of those in programs' words, and the words that are too short to judge by them.
usual-pair        a[bcdfgiklmnprstuvwxy]|b[aceijlorsuvy]|c[acdehiklmoprstu]|d[abcdefgilmnoprstu]|e[abcdefgiklmnopqrstuvwxy]
usual-pair        f[adefilorstu]|g[aeghilnorsu]|h[aeiorstuy]|i[abcdefgklmnoprstvxz]|j[aeosu]|k[aeilsu]|l[abcdefilnopstuvy]
usual-pair        m[abdeimopstuy]|n[acdefgiklmnoprstuvwy]|o[abcdefgiklmnoprstuvwxy]|p[acdefhiloprstuy]|q[lu]
usual-pair        r[abcdefgiklmnoprstuvwy]|s[acdefghiklmnopqrstuvwy]|t[abcdefghilmnoprstuwy]|u[abcdefgilmnoprst]|v[aceio]
usual-pair        w[aehinors]|x[ceipty]|y[eimnopst]|z[aeio]
short-word        ^(a[nst]|b[ey]|d[bo]|[cegn]o|i[dfnopst]|o[fknprs]|to|up|my|v[m]|fs|lb|gc|ca|pv|mq|ui|rx|tx|js|ha|re|un)$
# Symbols as passwords have them, and as names in programs do.
odd-symbol        [A-Za-z0-9][!#$%^&*?]+[A-Za-z0-9]|[0-9].*[!#$^&*@]$|[A-Za-z]%$|@([A-Z]|[0-9]+([^0-9.]|$))
plain-symbol      ^[a-z]+[.][A-Za-z0-9_.]+[$#@]|^([A-Z][a-z]+)+([$#][A-Za-z]+)+$|^(lambda|access)[$]|[.]jar!|^[A-Z][A-Za-z]{15,}[$#@]|[$][$]Lambda
# What belongs to a masked token across the slashes of base64.
slash-before      ([A-Za-z0-9+]*[A-Z+][A-Za-z0-9+]*/+)+$
slash-after       ^(/+[A-Za-z0-9+]*[A-Z+][A-Za-z0-9+]*)*(==?([^A-Za-z0-9"'<]|$))?

# The rest are matched in lower case, against the text before a token.
# Any token stays as a part of an image's name, or as the identifier of a request.
plain-lead        (image( id)?[ :="\\]+|(docker|ghcr|quay|gcr|k8s|azurecr)[.]io/|pkg[.]dev/)([a-z0-9._:-]+[/:])*$
plain-lead        [a-z0-9]/[a-z0-9._-]+:$|(template|revision)-hash[=: "]+$|(request|req|trace|span|correlation)[ _.-]?id[]=: "'\\]+$
# So does a part of the name of a cloud's resource.
plain-lead        (arn:aws|/subscriptions/|projects/[a-z0-9-]+/(zones|regions|global|locations)/)[a-z0-9:/._-]*$
# Hex digits and UUIDs stay right after a word that says what they identify,
identified        container|sandbox|pod|volume|image|node|task|job|run|request|req|trace|span|traceparent|correlation|operation
identified        transaction|tx|txn|order|user|customer|tenant|message|event|instance|member|peer|cluster|leader|lease|subscription
identified        commit|revision|rev|version|build|digest|checksum|hash|etag|fingerprint|serial|object|machine|boot|disk
identifier-lead   (^|[^a-z])({identified}s?(u?u?id)?|[gu]?u?id|sha(1|256|512)?(sum)?|md5|(client|app)u?u?id|containerd|docker|cri-o|gitcommit|[a-z]+uuid|checksum/[a-z-]+)[^a-z0-9]*$|_[a-z0-9-]+[(]$
secret-id-lead    (session|secret|token|key|license)[ _.-]?id[^a-z0-9]*$
# or soon after a word of the machinery that is full of them, unless a credential is spoken of too.
identifier-topic  container|sandbox|kubelet|docker|overlay|cgroup|volume|sha256|layer|commit|revision|version|built|etcd|raft|resourcegroups|elect
identifier-topic  (get|put|post|patch|delete|api)[ /][^ ]*[a-z]s/$
secret-topic      pass|pwd|secret|token|key|cred|auth|licen[sc]e|sign|invit|hook|reset|share|session|link|ping|confirm|verif|download

# ---- Shapes in a line of text, applied in this order, before `name=value` is looked for.
#
#   shape CATEGORY [anycase] [named]   anycase: match in lower case; named: the lead's last word is a secret's name
#   when     in lower case, in the line or in the command that it continues; only {token} needs none
#   lead, hide, trail                  what stands before the secret, the secret, and what follows it
#   unless   a whole match that only looks like one

# Before an argument, and between two, in a shell command or a printed array.
before            [ "',]
between           [ "',\\]+
argument          [^ "'\\]*[^] "',\\]

# URLs. A password may hold anything but another URL.
shape credential
  when    @
  lead    ://[^/: "']*:
  hide    ([^ "':]|:+[^ "':/]|:+/[^ "'/])+:*
  trail   @
  unless  ^://[^:]*:[0-9]+/
shape credential
  when    @
  lead    ://
  hide    [A-Za-z0-9_-]+
  trail   @(sha256:|[^ "'/:]*:<redacted>)?
  unless  ^://[a-z_-]*@|@sha256:$|>$
shape credential
  when    [?&](key|code)=
  lead    [?&](key|code)=
  hide    [^& "'\\]+
  unless  code=[0-9][0-9]?[0-9]?$
shape token
  when    hook
  lead    (hooks[.]slack[.]com/(services|workflows|triggers)|/api/webhooks|office[.]com/webhookb2)/
  hide    [A-Za-z0-9/@_-]+
# What `kubectl exec` ran, in an audit log.
shape credential
  when    &command=
  lead    &command=
  hide    [^& "']+

# Connection strings: Go's MySQL driver, Oracle, ODBC's braces, and ADO.NET.
shape credential
  when    @
  lead    [A-Za-z0-9_]:
  hide    [^ "':]+
  trail   @(tcp|unix)[(]
shape credential
  when    @
  lead    (^|[ :="'])[A-Za-z][A-Za-z0-9_]*/
  hide    [^ /@]+
  trail   @[A-Za-z0-9/(][A-Za-z0-9._+-]*
  unless  @(sha256|sha512|latest|main|master|v[0-9].*|[0-9]+([.][0-9]+)?([.][0-9]+)?)$|gserviceaccount|^.?([Uu]sers?|Group)/
shape credential anycase
  when    pwd|password
  lead    (password|pwd) *= *
  hide    [{][^"{}]([^}]|[}][}])*[}]
shape credential anycase
  when    (server|source|host|dsn|driver|database|user id|uid) *=[^;]*;|; *(server|data source|host|database) *=
  lead    (^|[; "'])(password|pwd) *= *
  hide    [^;"' ][^;"]*

# XML
shape credential named
  when    </
  lead    <[A-Za-z0-9_.:-]+>
  hide    (<!\[CDATA\[[^]]*\]\]>|[^<]+)
  trail   </
shape credential anycase
  when    </
  lead    <([a-z]+:)?(password|secret|token|apikey) [^<>]*>
  hide    [^<]+
  trail   </

# SQL
shape credential anycase
  when    password|identified
  lead    (password *[(]|password +e?|identified +(with +[a-z0-9_]+ +)?(by|as) +)\\*'
  hide    [^' ]([^']|'')*
shape credential anycase
  when    (create|alter) +(user|role|login)|grant[ ]
  lead    (identified +by|with +password|encrypted +password) +\\*"?
  hide    [^ "';\\=]+
  unless  by +password$

# Directives of configuration files: Redis, keepalived, .netrc, nginx, HAProxy, Apache, and a name with one value.
shape credential
  when    requirepass|masterauth|auth.pass|password
  lead    (^|[ "'])(requirepass|masterauth|auth_pass|auth-pass +[^ ]+|login +[^ ]+ +password)[ \t]+
  hide    ("[^"]*"|'[^']*'|[^ "'=:-][^ "']*)
  unless  [ ](is|in|to|was|not|directive|option)$
shape credential named
  when    header|_param|env[ ]
  lead    (_header|[_a-z]_param|(set|add)-header|Header +(set|add)|SetEnv|ENV)[ \t]+[A-Za-z0-9_-]+[ \t]+
  hide    ("[^"]*"|'[^']*'|[^;"' \t][^;]*)
  unless  [ \t]"?(Bearer )?[$][a-z_]+"?$|""$
shape credential named
  when    {name-hint}
  lead    ^[ \t]*[A-Za-z][A-Za-z0-9_.-]*[ \t]+
  hide    [^ \t=:"{][^ \t]*$
  unless  [ \t][A-Za-z][a-z]*[.!]*$|^[ \t]*(Secret|secret)[ ]

# The short password flags of clients. These also apply to the items of a list of arguments.
shape credential
  when    -u|-user
  lead    {before}(-[uU]|--user|--proxy-user)[ ="',\\]*[A-Za-z0-9_.@$-]*:
  hide    {argument}
  unless  [^A-Za-z][0-9]+:[0-9]+$|://
shape credential
  when    mysql|mariadb|-u *(root|admin)
  lead    {before}-p["']?
  hide    [^ "',\\]{argument}
  unless  -p(ort|ath|rofile)(=.*)?$
shape credential
  when    sshpass|mongo|cypher-shell|(docker|podman|buildah|nerdctl|skopeo|crane|oras|registry|oc|az|cf|acr)[ "',\\]+login|cqlsh|rabbitmqadmin
  lead    {before}-p{between}
  hide    [^ "',\\-]{argument}
  unless  [^0-9A-Za-z](22|[0-9]+:[0-9]+)$
shape credential
  when    redis-cli|valkey-cli|keydb-cli
  lead    {before}-a{between}
  hide    [^ "',\\-]{argument}
shape credential
  when    sqlcmd|bcp |mosquitto_|ipmitool|isql
  lead    {before}-P[ "',\\]*
  hide    [^ "',\\-]{argument}
shape credential
  when    ldap(search|add|modify|whoami|delete|passwd)
  lead    {before}-w{between}
  hide    [^ "',\\-]{argument}

# Programs that take a password by its place. The last word of such a command so far is what the secret follows.
word              [^ "',\\]+
takes-secret      (add_user|change_password|authenticate_user|htpasswd{between}-[a-zA-Z]*b[a-zA-Z]*({between}[^ "',]*[/.]{word})?){between}{word}
takes-secret      (alias{between}set|host{between}add){between}{word}{between}http{word}{between}{word}
takes-secret      vault{between}(login|operator{between}unseal)|mysqladmin{between}(.*{between})?password|openssl{between}passwd({between}-[a-z0-9]+)*
takes-secret      configure{between}set{between}[a-z_]*(secret_access_key|token)|(redis-cli|valkey-cli){between}(.*{between})?(AUTH|auth)
shape credential
  when    _user|change_password|htpasswd|alias.*set|host.*add|vault|mysqladmin|openssl|configure|-cli
  lead    {takes-secret}{between}
  hide    [^ "',\\-]{argument}
  unless  [ ](failed|error|succeeded|for|to|with|is|method=.*):?$
shape credential
  when    --from-literal
  lead    --from-literal[= ]["']?[A-Za-z0-9_.-]+=["']?
  hide    [^ "']+
shape credential
  when    chpasswd
  lead    echo +["']?[a-z_][a-z0-9_-]*:
  hide    [^ "']+
shape credential
  when    password-stdin|passwd --stdin|with-token|[|] *(base64( -w ?0)? *([#>)]|$)|htpasswd|sha256sum)
  lead    (echo|printf) +(-n +)?["']?
  hide    [^ "'$%-][^ "']*
shape credential
  when    auth
  lead    (^|[ "']|\[)AUTH[ "',]+(default[ "',]+)?
  hide    [^] "',]+
  unless  AUTH[ "',]+(<.*|[A-Z]+|{state-word}|called|with)[:.]?$

# A name and its value as programs print them: Rust, PHP, a pair or a call, and a form's body.
# In the lead, these stand beside the name and are no part of it.
name-wrapping     %[23][0-9A-Fa-f]|[:=] ?[A-Z][A-Za-z]+[(]b?|, *b["']|[(]b["']
shape credential named
  when    [(]b?["']|[(]string
  lead    [A-Za-z0-9_-]+(: | ?= ?)(Some|Ok|Secret|SecretString|SecretStr|String)[(]b?["']
  hide    [^"']+
shape credential named
  when    ] *=
  lead    \[["':]?[A-Za-z0-9_.-]+["']?\] *=>? *["']?
  hide    [^ "'>][^"']*
  unless  => Array$
shape credential named
  when    ["'], *b?["']
  lead    [(]b?["'][A-Za-z0-9_.-]+["'], *b?["']
  hide    [^"']+
shape credential named
  when    %3d|%22%3a
  lead    (^|[^A-Za-z0-9_%]|%2[26]|%3F)[A-Za-z_][A-Za-z0-9_.-]*(%3[Dd]|%22%3[Aa]%22)
  hide    ([^ "'&%]|%[013-9A-Fa-f]|%2[0134579A-Fa-f])+

# Sentences. A password may be a word, so all that stands in its place goes, but for what is said of it.
credential-noun   password|passwd|passcode|pass ?phrase|(api|access|secret|license|licence|master|encryption|unseal|recovery|root) (key|token)|client secret|(^| )(pin|otp)
shape credential anycase
  when    phrase|mnemonic
  lead    (pass ?phrase|(seed|recovery|secret) phrase|mnemonic)( is:?| was| ?[:=]) *
  hide    [a-z]+([ ][a-z]+)([ ][a-z]+)+
  unless  (is:?|was|[:=]) *{state-word}[ ]
shape credential anycase
  when    pass|key|token|secret|pin|otp
  lead    {credential-noun}(( is| was)?( generated| created| set)? (for|of) (user )?[^ :]+:| [0-9]+:|( (for|of) (user )?[^ :]+)?( (is now|is|was|set to|changed to|reset to):?| ->)) +["'`]?
  hide    [^ "'`]+
  unless  [ "'`]({state-word}|[a-z]+(ed|ing|ly)|open|read|<.*)[.,:;!]?$
shape credential anycase
  when    pass|key|token|secret|pin|otp
  lead    {credential-noun} +\\?["'`]
  hide    [^"'`\\]+
  trail   \\?["'`]
  unless  ["'`][a-z_.-]*(password|passwd|key|token)\\?["'`]$
shape credential anycase
  when    pass|key|token|secret|pin|otp
  lead    ({credential-noun}|(with|using|invalid|wrong|bad) (token|key))[ ]+
  hide    ([a-z]{3,}[0-9]+|[0-9]{4,}|[a-z]{3,}-[a-z]{3,}(-[a-z0-9]+)+)[!]*
  trail   ([ ,;)]|[.]?$)
shape credential anycase
  when    with password|using password|and password
  lead    (with|using|and) password[ ]+
  hide    [^ "'`:=(][^ "'`]*
  unless  [ ]({state-word}|[a-z]+(ed|ing)|auth[a-z]*|from|file|login|are|do|or|and|of|via|hash|policy|reset)[.,:;]?$
shape credential anycase
  when    password|invalid value|pars(e|ing) ["\\]
  lead    (password ?[:=] *|(invalid value|pars(e|ing)):? \\?")
  hide    [a-z]{4} [a-z]{4} [a-z]{4} [a-z]{4}|[a-z]{4,}-[a-z]{4,}-[a-z]{4,}(-[a-z]{4,})+
  trail   ([ "\\]|$)
  unless  [ "]{state-word}[ ]|kube|controller|server|service
# The arguments of a call in a stack trace.
shape credential
  when    connect[(]|construct[(]|login[(]|authenticate[(]|bind[(]
  lead    ((_connect|(PDO|mysqli)->__construct|ldap_bind|ftp_login)[(][^,()]+, *|([Ll]ogin|[Aa]uthenticate)[(])["'][^"']*["'], *["']
  hide    [^"']+
# A user and a password, as a pair.
shape credential anycase
  when    cred|log ?in|log on|sign in|auth|user.*pass
  lead    (credentials?|creds|log ?(in|on)( with| as)?|sign in (with|as)|basic auth|user(name)?[/:]pass(word)?)( (are|is))?[:=, ]+["'(]?[a-z][a-z0-9_.@-]*( / |[/:])
  hide    [^ "'/:,)]+
  trail   ([ "',)]|$)
  unless  [/:]([0-9]{1,5}|v[0-9.]+)[ "',)]?$|^(credentials?|log ?in)[: ]+["'(]?[a-z0-9_.-]+/[a-z.-]+[ "',)]?$
shape credential
  when    @[a-z0-9.-]+:[a-z]
  lead    (^|[ "'=])[a-z0-9._-]+@[a-z0-9-]+[.][a-z.]+:
  hide    [A-Za-z][^ "'/:]+
  trail   ([ "']|$)
  unless  git@|[.]git[ "']?$
# What a shell traces with `set -x` is a variable's value or a test of one.
shape env
  when    [+] (export |readonly |local )?[a-z][a-z0-9_]*=
  lead    (^|[ ])[+]+ (export |readonly |local )?[A-Z][A-Z0-9_]*='?
  hide    [^ '/-][^']*
  unless  (HOST|PORT|ADDR|URL|DIR|PATH|NAME|NAMESPACE|VERSION|OPTS|MODE|ENV|LEVEL)=|='?[0-9.:]{1,7}$|='?<
shape credential
  when    [+] (\[|'\[|test)
  lead    [+] (\[\[?|'\['|test) +(! +)?-[zn] +'?
  hide    [^] '/][^ ']*

# A generated password with brackets or the like in it, which would cut it into tokens too short to judge.
shape opaque
  when    [!#$%^&*~@?][^ "]?[^ "]?[^ "]?[][(){}<>;:=|,]|[][(){}<>;:=|,][^ "]?[^ "]?[^ "]?[!#$%^&*~@?][^ ]
  lead    (^|[ "'])
  hide    [^ "'][^ "'][^ "'][^ "'][^ "'][^ "'][^ "'][^ "']+
  unless  [a-z]{4}|[A-Z]{5}|^[^0-9]*$|^[^a-z]*$|^[^A-Z]*$|^[^!#$%^&*~@?]*$|^[^][(){}<>;:=|,]*$|0x|{encoded}|[0-9]:[0-9][0-9]|\e|[$][({]

# The API server repeats a patch that it refuses.
shape secret-data
  when    invalid value
  lead    Invalid value: "(map\[|[{]).*[dD]ata\\*"?:
  hide    .+

shape token
  when    bearer |basic[ ]
  lead    ([Bb]earer|Basic) +
  hide    [A-Za-z0-9._~+/=-]+
  unless  [ ][A-Za-z][a-z]*[.=]?$
shape token
  lead    (^|[^A-Za-z0-9]|/bot)
  hide    {token}[A-Za-z0-9._~=+/-]+
shape pem
  when    ls0tls1
  lead    (^|[^A-Za-z0-9])
  hide    LS0tLS1CRUdJTi[A-Za-z0-9+/=]+
END_OF_TEXT

define AWK_STRINGS <<'END_OF_TEXT'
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
  gsub(/\001u003c/, "<", text); gsub(/\001u003e/, ">", text); gsub(/\001(u001[bB]|e)/, "\033", text)
  return replace(replace(text, "\001u0026", "&"), "[\002]", "\\")
}

function quote(text) {
  gsub(/\\/, "\001\001", text); gsub(/"/, "\001\"", text); gsub(/\n/, "\001n", text)
  gsub(/\t/, "\001t", text); gsub(/\r/, "\001r", text); gsub(/\033/, "\001u001b", text)
  return "\"" replace(text, "[\001]", "\\") "\""
}
END_OF_TEXT

define AWK_MASK <<'END_OF_TEXT'
# Reads the table into P[name], and shape[number, part].
function read_table(    rows, count, i, name, pattern) {
  count = split(ENVIRON["MASK_TABLE"], rows, "[\n]")
  for (i = 1; i <= count; i++) {
    if (!match(rows[i], /^ *[a-z-]+ +/)) continue
    name = substr(rows[i], 1, RLENGTH)
    pattern = expand(substr(rows[i], RLENGTH + 1))
    gsub(/ /, "", name)
    if (name == "shape") shape[++shapes, "traits"] = pattern
    else if (rows[i] ~ /^ /) shape[shapes, name] = pattern
    else if (name in P) P[name] = P[name] "|" pattern
    else P[name] = pattern
  }
  RARE_HINT = "-----"
  for (i = 1; i <= shapes; i++) {
    is_rare[i] = shape[i, "when"] != "" && shape[i, "when"] != "(" P["name-hint"] ")"
    if (is_rare[i] && !index(RARE_HINT, "|" shape[i, "when"] "|")) RARE_HINT = RARE_HINT "|" shape[i, "when"]
  }
  HINT = P["name-hint"] "|value|" RARE_HINT
}

# Not every awk knows {N}, or \t and \e in a string.
function expand(pattern,    before, after, inner, part) {
  while (match(pattern, /[{][a-z0-9,-]+[}]/)) {
    before = substr(pattern, 1, RSTART - 1); after = substr(pattern, RSTART + RLENGTH)
    inner = substr(pattern, RSTART + 1, RLENGTH - 2)
    part = inner in P ? "(" P[inner] ")" : ""
    if (part == "" && match(before, /\[[A-Za-z0-9_.:~=-]+\]$/)) part = repeated(substr(before, RSTART), inner)
    pattern = before part after
  }
  gsub(/\\t/, "\t", pattern); gsub(/\\e/, "\033", pattern)
  return pattern
}

# What has to follow one `class` for it to stand N, `N,` or `N,M` times.
function repeated(class, times,    bounds, i, more) {
  split(times, bounds, ",")
  for (i = 1; i < bounds[1] + 0; i++) more = more class
  for (; i < bounds[2] + 0; i++) more = more class "?"
  return times ~ /,$/ ? more class "*" : more
}

BEGIN { REDACTED = "<redacted>"; LONGEST_LINE = 32768; reads_text = format == "text" || format == "log"; read_table() }

# Objects repeat one another, so answers are remembered, up to about 8 MB.
function remember(question, answer) {
  if ((remembered += length(question) + 100) > 8000000) { split("", known); remembered = 0 }
  return known[question] = answer
}

# The cheap test that lets most text pass. Every rule for text needs one of these.
function suspicious(text) {
  return ("s" text) in known ? known["s" text] : remember("s" text, tolower(text) ~ HINT || text ~ P["token"])
}

function is_secret_name(name,    words) {
  words = tolower(name)
  if (words !~ P["name-hint"]) return 0
  if (words ~ P["key-name"] && words !~ P["plain-key-name"]) return 1
  gsub(/[A-Z][a-z]/, "_&", name)
  return tolower(name) ~ P["secret-name"]
}

function is_harmless(value) { return value == "" || value ~ P["harmless"] }
function is_variable(name) { return name ~ /^[A-Z][A-Z0-9_]*$/ }
function is_spared_variable(name) { return name ~ P["spared-variable"] && tolower(name) !~ P["risky-variable"] }
function is_kept_whole(key) { return key ~ P["kept-field"] }
function is_identifier(key) { return key ~ P["identifier-field"] }
function is_env(key) { return key ~ P["env-field"] }
function is_data(key) { return key ~ P["data-field"] }

function is_hidden(text) { return text ~ /^<redacted>(#[0-9a-z]+-[0-9a-z]+)?$/ }

function hide(text, category) {
  if (text == "" || is_hidden(text)) return text
  masked[category]++
  if (category == "credential" && text ~ P["password-like"]) learn(text)
  return REDACTED
}

function untagged(text) {
  if (index(text, REDACTED)) sub(/#[0-9a-z]+-[0-9a-z]+$/, "", text)
  return text
}

# What tells a masked value from the others of its name. This hash never reaches a bundle:
# number-tags.awk puts a serial number in its place.
function tag(name, value,    code) {
  if (RUN == "") return ""
  value = name "=" value
  if (value in tags) return tags[value]
  code = "#" RUN "-h" keyed_hash(value)
  if (length(value) <= 2048) tags[value] = code
  return code
}

function keyed_hash(value,    pieces, piece, count, size, i, j, code, a, b) {
  count = chop(value, pieces, 0)
  a = b = 1
  for (i = 1; i <= count; i++) {
    size = length(piece = pieces[i])
    for (j = 1; j <= size; j++) {
      code = BYTE[substr(piece, j, 1)]
      a = (a * FACTOR_A + code) % 67108859; b = (b * FACTOR_B + code) % 67108837
    }
  }
  return a "x" b
}

BEGIN {
  FACTOR_A = 65599; FACTOR_B = 31337
  if (split(ENVIRON["MASK_KEY"], key_parts, " ") > 2) {
    RUN = key_parts[1]; FACTOR_A = key_parts[2] % 67000000 + 256; FACTOR_B = key_parts[3] % 67000000 + 256
  }
  for (i = 1; i < 256; i++) BYTE[sprintf("%c", i)] = i
}

END {
  if (ENVIRON["MASK_COUNTS"] != "")
    for (category in masked) print category, masked[category] >> ENVIRON["MASK_COUNTS"]
}

# Values that were masked in one place, to be masked in the lines of text that come after. The lists of a collection
# hand theirs to its logs through the file in MASK_KNOWN, as keyed hashes, since no secret may reach the disk.
BEGIN {
  if (ENVIRON["MASK_KNOWN"] != "" && reads_text) {
    while ((getline row < ENVIRON["MASK_KNOWN"]) > 0) know(row)
    close(ENVIRON["MASK_KNOWN"])
  }
}

# A row is a value's length and its hash. known_lengths is sorted, the longest first.
function know(row,    size, i) {
  known_values[row]
  if ((size = substr(row, 1, index(row, " ") - 1) + 0) in has_length) return
  has_length[size]
  for (i = ++length_count; i > 1 && known_lengths[i - 1] < size; i--) known_lengths[i] = known_lengths[i - 1]
  known_lengths[i] = size
}

function learn(value,    row) {
  if (length(value) < 6 || length(value) > 200 || index(value, REDACTED) || tolower(value) ~ P["never-known"]) return
  if ((row = length(value) " " keyed_hash(value)) in known_values || ++learned > 10000) return
  know(row)
  if (ENVIRON["MASK_KNOWN"] != "") { print row >> ENVIRON["MASK_KNOWN"]; close(ENVIRON["MASK_KNOWN"]) }
}

# The length of the known value that starts at `at`. A mere word is not one where it is part of a longer name.
function known_length(line, at,    i, size, value, after) {
  for (i = 1; i <= length_count; i++) {
    size = known_lengths[i]
    if (at + size - 1 > length(line) || (after = substr(line, at + size, 2)) ~ /^[A-Za-z0-9]/) continue
    value = substr(line, at, size)
    if (!((size " " keyed_hash(value)) in known_values)) continue
    if (value !~ /^[a-z]+$/ || (after !~ /^[-._][A-Za-z0-9]/ && substr(" " line, at, 1) !~ /[-._<]/)) return size
  }
  return 0
}

function mask_known(line,    at, size, done, copied) {
  if (!length_count || !reads_text) return line
  for (at = copied = 1; at <= length(line); at += size) {
    if (size = known_length(line, at)) {
      done = done substr(line, copied, at - copied) REDACTED
      copied = at + size
      masked["known"]++
    } else {
      size = match(substr(line, at, 256), /^[A-Za-z0-9]*[^A-Za-z0-9]/) ? RLENGTH : 256
    }
  }
  return done substr(line, copied)
}

# A token stays only if it is shown to be harmless. src/mask/tokens.rs and words.rs take the same steps.
BEGIN {
  # Only what is counted has its tags numbered afterwards.
  is_tagging = reads_text && ENVIRON["MASK_COUNTS"] != ""
  TOKEN_CHARACTER = "[A-Za-z0-9_.+~!@#$%^&*?-]"
  NEXT_TOKEN = "<redacted>(#[0-9a-z]+-[0-9a-z]+)?|\\\\([nrt]|u[0-9a-f][0-9a-f][0-9a-f][0-9a-f]|x[0-9a-f][0-9a-f])|"
  # Byte 1 stands for the backslash of an escape that unquote() has left as it was.
  HEX = "[0-9a-fA-F]"
  NEXT_TOKEN = NEXT_TOKEN "\001(x" HEX HEX "|u" HEX repeated(HEX, 4) "|U" HEX repeated(HEX, 8) "|.)|"
  NEXT_TOKEN = NEXT_TOKEN TOKEN_CHARACTER repeated(TOKEN_CHARACTER, "6,")
}

function rare_pairs(word,    i, pair, count) {
  word = tolower(word)
  for (i = 1; i < length(word); i++) {
    if (!((pair = substr(word, i, 2)) in is_rare_pair)) is_rare_pair[pair] = pair !~ P["usual-pair"]
    count += is_rare_pair[pair]
  }
  return count + 0
}

# Whether the letters of a run read as words. A rare pair counts against it, and a stray letter or two count double.
function reads_as_words(run, oddities,    size, part) {
  size = length(run)
  while (match(run, /[A-Z]?[a-z]+|[A-Z]+/)) {
    part = substr(run, RSTART, RLENGTH)
    run = substr(run, RSTART + RLENGTH)
    # An acronym can be a plural. Otherwise its last capital starts the next word.
    if (part ~ /[A-Z]$/ && run ~ /^s([^a-z]|$)/) run = substr(run, 2)
    else if (part ~ /[A-Z]$/ && run ~ /^[a-z]/) { run = substr(part, length(part)) run; part = substr(part, 1, length(part) - 1) }
    oddities += length(part) > 2 ? rare_pairs(part) : tolower(part) ~ P["short-word"] ? 0 : 2
    if (length(part) > 6 && tolower(part) !~ /[aeiouy]/) oddities += 3
  }
  return oddities < 3 || oddities * 5 < size
}

function is_plain_run(run) {
  # Too many short names of tools are no words.
  if (run !~ /[0-9]/) return (length(run) < 8 && run !~ /[A-Z]/) || reads_as_words(run, 0)
  if (run ~ /^[0-9]+[A-Za-z]?[A-Za-z]?[A-Za-z]?$/) return 1
  if (run ~ P["plain-run"]) return 1
  if (run ~ P["hex"]) return 0
  gsub(P["term"], "_", run)
  return run ~ /[0-9]/ ? run ~ /^[a-z_]+[0-9]+$/ && reads_as_words(run, 1) : reads_as_words(run, 0)
}

# A run that is too short to judge alone, and looks like a group of a key.
function is_odd_group(run) {
  if (length(run) < 3 || run !~ /[A-Za-z]/) return 0
  if (run ~ /[a-z][A-Z]/) return 1
  return length(run) > 3 && (run ~ /[0-9]/ ? run ~ /[0-9][A-Za-z]+[0-9]|[A-Za-z][0-9]+[A-Za-z]/ : rare_pairs(run) > 1)
}

# "plain", "opaque", or "identifier" for hex digits and UUIDs, which depend on what stands before them.
function judge_runs(token,    verdict, is_name, hyphens, is_first, run, joint, odd, words) {
  verdict = gsub(P["uuid"], "0", token) ? "identifier" : "plain"
  gsub(P["encoded"], "+", token)
  if (token ~ P["odd-symbol"] && token ~ /[A-Za-z]/ && token ~ /[0-9]|[a-z].*[A-Z]/ && token !~ P["plain-symbol"]) return "opaque"
  if (token ~ P["numbered-word"] && token !~ P["numbered-thing"] && token !~ P["plain-run"] && token !~ "^(" P["term"] ")$") return "opaque"
  is_name = token !~ /[A-Z]/; hyphens = token ~ /-.*-/
  for (is_first = 1; match(token, /[A-Za-z0-9]+/); is_first = 0) {
    run = substr(token, RSTART, RLENGTH); joint = substr(" " token, RSTART, 1)
    token = substr(token, RSTART + RLENGTH)
    if (length(run) < 6 && is_odd_group(run)) odd++
    else if (length(run) < 6 || is_plain_run(run)) words += run ~ /^[A-Za-z][A-Za-z]/
    else if (is_name && !is_first && joint == "-" && (run ~ P["generated-run"] || (hyphens && length(run) <= 10))) continue
    else if (run !~ P["hex"]) return "opaque"
    else if (is_first || length(run) > 12) verdict = "identifier"
  }
  return odd > words && odd >= (is_name ? 3 : 2) ? "opaque" : verdict
}

function judge(token,    verdict) {
  if (token !~ /[A-Za-z]/ && length(token) < 36) return "plain"
  if (("j" token) in known) return known["j" token]
  verdict = judge_runs(token)
  return remember("j" token, verdict != "plain" && token ~ P["plain-token"] ? "plain" : verdict)
}

function is_explained(verdict, before, token) {
  before = tolower(substr(before, length(before) > 100 ? length(before) - 99 : 1))
  if (before ~ P["plain-lead"]) return 1
  if (verdict == "opaque" || before ~ P["secret-id-lead"]) return 0
  # The token may say itself what it is: order-1f0c...
  if (match(token, /^[A-Za-z_-]+[-_]/)) before = before tolower(substr(token, 1, RLENGTH))
  return before ~ P["identifier-lead"] || (before ~ P["identifier-topic"] && before !~ P["secret-topic"])
}

# Without the name of a URL's next parameter, the host after it, or the end of its sentence.
function own_part(token, following) {
  if (following == "=" && match(token, /.[?&][^?&]*$/)) token = substr(token, 1, RSTART)
  if (index(token, "@") && match(token, P["at-host"]) > 1) token = substr(token, 1, RSTART - 1)
  if (match(token, /[^.?][.?]+$/)) token = substr(token, 1, RSTART)
  return token
}

function mask_tokens(line,    done, token, start, verdict) {
  while (match(line, NEXT_TOKEN)) {
    start = RSTART; token = substr(line, RSTART, RLENGTH); verdict = "plain"
    if (!index("<\\\001", substr(token, 1, 1)) && length(token = own_part(token, substr(line, RSTART + RLENGTH, 1))) >= 6)
      verdict = judge(token)
    done = done substr(line, 1, start - 1)
    line = substr(line, start + length(token))
    if (verdict == "plain" || is_explained(verdict, done, token)) { done = done token; continue }
    if (is_asking) return ""
    if (done ~ /\/$/ && match(done, P["slash-before"])) { token = substr(done, RSTART) token; done = substr(done, 1, RSTART - 1) }
    if (line ~ /^[\/=]/ && match(line, P["slash-after"]) && RLENGTH > 0) {
      match(substr(line, 1, RLENGTH), /^.*[A-Za-z0-9+=]/)
      token = token substr(line, 1, RLENGTH); line = substr(line, RLENGTH + 1)
    }
    masked["opaque"]++
    done = done REDACTED (is_tagging ? tag("", token) : "")
  }
  return done line
}

function has_opaque(text,    result) {
  if (("o" text) in known) return known["o" text]
  is_asking = 1; result = length(text) > LONGEST_LINE || mask_tokens(text) != text; is_asking = 0
  return remember("o" text, result)
}

# Applies the table's shapes to a line. `command` is what came before it in the same command.
function mask_shapes(text, command,    lower, has_rare, i) {
  lower = tolower(command " " text)
  # gawk compiles a pattern again whenever another has been used in the same place, so few are tried.
  has_rare = lower ~ RARE_HINT
  for (i = 1; i <= shapes; i++)
    if (is_rare[i] ? has_rare && lower ~ shape[i, "when"] : shape[i, "when"] == "" ? text ~ P["token"] : lower ~ P["name-hint"])
      text = hide_shape(text, i)
  return text
}

function hide_shape(text, i,    lead, trail, traits, seen, done, found, start, size, end, secret) {
  lead = "(" shape[i, "lead"] ")"; trail = shape[i, "trail"]; traits = shape[i, "traits"]
  seen = traits ~ /anycase/ ? tolower(text) : text
  while (match(seen, lead "(" shape[i, "hide"] ")" trail)) {
    start = RSTART; size = RLENGTH
    found = substr(seen, start, size)
    end = trail != "" && match(found, "(" trail ")$") ? RSTART - 1 : size
    match(substr(found, 1, end - 1), lead)
    secret = substr(text, start + RLENGTH, end - RLENGTH)
    done = done substr(text, 1, start + RLENGTH - 1)
    if (!is_harmless(secret) && (traits !~ /named/ || is_secret_name(name_in(substr(found, 1, RLENGTH)))) &&
      (shape[i, "unless"] == "" || found !~ shape[i, "unless"])) secret = hide(secret, substr(traits, 1, index(traits " ", " ") - 1))
    done = done secret substr(text, start + end, size - end)
    text = substr(text, start + size); seen = substr(seen, start + size)
  }
  return done text
}

function name_in(lead) { gsub(P["name-wrapping"], " ", lead); return last_word(lead) }

function last_word(text) {
  sub(/[^A-Za-z0-9]+$/, "", text)
  return match(text, /[A-Za-z0-9_.-]+$/) ? substr(text, RSTART) : ""
}

function tail(text) { return substr(text, length(text) > 300 ? length(text) - 299 : 1) }

# Whether a `value` field follows the name of a variable or a credential, as in a quoted pod spec.
function follows_secret_name(before,    name) {
  if (!match(before, /([Nn]ame|key)[\\"]* *[:=] *[\\"]*[A-Za-z0-9_.-]+[^A-Za-z0-9]*$/)) return 0
  name = last_word(before)
  return is_secret_name(name) || ((is_variable(name) || before ~ /env\\*": ?\[[^]]*$/) && !is_spared_variable(name))
}

# "failed to fetch token: unexpected status" is a sentence, and rules need it.
function is_prose(before, name, separator, rest, leads_line) {
  if (separator == ": " && (tolower(rest) ~ P["explanation"] || (!leads_line && rest ~ P["variable-name"]) || tolower(before name) ~ /unexpected token$/)) return 1
  return separator == ": " && (name ~ P["reason-name"] ||
    (!leads_line && (before ~ /\/$/ || tolower(name) ~ /^(token|(v1\.)?secret|credentials?|auth|authorization|signature)$/))) &&
    rest ~ /^([A-Za-z]+: |[A-Za-z][a-z]* [A-Za-z"']|unauthorized|denied|[0-9][0-9]?[0-9]? )/ && rest !~ /^(Bearer|Basic|Token|Digest|Negotiate) /
}

# example.test/auth:1.2 is an image, and token:8080 a host.
function is_reference(before, name, separator, rest) {
  return separator == ":" && rest !~ /^[["'\\]/ && name !~ /[A-Z]|pass|key([^s]|$)/ &&
    (before ~ /[\/:@]$/ || name ~ /auth$/ || rest ~ /^(v?[0-9][0-9.]*|latest)([^A-Za-z0-9]|$)/)
}

# `selector app=web,auth=proxy` is matched against labels, which are never masked.
function is_label(before, name, separator) {
  return separator == "=" && name ~ /(^|[_.-])(auth|token|secret|key)$/ &&
    before ~ /(selector|selects|labels?|labelled|(^| )-l)[ =]['"`(]?([A-Za-z0-9_.\/=!-]+, ?)*$/
}

function announces_secret(before, name, separator, rest, leads_line) {
  if (name ~ /^[Vv]alue$/ ? !follows_secret_name(tail(previous_line) " " before) : !is_secret_name(name)) return 0
  if (separator !~ /[:=]/ && (name !~ /^--?[A-Za-z]/ || before ~ /[A-Za-z0-9_.]$/ || rest ~ /^[\\"']*-/)) return 0
  return rest !~ /^([{]|<redacted>[;#])/ && !is_reference(before, name, separator, rest) &&
    !is_prose(before, name, separator, rest, leads_line) && !is_label(before, name, separator)
}

# The length of the value that `text` starts with: up to its closing quote, else up to `stop`.
# Sets opening to the quote, which is escaped when the text is itself inside a string.
function value_length(text, stop,    closing) {
  closing = opening = match(text, /^\[?\\*["']/) ? substr(text, 1, RLENGTH) : ""
  text = substr(text, length(opening) + 1)
  sub(/^\[/, "", closing)
  if (closing == "") return stop != "" && match(text, stop) ? RSTART - 1 : length(text)
  if (closing == "\"") return match(text, /^([^"\\]|\\.)+/) ? RLENGTH : 0
  return index(text, closing) ? index(text, closing) - 1 : length(text)
}

# password=x, "token": "x", --secret x, Authorization: x, and the like.
function mask_assignments(line,    text, at, margin, done, before, name, separator, leads_line, stop, size, value) {
  secret_block_indent = 0
  margin = match(line, /[^ \t<>#-]/) - 1
  text = line
  while (match(text, /[A-Za-z0-9_.-]+[\\"']* *(=>|:=|[:=])[ \t]*|-[A-Za-z0-9_.-]+([\\"']*, *| +)/)) {
    at = length(line) - length(text) + RSTART - 1
    done = done substr(text, 1, RSTART + RLENGTH - 1)
    name = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
    match(name, /^[A-Za-z0-9_.-]+/)
    separator = substr(name, RLENGTH + 1)
    name = substr(name, 1, RLENGTH)
    before = at > 300 ? substr(line, at - 299, 300) : substr(line, 1, at)
    leads_line = at <= margin
    if (!announces_secret(before, name, separator, text, leads_line)) continue

    if (leads_line && separator ~ /:/) stop = ""
    else if (tolower(name) ~ /authorization|cookie/) stop = "[]\"']"
    else stop = before ~ /[?&]$/ ? "[& \t\"']" : "[ \t\"]|'( |$)"
    size = value_length(text, stop)
    value = substr(text, length(opening) + 1, size)
    text = substr(text, length(opening) + size + 1)
    if (opening == "" && value ~ /^[|>][-+0-9]*$/) secret_block_indent = match(line, /[^ -]/)
    else if (!is_harmless(value)) {
      if (separator ~ /=/ && tolower(name) ~ /pass/) learn(value)
      value = hide(value, "credential")
      # A Terraform plan shows the old value and the new.
      if (match(text, /^" [^ ]*->[^ ]* "/)) {
        value = value substr(text, 1, RLENGTH)
        text = substr(text, RLENGTH + 1)
        size = match(text, /^([^"\\]|\\.)+/) ? RLENGTH : 0
        value = value hide(substr(text, 1, size), "credential")
        text = substr(text, size + 1)
      }
    }
    done = done opening value
  }
  return done text
}

function mask_pem(text,    done) {
  while (in_pem || match(text, /-----BEGIN [A-Z0-9 ]+-----/)) {
    if (!in_pem) {
      done = done substr(text, 1, RSTART - 1)
      text = substr(text, RSTART + RLENGTH)
      masked["pem"]++
    }
    done = done REDACTED
    if (in_pem = !match(text, /-----END [A-Z0-9 ]+-----/)) return done
    text = substr(text, RSTART + RLENGTH)
  }
  return done text
}

# A log's tail can start in the middle of a key.
function is_key_material(text) {
  sub(/[ \t]+$/, "", text); sub(/^\t+/, "", text)
  return length(text) == 64 && text ~ /^[A-Za-z0-9+\/]+$/ && text ~ /[G-Z]/
}

# The rules take quadratic time on one line, so the end of a huge one goes unread.
function shortened(line) {
  if (length(line) <= LONGEST_LINE + length(REDACTED)) return line
  line = substr(line, 1, LONGEST_LINE)
  return substr(line, 1, match(line, /[ ,][^ ,]*$/)) hide(line, "long-line")
}

function mask_by_name(line,    indent, content, round, before) {
  if (!match(line, /[^ ]/)) return line
  indent = substr(line, 1, RSTART - 1); content = substr(line, RSTART)
  if (secret_block_indent && RSTART > secret_block_indent) return indent hide(content, "credential")
  secret_block_indent = 0
  if (in_pem && !index(content, "-----END ") && (in_pem = content ~ /(^|[ \t"])[A-Za-z0-9+\/=]*[\\nr",]*$|Proc-Type|DEK-Info/))
    return indent REDACTED
  if (length(content) < 80 && is_key_material(content)) return indent hide(content, "pem")
  if (continued == "" && !suspicious(line)) return line
  line = indent mask_pem(content)
  line = shortened(line)
  # Masking one thing can uncover another.
  do {
    before = line
    line = mask_assignments(continued == "" ? mask_shapes(line, "") : substr(mask_shapes(" " line, continued), 2))
  } while (line != before && ++round < 4)
  return line
}

function mask_plain_line(line) {
  line = mask_by_name(line)
  return in_identifier ? line : mask_tokens(mask_known(shortened(line)))
}

# Colours would part a name from its value. They stay up to the first mark, so that a quote is still found on its line.
function mask_bare_line(line,    plain, result, at, start) {
  if (!index(line, "[") || line !~ P["colour"]) return mask_plain_line(line)
  plain = line
  gsub(P["colour"], "", plain)
  if ((result = mask_plain_line(plain)) == plain) return line
  at = index(result, REDACTED)
  result = substr(result, at)
  while (match(line, P["colour"]) && RSTART < at) {
    start = start substr(line, 1, RSTART + RLENGTH - 1)
    at -= RSTART - 1
    line = substr(line, RSTART + RLENGTH)
  }
  return start substr(line, 1, at - 1) result
}

function mask_line(line,    ending, masked_line) {
  if (match(line, /\r+$/)) { ending = substr(line, RSTART); line = substr(line, 1, RSTART - 1) }
  previous_line = masked_line = mask_bare_line(line)
  continued = line ~ /\\$/ ? substr(continued line, 1, 1000) : ""
  return masked_line ending
}

function mask_text(text,    lines, count, i, result) {
  if (("t" text) in known) return text
  count = split(text, lines, "[\n]")
  for (i = 1; i <= count; i++) lines[i] = mask_line(lines[i])
  in_pem = secret_block_indent = 0
  previous_line = continued = ""
  result = join(lines, 1, count, "\n")
  if (result == text && !in_identifier) remember("t" text, 1)
  return result
}

function is_whole(text, name) { return text ~ "^(" P[name] ")$" }

# The first `setting` that stands alone in a connection string, with `;` after it.
function connection_setting(value, name) {
  return match(" " value " ", "[; ](" P[name] ")[; ]") ? substr(value, RSTART, RLENGTH - 2) ";" : ""
}

function kept_of_url(scheme, rest,    after, user) {
  if (match(rest, /[\/?#;]/)) { after = substr(rest, RSTART); rest = substr(rest, 1, RSTART - 1) }
  if (match(rest, /^.*@/)) { user = REDACTED "@"; rest = substr(rest, RLENGTH + 1) }
  # With a later @, what looks like a host may be part of a password.
  if (index(after, "@") || !is_whole(rest, "hosts")) return scheme REDACTED
  return scheme user rest (length(after) > 1 ? substr(after, 1, 1) REDACTED : after)
}

# What a diagnosis needs of a variable's value, with a mark for all else.
function kept_of_env(name, value,    lower, is_plain, is_address, start, rest, host) {
  lower = tolower(name)
  is_plain = lower !~ P["risky-variable"]
  is_address = lower ~ P["address-variable"] && !is_secret_name(name)
  if (is_harmless(value) || (is_address && is_whole(value, "hosts"))) return value
  if (value ~ P["number"] && lower ~ P["number-variable"]) return value
  if (is_plain && (value ~ P["plain-setting"] || value ~ P["evident-host"])) return value
  if (match(value, P["scheme"])) return kept_of_url(substr(value, 1, RLENGTH), substr(value, RLENGTH + 1))
  if (match(value, "@tcp[(](" P["hosts"] ")[)]")) return REDACTED substr(value, RSTART, RLENGTH) "/" REDACTED
  if ((is_plain || is_address) && match(value, "^(" P["sockets"] ")")) {
    start = substr(value, 1, RLENGTH); rest = substr(value, RLENGTH + 1)
    if (rest == "") return value
    if (rest ~ /^(\/[^@]*$|,[A-Za-z]+=|,<redacted>$)/) return start substr(rest, 1, 1) REDACTED
  }
  if ((host = connection_setting(value, "host-setting")) != "") return host connection_setting(value, "port-setting") REDACTED
  if (is_plain && match(value, P["heap-option"])) return RLENGTH == length(value) ? value : substr(value, RSTART, RLENGTH) " " REDACTED
  return REDACTED
}

function password_of_url(login) { return substr(login, index(login, ":") + 1) }

function mask_env(name, value,    question, kept) {
  if (is_spared_variable(name)) return mask_text(value)
  if ((question = "e" name "=" value) in known) kept = known[question]
  else kept = remember(question, (kept = kept_of_env(name, untagged(value))) ~ P["not-an-address"] || has_opaque(kept) ? REDACTED : kept)
  if (kept == untagged(value)) return value
  masked["env"]++
  if (tolower(name) ~ /pass|pw/ || value ~ P[is_secret_name(name) ? "password-like" : "passphrase"]) learn(value)
  else if (match(value, /:\/\/[^\/:@]*:[^@]+@/)) learn(password_of_url(substr(value, RSTART + 3, RLENGTH - 4)))
  return kept tag(name, value)
}

# For each open map or list: the key it is under, and what it has said about itself so far.
BEGIN { depth = 0 }

function enter(key) {
  under[++depth] = key
  # Unlike an object's labels, an alert's may hold any text, such as a URL with a password.
  kept_whole[depth] = kept_whole[depth - 1] || (is_kept_whole(key) && !(has_alerts && key == "labels" && under[depth - 1] != "metadata"))
  kind[depth] = pair_name[depth] = patch_path[depth] = program[depth] = last_argument[depth] = ""
}

# The field that a key stands for. The `value` of a JSON patch stands for the end of its path.
function field_meant(key,    path) {
  if (key != "value") return key
  path = patch_path[depth]
  # Until its path is known, a patch may be of a Secret.
  if (path ~ /^(op$|\/(data|stringData|binaryData)(\/|$))/ || (path == "" && under[depth] ~ /^request(Object)?$/)) return "data"
  if (path == "") return key
  if (path ~ /\/(labels|matchLabels|selector|nodeSelector)\//) return "labels"
  if (path ~ /\/(env|httpHeaders)\/[0-9]+\/value$/) return "patched-value"
  sub(/\/([0-9]+|-)$/, "", path); sub(/^.*\//, "", path); gsub(/~1/, "/", path)
  return path
}

# What has no kind may be a Secret.
function holds_data(object_kind) { return object_kind == "" || object_kind == "Secret" || object_kind == "ConfigMap" }

function is_kept_setting(key, value) {
  return (key ~ P["range-key"] && value ~ P["range-value"]) || (key ~ P["switch-key"] && value ~ P["switch-value"]) ||
    (key ~ P["file-key"] && value ~ P["file-value"])
}

# One value under `data`, once the object's kind is known.
function mask_data(object_kind, key, value) {
  if (!holds_data(object_kind) && is_kept_whole(key)) return value
  if (!holds_data(object_kind)) return is_secret_name(key) && !is_harmless(value) ? hide(value, "credential") : mask_string(value, key)
  if (object_kind == "ConfigMap" && is_kept_setting(key, value)) return mask_text(value)
  if (value == "" || is_hidden(value)) return value
  if (object_kind == "" && key == "resultType" && value ~ P["result-type"]) return value
  return hide(value, object_kind == "ConfigMap" ? "config-data" : "secret-data") tag(key, value)
}

function mask_string(value, key) {
  if (value ~ /^[ \n]*([{][ \n]*"|\[[ \n]*["{])/ && value ~ /[]}][ \n]*$/) return mask_json(value, key ~ /node-args$/ ? "args" : "")
  if (!is_identifier(key)) return mask_text(value)
  if (!suspicious(value)) return value
  in_identifier = 1; value = mask_text(value); in_identifier = 0
  return value
}

# An item of a list, as an argument of the command that the items before it began.
function mask_argument(value, list,    flag, command, name, rest, result) {
  flag = last_argument[depth]; command = program[depth - 1]
  last_argument[depth] = value ~ /^--?[A-Za-z0-9_.-]+$/ && length(value) < 64 ? value : ""
  if (list !~ /^(args|command)$/) command = ""
  else if (length(command) < 1000 && value !~ /[ \n]/) program[depth - 1] = command " " value
  if (flag != "" && is_secret_name(flag) && value !~ /^--/ && !is_harmless(value)) return hide(value, "credential")
  if (command != "" && value ~ /^[^-]/ && command ~ "(" P["takes-secret"] ")$" && !is_harmless(value)) return hide(value, "credential")
  if (list ~ /^(args|command|env)$/ && match(value, /^[A-Za-z0-9_.-]+=/)) {
    name = substr(value, 1, RLENGTH - 1); rest = substr(value, RLENGTH + 1)
    if (list == "env") return name "=" mask_env(name, rest)
    # In an argument of its own, a value runs to the end, spaces and all.
    if (is_secret_name(name) && !is_harmless(rest) && !index(rest, " -")) return name "=" hide(rest, "credential")
  }
  flag = flag ~ /^(-[A-Za-z]|--(proxy-)?user)$/ ? " " flag " " : " "
  if ((flag != " " || value ~ /^-[A-Za-z]./) && match(value, /^[^ \n]+/) && suspicious(command flag value)) {
    name = substr(value, 1, RLENGTH)
    result = substr(mask_shapes(flag name, command), length(flag) + 1)
    if (result != name && index(result, REDACTED) && !index(name, "://")) return substr(result, 1, index(result, REDACTED) - 1) REDACTED
  }
  return is_secret_name(list) && !is_harmless(value) ? hide(value, "credential") : mask_string(value, list)
}

# One string of a document. `key` is empty for an item of a list.
function mask_value(value, key,    parent, name) {
  parent = under[depth]
  if (kept_whole[depth]) return value
  if (key == "") return mask_argument(value, parent)
  if (key == "kind") kind[depth] = value
  if (key == "name" || key == "Key" || key == "Name" || (key == "key" && parent == "items")) pair_name[depth] = value
  if (key == "op" && patch_path[depth] == "" && value ~ /^(add|replace|test)$/) patch_path[depth] = "op"
  if (key == "path" && (patch_path[depth] == "op" || parent ~ /^request(Object)?$/)) patch_path[depth] = value
  if (key == "value" && (key = field_meant(key)) == "data") return mask_data("", last_word(patch_path[depth]), value)
  if (key == "patched-value") return mask_env("", value)
  if (is_kept_whole(key)) return value

  name = key ~ /^[Vv]alue$/ ? pair_name[depth] : key
  if (is_env(parent) && (key ~ /^[Vv]alue$/ || is_variable(key))) return mask_env(name, value)
  if (key ~ P["manifest-copy"]) {
    # kubectl's copy stays on a Service, where it shows the selector before an edit.
    if (kind[depth - 2] != "Service" || key !~ /^kubectl/) return hide(value, "last-applied")
  } else if (key == "value" && parent == "httpHeaders") {
    if (tolower(name) !~ P["plain-header"] && !is_harmless(value)) return hide(value, "credential")
  } else if (parent == "masterAuth" || name ~ P["bootstrap-data"] || is_secret_name(name) || (key == "value" && is_secret_name(parent))) {
    if (!is_harmless(value)) return hide(value, "credential")
  }
  return mask_string(value, key)
}

# Terraform's own marks for what is sensitive. They follow the values that they mark, so this reads a JSON document's
# tokens twice: once for the marks, and once to hide what they point at.

# `path` is that of a scalar, with SUBSEP before each step.
function note_mark(path, token, marks,    start, field) {
  if (match(path, SUBSEP "terraform_version$")) {
    marks[substr(path, 1, RSTART) "variables"]
    marks["defaults"]
  } else if (path ~ SUBSEP "sensitive_attributes" SUBSEP "[0-9]+" SUBSEP "0" SUBSEP "value$") {
    marks[substr(path, 1, index(path, SUBSEP "sensitive_attributes")) "attributes" SUBSEP unquote(token)]
  } else if (token ~ /^true/ && match(path SUBSEP, SUBSEP "((before|after)_sensitive|sensitive_values|sensitive)" SUBSEP)) {
    start = substr(path, 1, RSTART); field = substr(path, RSTART + 1, RLENGTH - 2)
    path = substr(path, RSTART + RLENGTH - 1)
    marks[start (field == "sensitive" ? "value" : field == "sensitive_values" ? "values" : substr(field, 1, length(field) - 10)) path]
  }
}

function is_marked(path, marks) {
  if ("defaults" in marks && path ~ SUBSEP "root_module" SUBSEP "variables" SUBSEP "[^" SUBSEP "]*" SUBSEP "default") return 1
  while (!(path in marks)) if (!sub(SUBSEP "[^" SUBSEP "]*$", "", path)) return 0
  return 1
}

function hide_sensitive(tokens, count,    pass, i, token, level, path, step, is_list, wants_key, marks) {
  for (pass = 1; pass <= 2; pass++) {
    level = 0
    for (i = 1; i <= count; i++) {
      if ((token = tokens[i]) == "{" || token == "[") {
        path[level + 1] = level ? path[level] SUBSEP step[level] : ""
        step[++level] = 0; is_list[level] = token == "["; wants_key = token == "{"
      } else if (!level || token ~ /^[ \t\r\n:]/) continue
      else if (token == "}" || token == "]") level--
      else if (token == ",") { if (!(wants_key = !is_list[level])) step[level]++ }
      else if (wants_key) { step[level] = unquote(token); wants_key = 0 }
      else if (pass == 1) note_mark(path[level] SUBSEP step[level], token, marks)
      else if (token !~ /^(null|true|false|"")/ && is_marked(path[level] SUBSEP step[level], marks)) tokens[i] = quote(hide(unquote(token), "credential"))
    }
  }
}

# The length of the token that `text` starts with. Bare words make this fit YAML's flow style too.
function token_length(text, outside) {
  if (match(text, /^[ \t\r\n]+/)) return RLENGTH
  if (outside && text !~ /^([{]|\[[]["'{ \t\r\n])/ && match(text, /^[^\n]+/)) return RLENGTH
  if (text ~ /^[][{}:,]/) return 1
  if (text ~ /^["']/) return match(text, /^("([^"\\]|\\.)*"|'([^']|'')*')/) ? RLENGTH : length(text)
  match(text, /^(#[^\n]*|([^][{}:,\r\n]|:[^][{}, \r\n"])+)/)
  return RLENGTH
}

# Masks the `data` of the map that is closing. `list` names its values' places in `out`.
function hide_json_data(list, data, out,    places, i, value, result) {
  for (i = list == "" ? 0 : split(list, places, " "); i > 0; i--) {
    value = data[places[i], "value"]
    result = mask_data(kind[depth], data[places[i], "key"], value)
    if (result != value) out[places[i]] = quote(result)
  }
}

# Changes only the values that it masks, so layout and line numbers stay.
function mask_json(text, key,    base, pieces, last, taken, window, size, out, count, token, first, is_map, wants_key, data_values, data, value, result) {
  base = depth
  if (!depth) has_alerts = index(text, "\"alertname\"")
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
      enter(key == "" && depth > base ? under[depth] : field_meant(key))
      wants_key = is_map[depth] = token == "{"
      data_values[depth] = key = ""
    } else if (first ~ /[ \t\r\n]/) {
      continue
    } else if (depth == base || first == "#") {
      out[count] = mask_line(token)
    } else if (token == "}" || token == "]") {
      # `kind` can come after `data`, so only now is it known whether this was a Secret.
      hide_json_data(data_values[depth], data, out)
      depth--
      key = ""
    } else if (token == "," || token == ":") {
      wants_key = token == "," && is_map[depth]
    } else if (wants_key) {
      key = unquote(token)
    } else if (token !~ /^(null|true|false) *$/) {
      sub(/ +$/, "", token)
      value = unquote(token)
      if (is_map[depth] && is_data(under[depth])) {
        data_values[depth - 1] = data_values[depth - 1] " " count
        data[count, "key"] = key; data[count, "value"] = value
        continue
      }
      result = mask_value(value, is_map[depth] ? key : "")
      if (result != value) out[count] = quote(result)
    }
  }
  # A text that was cut off never said what it was.
  for (; depth > base; depth--) hide_json_data(data_values[depth], data, out)
  if (text ~ /sensitive|terraform_version/) hide_sensitive(out, count)
  return join(out, 1, count, "")
}

BEGIN {
  for (i = split(",kind,name,op,path,value,data,stringData,binaryData,kube-env,user-data,user_data,startup-script", names, ","); i; i--)
    ALWAYS_READ[names[i]] = 1
}

# A scalar can span lines, so its lines are held until one is indented no deeper than held_column.
function hold(line, value_start, key, column) {
  held[held_count = 1] = line
  held_start = value_start; held_key = key; held_column = column
}

# `kind` can come after `data`, so output waits until it is known.
function emit(text) {
  if (data_column == "") print text
  else waiting[++waiting_count] = text
}

function release_data(    i, result) {
  for (i = 1; i <= waiting_count; i++) {
    if (!(i in data_key)) { print waiting[i]; continue }
    if (data_key[i] == "") result = holds_data(kind[data_depth]) ? hide(data_value[i], "secret-data") : mask_text(data_value[i])
    else result = mask_data(kind[data_depth], data_key[i], data_value[i])
    print (result == data_value[i] ? waiting[i] : data_head[i] yaml_string(result))
    delete data_key[i]
  }
  waiting_count = 0
  data_column = ""
}

function yaml_string(text) { return is_hidden(text) ? text : quote(text) }

# Sets block_indent.
function block_value(    lines, i) {
  block_indent = ""
  for (i = 2; i <= held_count; i++)
    if (match(held[i], /[^ ]/) && (block_indent == "" || RSTART <= block_indent)) block_indent = RSTART - 1
  for (i = 2; i <= held_count; i++) lines[i] = substr(held[i], block_indent + 1)
  return join(lines, 2, held_count, "\n")
}

function as_block(text,    lines, count, i) {
  count = split(text, lines, "[\n]")
  for (i = 1; i <= count; i++) if (lines[i] != "") lines[i] = sprintf("%" block_indent "s", "") lines[i]
  return held[1] "\n" join(lines, 1, count, "\n")
}

function folded_value(    pieces, i, text) {
  text = substr(held[1], held_start)
  for (i = 2; i <= held_count; i++) { pieces[i] = held[i]; sub(/^[ \t]+/, "", pieces[i]) }
  if (held_count > 1) {
    text = text "\n" join(pieces, 2, held_count, "\n")
    sub(/\n+$/, "", text)
    if (text ~ /^"/) { gsub(/\\\\/, "\002", text); gsub(/\\\n/, "", text); text = replace(text, "[\002]", "\\\\") }
    gsub(/\n\n/, "\003", text); gsub(/\n/, " ", text); gsub(/\003/, "\n", text)
  }
  if (text !~ /^["']/) return text ~ /^(null|true|false)$/ ? "" : text
  if (text ~ /^".*[^\\]"$/) return unquote(text)
  return unquote(match(text, /^("([^"\\]|\\.)*"|'([^']|'')*')/) ? substr(text, 1, RLENGTH) : text substr(text, 1, 1))
}

# Whether the held scalar can pass unread, as most do.
function is_plainly_harmless(    size) {
  if (held_count > 1 || always_inspect[depth] || held_key in ALWAYS_READ || patch_path[depth] != "") return 0
  size = length(held[1]) - held_start
  if ((size >= 63 && size <= 65) || index(held[1], "\\") || suspicious(held[1])) return 0
  if (!(held_key in identifies)) identifies[held_key] = is_identifier(held_key)
  return (identifies[held_key] && held[1] !~ /[[{]/) || !has_opaque(substr(held[1], held_start))
}

function release_scalar(    head, first, text, is_block, value, result) {
  if (is_plainly_harmless()) { held_count = 0; return emit(held[1]) }
  if (match(substr(held[1], held_start), /^ *([&!][^ ]* +)*/)) held_start += RLENGTH
  head = substr(held[1], 1, held_start - 1)
  first = substr(held[1], held_start, 1)
  text = join(held, 1, held_count, "\n")
  is_block = first == "|" || first == ">"
  value = is_block ? block_value() : first == "{" || first == "[" ? substr(text, held_start) : folded_value()
  if (is_data(under[depth]) || (is_data(held_key) && first == "{" && value != "{}")) {
    data_key[waiting_count + 1] = is_data(under[depth]) ? held_key : ""
    data_value[waiting_count + 1] = value; data_head[waiting_count + 1] = head
  } else if (first == "{" || first == "[") {
    text = head mask_json(value, held_key != "" ? held_key : depth ? under[depth] : "-")
  } else if ((result = mask_value(value, held_key)) != value) {
    text = is_block && !is_hidden(result) ? as_block(result) : head yaml_string(result)
  }
  held_count = 0
  emit(text)
  if (held_key == "kind" && data_column != "" && depth == data_depth) release_data()
}

function open_block(key, column) {
  key = field_meant(key)
  if (is_kept_whole(key) && !is_data(under[depth])) { kept_indent = sprintf("%" (column + 1) "s", ""); return }
  enter(key)
  block_column[depth] = column
  always_inspect[depth] = key ~ /^(annotations|httpHeaders|masterAuth|Tags|items|request|requestObject)$/ || is_env(key) || is_data(key)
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
  if (column < 0 || rest ~ /^#/) return emit(mask_line(line))
  if (dash = match(rest, /^(- +)+/)) { column += RLENGTH; rest = substr(rest, RLENGTH + 1) }
  if (rest ~ /^---/ && !column) dash = 1

  if (data_column != "" && column < data_column + dash) release_data()
  while (depth && block_column[depth] >= column) depth--
  if (dash) kind[depth] = pair_name[depth] = patch_path[depth] = program[depth] = ""
  was_opened = just_opened
  just_opened = 0

  if (rest !~ /^["'{[?:]/) key_end = index(rest " ", ": ")
  else if (rest ~ /^\? /) { long_key = unquote(substr(rest, 3)); return emit(line) }
  else if (match(rest " ", /^("([^"\\]|\\.)*"|'([^']|'')*')?: /)) key_end = RLENGTH - 1

  if (!key_end) {
    if (dash && column) hold(line, column + 1, "", column - 2)
    else if (was_opened) { depth--; hold(line, column + 1, under[depth + 1], block_column[depth + 1]) }
    else if (!depth && rest ~ /^[{[]/) hold(line, column + 1, "", -1)
    else emit(mask_line(line))
    return
  }
  key = key_end == 1 ? long_key : unquote(substr(rest, 1, key_end - 1))
  if (data_column == "" && is_data(field_meant(key))) { data_column = column; data_depth = depth }
  if (substr(rest, key_end + 1) !~ /^( +[&!][^ ]*)* *( #.*)?$/) return hold(line, column + key_end + 2, key, column)
  emit(line)
  open_block(key, column)
}
END_OF_TEXT

define AWK_NUMBER_TAGS <<'END_OF_TEXT'
# Replaces the hash in each tag by a serial number, which says nothing about the value.
# The file in TAGS keeps the numbers from one list to the next.
BEGIN {
  file = ENVIRON["TAGS"]; start = "#" run "-h"
  while ((getline hash < file) > 0) number[hash] = ++count
  close(file)
}
{
  line = $0; done = ""
  while ((at = index(line, start)) && match(substr(line, at + length(start), 20), /^[0-9]+x[0-9]+/)) {
    hash = substr(line, at + length(start), RLENGTH)
    if (!(hash in number)) { number[hash] = ++count; print hash >> file }
    done = done substr(line, 1, at - 1) "#" run "-" number[hash]
    line = substr(line, at + length(start) + RLENGTH)
  }
  print done line
}
END_OF_TEXT

# `inquest collect` names itself here, and then masks lists, logs and records, much faster than awk.
binary=${INQUEST_COLLECT_BINARY:-}
mask_key=''

# The run's name, then a secret that is never stored. With it, masked values get tags that tell them apart.
choose_mask_key() {
  mask_key="$(od -An -N2 -tx1 /dev/urandom | tr -d ' \n') $(od -An -N16 -tu4 /dev/urandom | tr '\n' ' ')"
  export MASK_KNOWN=$work/known
}

# mask yaml|json|lines|text|log: stdin to stdout. `lines` is one JSON document a line, and `log` is text with timestamps.
mask() {
  local main
  if [[ $1 == log ]] && $unmasked_logs; then cat; return; fi
  if [[ ($1 == lines || $1 == log) && -n $binary ]]; then MASK_KEY=$mask_key "$binary" collect --filter "$1"; return; fi
  # shellcheck disable=SC2016 # awk, not shell
  case $1 in
    text) main='{ print mask_line($0) }' ;;
    log) main='{ n = match($0, /^[-0-9]+T[-+0-9:.Z]+ /) ? RLENGTH : 0; print substr($0, 1, n) mask_line(substr($0, n + 1)) }' ;;
    lines) main='{ print mask_json($0, "") }' ;;
    json) main='{ input[NR] = $0 } END { if (NR) print mask_json(join(input, 1, NR, "\n"), "") }' ;;
    yaml) main='
      kept_indent != "" { if (index($0, kept_indent) == 1) { emit($0); next } kept_indent = "" }
      { mask_yaml_line($0) }
      END { if (held_count) release_scalar(); release_data() }' ;;
  esac
  MASK_TABLE=$MASK_TABLE MASK_KEY=$mask_key awk -v "format=$1" "$main
$AWK_STRINGS $AWK_MASK"
}

# number_tags FILE
number_tags() {
  grep -q "#${mask_key%% *}-h" "$1" || return 0
  TAGS=$work/tags awk -v "run=${mask_key%% *}" "$AWK_NUMBER_TAGS" <"$1" >"$1.numbered" && mv "$1.numbered" "$1"
}

# ==== preflight ======================================================================================

check_attachments() {
  local file names=/
  for file in ${attachments[@]+"${attachments[@]}"}; do
    [[ -f $file && -r $file ]] || die "cannot attach '$file': not a readable file"
    [[ ${file##*/} != *[[:cntrl:]]* ]] || die "cannot attach '$file': its name has a control character"
    [[ $names != */"${file##*/}"/* ]] || die "cannot attach '$file': another attachment has the same name"
    ! grep -q '^AGE-SECRET-KEY-1' -- "$file" || die "cannot attach '$file': it holds a private key"
    [[ ! $file -ef $output ]] || die "the output would replace the attachment '$file'"
    (($(tr -dc '\000' <"$file" | wc -c) == 0)) ||
      die "cannot attach '$file': binary and UTF-16 files cannot be masked; save it as UTF-8 text"
    [[ $(head -c 65536 <"$file") != *'""auditID'* ]] || die "cannot attach '$file': an audit log in CSV cannot be masked; export it as JSON"
    names=$names${file##*/}/
  done
}

choose_output() {
  [[ $output != - ]] || die '-o needs a file: a bundle is not written to stdout'
  [[ -n $output ]] || output=inquest-$(date -u +%Y%m%dT%H%M%SZ).tar.zst${recipients[*]+.age}
  [[ $output != -* ]] || output=./$output
  compressor=zstd
  if [[ ${output%.age} == *.gz || ${output%.age} == *.tgz ]]; then
    compressor=gzip
  elif ! have zstd; then
    compressor=gzip
    [[ $output != *.zst ]] || output=${output%.zst}.gz
    [[ $output != *.zst.age ]] || output=${output%.zst.age}.gz.age
    say 'zstd is not installed; using gzip.'
  fi
}

is_output_taken() { ! $force && [[ -e $output || -L $output ]]; }

# Not even --force replaces a file that the collector reads. `-ef` sees through links.
check_output() {
  local file configs
  [[ ! -e $output || -f $output ]] || die "cannot write '$output': it exists and is not a regular file"
  IFS=: read -r -a configs <<<"${KUBECONFIG:-}:${HOME:-}/.kube/config"
  for file in "$kubeconfig" "${configs[@]}"; do
    [[ ! $output -ef $file ]] || die 'the output would replace the kubeconfig'
  done
  for file in ${recipients[@]+"${recipients[@]}"}; do
    [[ ! $output -ef $file ]] || die "the output would replace the key '$file'"
  done
  [[ ! $output -ef $0 && ! $output -ef $binary ]] || die 'the output would replace the collector itself'
  $dry_run || ! is_output_taken || die "'$output' exists already; choose another name, or give --force to replace it"
}

check_tools() {
  local tool error
  have "$kubectl" || die 'kubectl is not installed, or not on PATH, and neither is oc'
  for tool in awk tar "$compressor"; do
    have "$tool" || die "$tool is not installed, or not on PATH"
  done
  have sha256sum || have shasum || die 'neither sha256sum nor shasum is installed'
  [[ -n ${recipients[*]-} ]] || return 0
  ! grep -qs AGE-SECRET-KEY-1 -- "${recipients[@]}" ||
    die "--encrypt-to needs a public key, and this file holds a private one; 'age-keygen -y FILE' prints the public key"
  have age || die '--encrypt-to needs age, which is not installed, or not on PATH; see https://age-encryption.org'
  error=$(encrypt </dev/null 2>&1 >/dev/null) || die "cannot encrypt to that recipient: $(head -n 1 <<<"$error" | mask text)"
}

print_context() {
  "$kubectl" config view --minify ${kubectl_options[@]+"${kubectl_options[@]}"} \
    -o 'jsonpath={range .contexts[0]}{.name}{"\n"}{.context.cluster}{"\n"}{.context.namespace}{"\n"}{end}{.clusters[0].cluster.server}'
}

# Reads the kubeconfig only. Cloud CLIs name the cluster entry, which outlives a renamed context.
identify_cluster() {
  local fields name server project location cluster
  [[ -z $kubeconfig || -r $kubeconfig ]] || die "cannot read the kubeconfig '$kubeconfig'"
  [[ -z $kubeconfig ]] || kubectl_options+=("--kubeconfig=$kubeconfig")
  [[ -z $context ]] || kubectl_options+=("--context=$context")
  if ! fields=$(print_context 2>/dev/null); then
    # Inside a pod, or with --server, kubectl needs no kubeconfig.
    [[ -n ${KUBERNETES_SERVICE_HOST:-}$other_server && -z $context$kubeconfig ]] ||
      die "no cluster to collect: $(print_context 2>&1 | mask text)"
    fields=''
  fi
  { IFS= read -r name; IFS= read -r cluster_entry; IFS= read -r context_namespace; IFS= read -r server; } <<<"$fields"
  server=${other_server:-$server}
  server=${server#*://} path_prefix=''
  [[ $server != */?* ]] || path_prefix=/${server#*/}
  path_prefix=${path_prefix%/}
  # Pinned, so that `kubectl config use-context` elsewhere cannot mix two clusters in one bundle.
  [[ -n $context || -z $name ]] || kubectl_options+=("--context=$name")
  # The context then gives only the user, and its name would be that of another cluster.
  [[ -z $other_cluster$other_server ]] || name=${other_server:-$other_cluster} cluster_entry=$name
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

# ==== calls ==========================================================================================

# A call is one read, run in the background, that ends as one entry of the manifest.
# Its files are $work/calls/ID.*; a kept answer moves to $work/snapshot.

call_count=0 done_count=0 log_bytes=0 running='' last_status='' last_error='' last_reason=''
call_resource=() call_namespace=() call_file=() call_command=() call_started=()
call_pid=() call_limit=() call_deadline=() call_progress=() call_verdict=() call_limit_option=()

interrupted() { [[ -e $work/interrupted ]] || ! kill -0 $$ 2>/dev/null; }

# Runs a call's command where the time limit can stop it.
run() {
  local status=127
  if have "$1"; then
    # kubectl spends a fifth of a short read on collecting garbage.
    LC_ALL=$user_locale GOGC=${GOGC:-400} "$@" &
    echo $! >"$files.pid"
    wait $! 2>/dev/null
    status=$?
    : >"$files.pid"
  else
    echo "$1 is not installed, or not on PATH" >&2
  fi
  echo "$status" >"$files.exit"
  return "$status"
}

# A reader runs a command, and leaves its masked answer in $files.out. This is the plainest.
# read_masked FORMAT COMMAND...
read_masked() { run "${@:2}" | MASK_COUNTS=$files.counts mask "$1" >"$files.out"; }

mask_errors() {
  local first
  IFS= read -r first || [[ -n $first ]] || return 0
  { printf '%s\n' "$first"; cat; } | mask text | tail -n 20 | cut -c1-1000
}

# in_background FILES READER COMMAND...: errors go through the masker too, on their way to the disk.
in_background() {
  local files=$1
  # shellcheck disable=SC2086 # a reader and its arguments
  { { $2 "${@:3}" && : >"$files.whole"; } 2>&1 | mask_errors >"$files.err"; } </dev/null >/dev/null 2>&1 &
}

# classify EXIT STDERR. gcloud can print [] and exit 0 when denied, with only a warning.
classify() {
  if [[ $1 == 0 && $2 != *'Some requests did not succeed'* ]]; then
    last_status=ok
    return
  fi
  case $2 in
    *'(Forbidden)'* | *' is forbidden'* | *PERMISSION_DENIED* | *code=403* | *[Pp]ermission*[Dd]enied*resource* | \
      *Required*permission* | *AccessDenied* | *UnauthorizedOperation* | *AuthorizationFailed*) last_status=denied ;;
    *) last_status=failed ;;
  esac
}

# record ID EXIT: writes the entry, from last_status and last_error, and keeps a good answer.
record() {
  local id=$1 files=$work/calls/$1 file='' size=null hash='' entry folder=$work/snapshot entries=$work/entries
  done_count=$((done_count + 1))
  # What a watch records waits for the last snapshot.
  [[ ${call_file[id]} != watch/* ]] || folder=$work/late entries=$work/late/entries
  if [[ $last_status == ok || $last_status == partial ]]; then
    file=${call_file[id]}
    [[ -n $file ]] || return 0
    if [[ -s $files.counts ]]; then
      number_tags "$files.out" || die "cannot write in $work"
      cat "$files.counts" >>"$work/masked"
    fi
    size=$(($(wc -c <"$files.out"))) hash=$(sha256 <"$files.out")
    [[ ${call_resource[id]} != logs ]] || log_bytes=$((log_bytes + size))
    { { [[ $file != */* ]] || mkdir -p "$folder/${file%/*}"; } && mv "$files.out" "$folder/$file"; } || die "cannot write in $work"
  fi
  clock
  to_json "${call_resource[id]}"; entry="\"resource\":$json"
  to_json "${call_namespace[id]}"; entry="$entry,\"namespace\":$json,\"command\":[${call_command[id]}]"
  entry="$entry,\"started\":\"${call_started[id]}\",\"finished\":\"${now:0:19}Z\",\"exit\":$2,\"status\":\"$last_status\""
  to_json "${last_reason:-the read stopped early, so its oldest part is missing}"
  [[ $last_status != partial ]] || entry="$entry,\"reason\":$json"
  to_json "$last_error"; [[ -n $last_error ]] || json='""'
  entry="$entry,\"stderr\":$json,\"size\":$size"
  to_json "$hash"
  printf '%s\n%s\n' "$file" "$entry,\"sha256\":$json" >>"$entries" || die "cannot write in $work"
  printf '%s %s %s %s\n' "$last_status" "${call_resource[id]}" "${call_namespace[id]:--}" \
    "${last_reason:-${last_error##*$'\n'}}" >>"$work/snapshot-outcomes"
  last_reason=''
}

finish_call() {
  local id=$1 files=$work/calls/$1 code=1
  [[ ! -s $files.exit ]] || read -r code <"$files.exit"
  last_error=''
  [[ ! -s $files.err ]] || last_error=$(<"$files.err")
  classify "$code" "$last_error"
  [[ $last_status != ok || -e $files.whole ]] || last_status=failed
  # A reader that knows better leaves "STATUS REASON".
  [[ ! -s $files.verdict ]] || read -r last_status last_reason <"$files.verdict"
  if [[ $last_status == failed ]] && interrupted; then call_verdict[id]=interrupted; fi
  case ${call_verdict[id]} in
    timeout) last_status=timeout code=124 last_error="${last_error:+$last_error$'\n'}no answer within the time limit (${call_limit_option[id]})" ;;
    interrupted) last_status=interrupted code=130 ;;
  esac
  # Each line of an audit log stands alone.
  if [[ $last_status != ok && ${call_file[id]} == audit/* && -s $files.out ]] && ! kill -0 "${call_pid[id]}" 2>/dev/null; then
    last_status=partial
  fi
  record "$id" "$code"
}

poll_calls() {
  local id pid progress objects shown='' still_running=''
  for id in $running; do
    if ! kill -0 "${call_pid[id]}" 2>/dev/null || { [[ -n ${call_verdict[id]} ]] && ((SECONDS > call_deadline[id])); }; then
      finish_call "$id"
      continue
    fi
    still_running="$still_running $id"
    [[ -z ${call_verdict[id]} ]] || continue
    # Each page has the whole time limit.
    if read -r progress 2>/dev/null <"$work/calls/$id.progress" && [[ $progress != "${call_progress[id]}" ]]; then
      call_progress[id]=$progress call_deadline[id]=$((SECONDS + call_limit[id]))
    fi
    objects=${call_progress[id]%% *}
    shown=${shown:-${call_resource[id]:0:40}${objects:+: $objects objects}}
    if { interrupted || ((SECONDS > call_deadline[id])); } && read -r pid 2>/dev/null <"$work/calls/$id.pid"; then
      if interrupted; then call_verdict[id]=interrupted; else call_verdict[id]=timeout; fi
      call_deadline[id]=$((SECONDS + 10))
      kill_tree "$pid"
    fi
  done
  running=$still_running
  [[ -z $clear_line || -z $shown ]] || printf '%s  %d calls done, reading %s' "$clear_line" "$done_count" "$shown" >&2
}

# wait_for_calls [N]: until at most N are running.
wait_for_calls() {
  local spaces
  while poll_calls; spaces=${running//[0-9]/}; ((${#spaces} > ${1:-0})); do pause; done
}

# new_call RESOURCE NAMESPACE FILE COMMAND...
new_call() {
  local id=$((call_count += 1)) word command=''
  clock
  call_resource[id]=$1 call_namespace[id]=$2 call_file[id]=$3 call_started[id]=${now:0:19}Z call_verdict[id]='' call_progress[id]=''
  shift 3
  for word; do
    [[ $word != --token=* ]] || word='--token=<redacted>'
    to_json "$word"
    command=$command,$json
  done
  call_command[id]=${command#,}
}

# call RESOURCE NAMESPACE FILE READER COMMAND...
# With no FILE it is a look-up: the answer stays in $work/calls/ID.out and only a failure is recorded.
call() {
  if $dry_run; then print_command "${@:5}"; return; fi
  wait_for_calls $((parallel - 1))
  new_call "$1" "$2" "$3" "${@:5}"
  if interrupted; then
    last_status=interrupted last_error=''
    record "$call_count" 130
    return
  fi
  in_background "$work/calls/$call_count" "${@:4}"
  call_pid[call_count]=$! call_limit[call_count]=$timeout call_deadline[call_count]=$((SECONDS + timeout))
  call_limit_option[call_count]=${limit_option:---timeout}
  running="$running $call_count"
}

call_kubectl() { call "${@:1:4}" "$kubectl" "${@:5}" ${kubectl_options[@]+"${kubectl_options[@]}"}; }

# give_up RESOURCE STATUS REASON: records a source for which no command could be run.
give_up() {
  new_call "$1" '' ''
  last_status=$2 last_error=$3
  record "$call_count" 1
}

# ==== lists ==========================================================================================

# kubectl's printer holds a whole list in memory, so lists are read raw, a page at a time.

define AWK_PAGE <<'END_OF_TEXT'
# Turns one page of a list, as the API server sends it, into items of a YAML list. Records end at `"`,
# so strings and punctuation take turns, and no page is held in memory.
# Writes "ITEMS RESOURCE_VERSION CONTINUE" to the file in PAGE_FACTS.
BEGIN {
  RS = "\""
  # Fields are named to two levels: metadata.name.
  for (i = split(keep, paths, ","); i && keep != "whole"; i--) { wanted[paths[i]] = 1; sub(/[.].*/, "", paths[i]); wanted[paths[i]] = 1 }
  for (i = 128; i < 160; i++) UNPRINTABLE[sprintf("\302%c", i)] = sprintf("u%04x", i)
  UNPRINTABLE["\177"] = "u007f"; UNPRINTABLE["\357\273\277"] = "ufeff"
  UNPRINTABLE["\357\277\276"] = "ufffe"; UNPRINTABLE["\357\277\277"] = "uffff"
  UNPRINTABLE["\342\200\250"] = "u2028"; UNPRINTABLE["\342\200\251"] = "u2029"
}

# Bare if every version of YAML reads it as this string. A JSON string is a YAML string too.
function scalar(text,    character) {
  if (text ~ /^([A-Za-z\/]|--?[A-Za-z])[ -~]*$|^[0-9]+([kms]|[KMGT]i)$|^[0-9]+[.][0-9]+[.][-0-9.\/]+$|^[0-9a-f]+-[0-9a-f]+-[0-9a-f]+-[-0-9a-f]+$/)
    if (text !~ /\\|: | #|[: ]$/ && (length(text) > 5 || tolower(text) !~ /^(y|n|yes|no|on|off|true|false|null)$/)) return text
  if (text ~ /[^ -~]/)
    for (character in UNPRINTABLE) if (index(text, character)) text = replace(text, character, "\\" UNPRINTABLE[character])
  if (index(text, "\\u00") && !index(text, "\\\\")) {
    gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text); text = replace(text, "[\\\\]u0026", "&")
  }
  return "\"" text "\""
}

# Messages read better as blocks.
function block(text,    lines, margin) {
  if (text !~ /^[!-~][ -~]*$/ || text ~ /^\\n|\\[^n"]| \\n| $|\\n\\n$/) return ""
  margin = "\n" indent[depth] "  "
  text = (sub(/\\n$/, "", text) ? "|" : "|-") "\\n" text
  gsub(/\\"/, "\"", text); gsub(/\\n/, margin, text)
  return text
}

function head(    start) {
  if (heading != "") { print heading; heading = "" }
  start = dashes == "" ? indent[depth] : dashes
  dashes = ""
  return is_map[depth] ? start key ":" : start "-"
}

function take_key(name) {
  if (!(name in written)) written[name] = length(name) > 1000 ? "" : scalar(name)
  key = written[name] == "" ? "? " scalar(name) "\n" indent[depth] : written[name]
  if (depth > 4 || (muted && depth > muted)) return
  if (depth == 3) { section = name; heading = "" }
  if (depth == 1) { muted = name != "items"; has_items += !muted; is_about_list = name == "metadata" }
  else if (depth == 3) muted = name == "kind" || name == "apiVersion" || (keep != "whole" && !(name in wanted)) ? 3 : 0
  else if (depth == 4) muted = keep != "whole" && !((section "." name) in wanted) ? 4 : 0
}

function take_string(text,    lines) {
  if (muted) { if (depth == 2 && is_about_list) about[last_key] = text; return }
  if (!(text in written) || written[text] == "") {
    if (index(text, "\\n") && key != "value" && section !~ /^(data|binaryData)$/ && (lines = block(text)) != "") { print head() " " lines; return }
    if (length(text) > 200) { print head() " " scalar(text); return }
    written[text] = scalar(text)
  }
  print head() " " written[text]
}

function open_level(mark) {
  if (muted || depth < 2) indent[depth + 1] = ""
  else if (depth == 2) { print "- apiVersion: " api_version "\n  kind: " kind; indent[3] = "  "; items++ }
  else if (!is_map[depth]) { dashes = head() " "; indent[depth + 1] = indent[depth] "  " }
  else {
    # A section waits for its first field, since none may be wanted.
    if (depth == 3 && keep != "whole") heading = head(); else print head()
    indent[depth + 1] = indent[depth] (mark == "{" ? "  " : "")
  }
  is_map[++depth] = mark == "{"
}

function take_punctuation(text,    mark, size) {
  for (; text != ""; text = substr(text, size + 1)) {
    mark = substr(text, 1, size = 1)
    if (mark == "}" || mark == "]") { if (--depth < muted) muted = 0; if (depth <= 3) heading = "" }
    else if (mark == "," || mark == ":") continue
    else if (match(text, /^([{][}]|\[\]|[^][{},]+)/)) { size = RLENGTH; if (!muted && depth > 2) print head() " " substr(text, 1, size) }
    else open_level(mark)
  }
}

in_string {
  if (substr($0, length($0)) == "\\" && match($0, /\\+$/) && RLENGTH % 2) { pieces[++piece_count] = $0; next }
  string = $0 ""
  if (piece_count) { pieces[++piece_count] = $0; string = join(pieces, 1, piece_count, "\""); piece_count = 0 }
  in_string = 0
  next
}
# The commonest steps, without the cost of a function call.
depth > 4 && !muted && is_map[depth] && dashes heading == "" && string in written && (known = written[string]) != "" {
  in_string = 1
  if ($0 == ":") { key = known; next }
  if ($0 == ",") { print indent[depth] key ": " known; next }
  if ($0 == ":{},") { print indent[depth] known ": {}"; next }
  if ($0 == ":{}},") { print indent[depth--] known ": {}"; next }
  if ($0 == ":{") { print indent[depth] known ":"; indent[depth + 1] = indent[depth] "  "; is_map[++depth] = 1; next }
}
{
  in_string = 1
  if ($0 == ":") { take_key(last_key = string); next }
  if ($0 == ",") { take_string(string); next }
  text = $0
  gsub(/[ \t\r\n]+/, "", text)
  if (NR == 1 && text != "{") exit
  if (substr(text, 1, 1) == ":") take_key(last_key = string)
  else if (NR > 1) take_string(string)
  take_punctuation(text)
}
END {
  if (!NR) exit 1
  if (depth || !has_items) { print "the server's answer is not a whole list" | "cat >&2"; exit 1 }
  print items + 0, (about["resourceVersion"] == "" ? "-" : about["resourceVersion"]), about["continue"] > ENVIRON["PAGE_FACTS"]
}
END_OF_TEXT

PAGE_SIZE=500
IDENTITY=metadata.name,metadata.namespace,metadata.uid,metadata.resourceVersion,metadata.generation,metadata.labels
IDENTITY=$IDENTITY,metadata.creationTimestamp,metadata.deletionTimestamp,metadata.finalizers,metadata.ownerReferences

# fields_kept whole|usage|head|definition
fields_kept() {
  case $1 in
    whole | usage) fields=whole ;;
    head) fields=$IDENTITY,status.conditions,status.observedGeneration,status.phase ;;
    definition) fields=$IDENTITY,status.conditions,spec.group,spec.names,spec.scope ;;
  esac
}

# page_to_yaml FIELDS API_VERSION KIND
page_to_yaml() { awk -v "keep=$1" -v "api_version=$2" -v "kind=$3" "$AWK_STRINGS $AWK_PAGE"; }

# mask_page FIELDS API_VERSION KIND: appends the page's items to the call's answer.
mask_page() {
  export PAGE_FACTS=$files.page MASK_COUNTS=$files.counts
  if [[ -n $binary ]]; then MASK_KEY=$mask_key "$binary" collect --filter page "$@"; else page_to_yaml "$@" | mask yaml; fi >>"$files.out"
}

# read_pages KEEP API_VERSION KIND kubectl get --raw URL OPTION...
read_pages() {
  local fields token='' total=0 count version error waits=0 restarts=0 asked
  fields_kept "$1"
  clock
  asked=$now
  while ! interrupted; do
    [[ -n $token ]] || { printf 'apiVersion: v1\nitems:\n' >"$files.out" && : >"$files.counts"; } || return
    echo "$total $waits $restarts $token" >"$files.progress"
    if error=$({ run "${@:4:3}" "$7${token:+&continue=$token}" "${@:8}" | mask_page "$fields" "$2" "$3"; } 2>&1); then
      read -r count version token <"$files.page"
      token=${token//+/%2B} token=${token//=/%3D}
      total=$((total + count)) waits=0
      [[ -z $token ]] || continue
      ((total)) || printf 'apiVersion: v1\nitems: []\n' >"$files.out"
      printf 'kind: List\nmetadata:\n  resourceVersion: "%s"\n' "${version#-}" >>"$files.out" || return
      [[ $1 != whole ]] || echo "${call_resource[call_count]} ${call_namespace[call_count]:--} ${7%%\?*} $version $asked" >>"$work/listed"
      [[ -z $error ]] || echo "$error" >&2
      return 0
    elif [[ $error == *'(TooManyRequests)'* ]] && ((waits < 5)); then
      sleep $((1 << waits++))
    elif [[ -n $token && ($error == *'(Expired)'* || $error == *'(Gone)'*) ]] && ((restarts++ < 2)); then
      # The pages so far are of a state that the server no longer has.
      token='' total=0
    else
      echo "$error" >&2
      break
    fi
  done
  return 1
}

# list RESOURCE KEEP API_VERSION KIND [NAMESPACE...]
list() {
  local resource=$1 reader="read_pages $2 $3 $4" root=$path_prefix/apis/$3 plural=${1%%.*} namespace
  [[ $3 == */* ]] || root=$path_prefix/api/$3
  shift 4
  (($#)) || call_kubectl "$resource" '' "$resource.yaml" "$reader" get --raw "$root/$plural?limit=$PAGE_SIZE"
  for namespace; do
    call_kubectl "$resource" "$namespace" "namespaces/$namespace/$resource.yaml" "$reader" \
      get --raw "$root/namespaces/$namespace/$plural?limit=$PAGE_SIZE"
    ! interrupted || break
  done
}

read_quietly() { { run "$@" || echo 0 >"$files.exit"; } >"$files.out" 2>/dev/null; }

# Behind a proxy such as Rancher's, the server's URL has a path. Only a newer kubectl puts it before a raw one.
settle_path_prefix() {
  [[ -n $path_prefix ]] && ! $dry_run || return 0
  call_kubectl version '' '' read_quietly get --raw "$path_prefix/version"
  wait_for_calls
  grep -q gitVersion "$work/calls/$call_count.out" 2>/dev/null || path_prefix=''
}

# ==== resources ======================================================================================

# Columns: resource; kind; scope; whether every cluster has it; what is kept. Only kinds kept `whole` are
# watched, and read in the middle snapshots of a series. rbac.yaml grants exactly these.
RESOURCES='
pods                                                          Pod                             namespaced  built-in  whole
services                                                      Service                         namespaced  built-in  whole
events                                                        Event                           namespaced  built-in  whole
endpointslices.discovery.k8s.io                               EndpointSlice                   namespaced  built-in  whole
endpoints                                                     Endpoints                       namespaced  built-in  whole
deployments.apps                                              Deployment                      namespaced  built-in  whole
replicasets.apps                                              ReplicaSet                      namespaced  built-in  whole
statefulsets.apps                                             StatefulSet                     namespaced  built-in  whole
daemonsets.apps                                               DaemonSet                       namespaced  built-in  whole
controllerrevisions.apps                                      ControllerRevision              namespaced  built-in  whole
rollouts.argoproj.io                                          Rollout                         namespaced  add-on    whole
deploymentconfigs.apps.openshift.io                           DeploymentConfig                namespaced  add-on    whole
replicationcontrollers                                        ReplicationController           namespaced  built-in  whole
jobs.batch                                                    Job                             namespaced  built-in  whole
cronjobs.batch                                                CronJob                         namespaced  built-in  whole
nodes                                                         Node                            cluster     built-in  whole
namespaces                                                    Namespace                       cluster     built-in  whole
configmaps                                                    ConfigMap                       namespaced  built-in  whole
serviceaccounts                                               ServiceAccount                  namespaced  built-in  head
resourcequotas                                                ResourceQuota                   namespaced  built-in  whole
persistentvolumeclaims                                        PersistentVolumeClaim           namespaced  built-in  whole
persistentvolumes                                             PersistentVolume                cluster     built-in  whole
storageclasses.storage.k8s.io                                 StorageClass                    cluster     built-in  whole
poddisruptionbudgets.policy                                   PodDisruptionBudget             namespaced  built-in  whole
horizontalpodautoscalers.autoscaling                          HorizontalPodAutoscaler         namespaced  built-in  whole
networkpolicies.networking.k8s.io                             NetworkPolicy                   namespaced  built-in  whole
ingresses.networking.k8s.io                                   Ingress                         namespaced  built-in  whole
leases.coordination.k8s.io                                    Lease                           namespaced  built-in  whole
customresourcedefinitions.apiextensions.k8s.io                CustomResourceDefinition        cluster     built-in  definition
validatingwebhookconfigurations.admissionregistration.k8s.io  ValidatingWebhookConfiguration  cluster     built-in  whole
mutatingwebhookconfigurations.admissionregistration.k8s.io    MutatingWebhookConfiguration    cluster     built-in  whole
limitranges                                                   LimitRange                      namespaced  built-in  whole
volumeattachments.storage.k8s.io                              VolumeAttachment                cluster     built-in  whole
csidrivers.storage.k8s.io                                     CSIDriver                       cluster     built-in  whole
csinodes.storage.k8s.io                                       CSINode                         cluster     built-in  whole
apiservices.apiregistration.k8s.io                            APIService                      cluster     built-in  whole
ingressclasses.networking.k8s.io                              IngressClass                    cluster     built-in  whole
rolebindings.rbac.authorization.k8s.io                        RoleBinding                     namespaced  built-in  head
gatewayclasses.gateway.networking.k8s.io                      GatewayClass                    cluster     add-on    whole
gateways.gateway.networking.k8s.io                            Gateway                         namespaced  add-on    whole
httproutes.gateway.networking.k8s.io                          HTTPRoute                       namespaced  add-on    whole
grpcroutes.gateway.networking.k8s.io                          GRPCRoute                       namespaced  add-on    whole
tlsroutes.gateway.networking.k8s.io                           TLSRoute                        namespaced  add-on    whole
tcproutes.gateway.networking.k8s.io                           TCPRoute                        namespaced  add-on    whole
udproutes.gateway.networking.k8s.io                           UDPRoute                        namespaced  add-on    whole
ipaddresspools.metallb.io                                     IPAddressPool                   namespaced  add-on    whole
addresspools.metallb.io                                       AddressPool                     namespaced  add-on    whole
l2advertisements.metallb.io                                   L2Advertisement                 namespaced  add-on    whole
bgpadvertisements.metallb.io                                  BGPAdvertisement                namespaced  add-on    whole
bgppeers.metallb.io                                           BGPPeer                         namespaced  add-on    whole
ciliumloadbalancerippools.cilium.io                           CiliumLoadBalancerIPPool        cluster     add-on    whole
ciliuml2announcementpolicies.cilium.io                        CiliumL2AnnouncementPolicy      cluster     add-on    whole
ciliumbgppeeringpolicies.cilium.io                            CiliumBGPPeeringPolicy          cluster     add-on    whole
ciliumbgpadvertisements.cilium.io                             CiliumBGPAdvertisement          cluster     add-on    whole
ciliumnetworkpolicies.cilium.io                               CiliumNetworkPolicy             namespaced  add-on    whole
ciliumclusterwidenetworkpolicies.cilium.io                    CiliumClusterwideNetworkPolicy  cluster     add-on    whole
'

define AWK_PLAN <<'END_OF_TEXT'
# Reads `kubectl api-resources` and what the groups of add-ons answered, and prints for each kind to collect:
#   RESOURCE KEEP SCOPE API_VERSION KIND
# API_VERSION is `absent` if the server lacks the kind, and `unknown` if the discovery of its group failed.
(NF == 4 || NF == 5) && $(NF - 1) ~ /^(true|false)$/ {
  group = split($(NF - 2), parts, "/") > 1 ? "." parts[1] : ""
  resource = $1 group
  served[resource] = ($(NF - 1) == "true" ? "namespaced " : "cluster ") $(NF - 2) " " $NF
  for (i = split($1 "," tolower($NF) (NF == 5 ? "," $2 : ""), names, ","); i; i--) {
    if (!(names[i] in meant)) meant[names[i]] = resource
    meant[names[i] group] = meant[names[i] "." parts[2] group] = resource
  }
  next
}
$1 == "failed" { has_failed[$2] = 1 }
$1 == "serves" && split($2, parts, "/") && !(($3 "." parts[1]) in version) { version[$3 "." parts[1]] = $2 }

function where(resource, scope, kind, is_built_in,    group) {
  if (resource in served) return served[resource]
  group = index(resource, ".") ? substr(resource, index(resource, ".") + 1) : ""
  # Every supported release has it, whatever discovery says.
  if (is_built_in) return scope " " (group == "" ? "" : group "/") "v1 " kind
  if (resource in version) return scope " " version[resource] " " kind
  return scope " " (dry_run == "true" ? group "/VERSION" : group in has_failed || "*" in has_failed ? "unknown" : "absent") " " kind
}

END {
  for (i = split(ENVIRON["INCLUDES"], names, " "); i; i--) {
    resource = tolower(names[i])
    if (resource in meant) included[meant[resource]] = 1
    else print names[i], "unresolved"
  }
  count = split(ENVIRON["RESOURCES"], rows, "[\n]")
  for (i = 1; i <= count; i++) {
    if (split(rows[i], row, " ") < 5) continue
    planned[row[1]] = 1
    print row[1], (row[1] in included ? "whole" : row[5]), where(row[1], row[3], row[2], row[4] == "built-in")
  }
  for (resource in included) if (!(resource in planned)) { planned[resource] = 1; print resource, "whole", served[resource] }
  # Reports and per-pod records come in great numbers, and have no conditions.
  while ((getline line < ENVIRON["DEFINITIONS"]) > 0)
    if (sub(/^    name: /, "", line) && !(line in planned) && line !~ /reports[.]|^cilium(endpoints|identities)[.]/)
      print line, "custom", (line in served ? served[line] : "cluster unknown -")
}
END_OF_TEXT

read_version() {
  local timeout=$((timeout < 30 ? timeout : 30))
  call_kubectl version '' version.json 'read_masked json' version -o json
  wait_for_calls
}

read_raw() { run "$kubectl" get --raw "$path_prefix$1" ${kubectl_options[@]+"${kubectl_options[@]}"} 2>&1; }
json_values() { grep -o "\"$1\": *\"[^\"]*\"" | cut -d'"' -f4; }

# kubectl can leave out a group whose discovery fails without a word, so the groups of add-ons are asked themselves.
ask_add_on_groups() {
  local answer version
  answer=$(read_raw /apis) || { echo "failed * /apis: ${answer##*$'\n'}"; return; }
  for version in $(json_values groupVersion <<<"$answer" | awk '!seen[$0]++'); do
    grep -q "^[a-z0-9]*[.]${version%/*} .* add-on " <<<"$RESOURCES" || continue
    if answer=$(read_raw "/apis/$version"); then
      json_values name <<<"$answer" | sed "s|^|serves $version |"
    else
      echo "failed ${version%/*} $version: ${answer##*$'\n'}"
    fi
  done
}

# One group can fail while the others answer, so the errors are part of the answer.
read_discovery() { { run "$@" 2>&1; ask_add_on_groups; echo 0 >"$files.exit"; } | mask text >"$files.out"; }

discover() {
  : >"$work/discovery"
  $dry_run || echo 'failed * no answer' >"$work/discovery"
  call_kubectl discovery '' '' read_discovery api-resources --verbs=list --no-headers
  wait_for_calls
  $dry_run || [[ $last_status != ok ]] || mv "$work/calls/$call_count.out" "$work/discovery"
}

plan() {
  RESOURCES=$RESOURCES INCLUDES=${includes[*]-} DEFINITIONS=$work/snapshot/customresourcedefinitions.apiextensions.k8s.io.yaml \
    awk -v "dry_run=$dry_run" "$AWK_PLAN" "$work/discovery"
}

# discovery_error RESOURCE
discovery_error() { grep -F -e "failed ${1#*.} " -e 'failed * ' "$work/discovery" | head -n 1 | cut -d' ' -f3- | cut -c1-1000; }

check_includes() {
  local resource keep
  while read -r resource keep _; do
    [[ $resource != secrets ]] || die 'Secrets are never collected'
    [[ $keep == unresolved ]] || continue
    if $dry_run; then echo "# for --include $resource: kubectl get --raw, as below"; continue; fi
    interrupted || die "cannot include '$resource': \`kubectl api-resources\` does not list it. $(discovery_error "$resource")"
  done < <(plan)
}

# read_kind RESOURCE KEEP SCOPE API_VERSION KIND
read_kind() {
  case $4/$3 in
    absent/*) give_up "$1" absent 'the server has no such resource type' ;;
    unknown/*) give_up "$1" failed "the discovery of its API group failed. $(discovery_error "$1")" ;;
    */namespaced) list "$1" "$2" "$4" "$5" ${namespaces[@]+"${namespaces[@]}"} ;;
    *) list "$1" "$2" "$4" "$5" ;;
  esac
}

# Prints "NAME UID" for each namespace of this snapshot.
listed_namespaces() {
  awk '/^    name: / { name = $2; gsub(/"/, "", name) } /^    uid: / { gsub(/"/, ""); print name, $2 }' \
    "$work/snapshot/namespaces.yaml" 2>/dev/null
}

# What was denied cluster-wide, or took longer than the server keeps a list's pages, may do in each namespace.
retry_by_namespace() {
  local resource keep scope version kind readable retried
  retried=" $(awk '$1 == "denied" || /[(](Expired|Gone)[)]/ { printf "%s ", $2 }' "$work/snapshot-outcomes")"
  [[ $retried != ' ' ]] || return 0
  readable=$(listed_namespaces | cut -d' ' -f1)
  while read -r resource keep scope version kind; do
    # shellcheck disable=SC2086 # one word for each namespace
    [[ $keep == custom || $scope != namespaced || $retried != *" $resource "* ]] ||
      list "$resource" "$keep" "$version" "$kind" ${readable:-${context_namespace:-default}}
  done < <(plan)
}

read_resources() {
  local resource keep scope version kind
  : >"$work/listed"
  [[ $1 == middle ]] || discover
  [[ $1 != first ]] || check_includes
  while read -r resource keep scope version kind; do
    [[ $keep != unresolved && $keep != custom && ($1 != middle || $keep == whole) ]] || continue
    read_kind "$resource" "$keep" "$scope" "$version" "$kind"
  done < <(plan)
  wait_for_calls
  : "${cluster_uid:=$(listed_namespaces | awk '$1 == "kube-system" { print $2 }')}"
  [[ -n ${namespaces[*]-} ]] || retry_by_namespace

  if $read_custom && [[ $1 != middle ]]; then
    ! $dry_run || echo '# for each other custom resource, keeping names and conditions: kubectl get --raw, as above'
    while read -r resource keep scope version kind && ! interrupted; do
      [[ $keep != custom ]] || read_kind "$resource" head "$scope" "$version" "$kind"
    done < <(plan)
  fi
  wait_for_calls
}

# ==== logs ===========================================================================================

define AWK_CHOOSE_LOGS <<'END_OF_TEXT'
# Reads Services, then pods, and prints "RANK NAMESPACE POD CONTAINER current|previous AGE" for each log worth reading.
# Within a rank, the lowest AGE comes first.
# Replicas tend to behave alike, so a few stand for their group: the pods of one owner that are equally well.
BEGIN {
  CONTROLLER = 1; FAILING = 2; RELATED = 3; INGRESS = 4; CHANGED = 5; SYSTEM = 6; RESTARTED = 7; NEIGHBOUR = 8; OTHER = 9; SPARE = 10
  FEW_CLIENTS = 3; LATELY_MINUTES = 6 * 60
  LOAD_BALANCERS = "metallb|kube-vip|cilium.operator|load-balancer-controller|cloud-controller|cloud-provider"
  SYSTEM_PARTS = "kube-(apiserver|scheduler|controller-manager|proxy|dns|router|flannel)|/etcd:|coredns|node-cache|node-local-dns|k8s-dns" \
    "|calico|cilium|flannel|weave|antrea|kindnet|amazon-k8s-cni|azure-cn[is]|ovn-kube|metrics-server" \
    "|istio/pilot"
  INGRESSES = "ingress|traefik|contour|envoyproxy/gateway|nginx-gateway|/kong:|emissary|apisix"
  GATEWAY_LABELS = "istio:ingress|gateway-name:"
}

function bare(text) { gsub(/["']/, "", text); return text }

# Only differences count, so the calendar may start anywhere. Its years start in March, which puts the leap day last.
function minutes(time,    part, year, month) {
  split(time, part, /[-T:]/)
  year = part[1] - (part[2] + 0 < 3); month = (part[2] + 9) % 12
  return ((year * 365 + int(year / 4) + int((153 * month + 2) / 5) + part[3]) * 24 + part[4]) * 60 + part[5]
}

function age_of(group,    age) { age = minutes(now) - minutes(newest[group]); return age < 0 ? 0 : age }

# Notes each word of an argument or a variable that could name a Service.
function note_hosts(text,    words, i, parts, count) {
  gsub(/<redacted>[^\/@ ]*/, "", text)
  for (i = split(text, words, /[^a-z0-9.:-]+/); i; i--) {
    count = split(words[i], parts, /[.:]/)
    if (parts[1] !~ /^[a-z]/) continue
    hosts = hosts " " namespace "/" parts[1] (words[i] ~ /^[a-z0-9-]+:[0-9]+$/ && parts[1] != "localhost" ? "!" : "")
    if (count > 1 && parts[2] ~ /^[a-z]/) hosts = hosts " " parts[2] "/" parts[1] (parts[3] == "svc" ? "!" : "")
    # A pod of a headless Service.
    if (count > 1) hosts = hosts " " namespace "/" parts[2] (count > 2 ? " " parts[3] "/" parts[2] : "")
  }
}

function note_role(image) {
  if ((name " " image) ~ LOAD_BALANCERS) role = CONTROLLER
  else if (role == "") role = image ~ INGRESSES ? INGRESS : image ~ SYSTEM_PARTS ? SYSTEM : ""
}

function end_service(    first) {
  is_service[namespace "/" name] = 1
  if (split(labels, first, " ")) { selector[namespace "/" name] = labels; by_first_label[namespace, first[1]] = by_first_label[namespace, first[1]] " " name }
}

function end_pod(    health, group) {
  health = phase == "Failed" || (unready && phase != "Succeeded") ? FAILING : phase == "Succeeded" ? 0 : restarted ? RESTARTED : NEIGHBOUR
  group = namespace " " (owner == "" ? name : owner) " " health
  if (health == FAILING) logs = finished_steps logs
  if (!(group in size)) {
    groups[++group_count] = group
    group_namespace[group] = namespace; group_health[group] = health; group_labels[group] = labels " "; group_hosts[group] = hosts
    group_role[group] = role == "" && labels ~ GATEWAY_LABELS ? INGRESS : role; is_configured[group] = reads_config
  }
  if (logs != "" && size[group] < (health == NEIGHBOUR && role != CONTROLLER ? 2 : 3)) { group_pod[group, ++size[group]] = name; group_logs[group, size[group]] = logs }
  size[group] += 0
  if (created > newest[group]) newest[group] = created
}

function end_item() {
  if (kind == "Service") end_service(); else if (kind == "Pod") end_pod()
  kind = name = created = owner = phase = labels = logs = finished_steps = list = ""
  unready = restarted = 0
}

function end_container() {
  if (container != "" && list == "initContainerStatuses:" && state == "terminated:" && !has_previous) finished_steps = finished_steps " " container "=current"
  else if (container != "" && (state != "waiting:" || has_previous)) logs = logs " " container "=current"
  if (container != "" && has_previous) logs = logs " " container "=previous"
  container = state = ""; has_previous = 0
}

# Sets served[group] to the Services that select it.
function find_services(group,    own, i, names, j, wanted, k, service) {
  for (i = split(group_labels[group], own, " "); i; i--)
    for (j = split(by_first_label[group_namespace[group], own[i]], names, " "); j; j--) {
      service = group_namespace[group] "/" names[j]
      for (k = split(selector[service], wanted, " "); k && index(group_labels[group], " " wanted[k] " "); k--) continue
      if (!k) served[group] = served[group] " " service
    }
}

function mark_all(list, set,    words, i) { for (i = split(list, words, /[ !]+/); i; i--) if (words[i] != "") set[words[i]] = 1 }
function any_in(list, set,    words, i) { for (i = split(list, words, /[ !]+/); i; i--) if (words[i] in set) return 1; return 0 }

# Whether it calls a Service that fails, that has no pod, or that does not exist.
function calls_trouble(group,    words, i, is_address) {
  for (i = split(group_hosts[group], words, " "); i; i--) {
    is_address = sub(/!$/, "", words[i])
    if (words[i] in failing) return 1
    # Many workloads may name an optional part that is not installed, and a few of them show whether it matters.
    if ((words[i] in selector ? !(words[i] in backed) : is_address && !(words[i] in is_service)) && ++clients[words[i]] <= FEW_CLIENTS) return 1
  }
  return 0
}

function rank_of(group,    health) {
  if (group_role[group] == CONTROLLER) return CONTROLLER
  health = group_health[group]
  if (!health || health == FAILING) return health
  if (calls_trouble(group) || any_in(served[group], needed)) return RELATED
  if (group_role[group] == INGRESS) return INGRESS
  if (age_of(group) < LATELY_MINUTES || any_in(group_hosts[group], changed)) return CHANGED
  if (group_role[group] == SYSTEM) return SYSTEM
  # Its addresses may be in a ConfigMap or a Secret, where the collector cannot see them.
  return health == RESTARTED || (is_configured[group] && group_namespace[group] in troubled) ? health : OTHER
}

# Where nothing points to a group, its second pod waits until every group has had a turn.
function print_logs(group, rank,    i, j, pod_logs) {
  for (i = 1; rank && i <= size[group]; i++)
    for (j = split(group_logs[group, i], pod_logs, " "); j; j--) {
      sub(/=/, " ", pod_logs[j])
      print (i > 1 && rank >= NEIGHBOUR ? SPARE : rank), group_namespace[group], group_pod[group, i], pod_logs[j], (rank > FAILING ? age_of(group) : 0)
    }
}

skips_section && /^  [ -]/ || skips_field && /^    [ -]/ { next }
{ skips_section = skips_field = 0 }
/^- / { end_container(); end_item(); next }
/^  [a-z]/ {
  end_container(); section = $1; list = ""
  if (section == "kind:") kind = $2
  if (section != "spec:") next
  # A replica's spec says what that of the pod before it said.
  skips_section = kind == "Pod" && owner != "" && (namespace " " owner labels) == last_revision
  if (!skips_section) { last_revision = namespace " " owner labels; hosts = role = ""; reads_config = 0 }
  next
}
/^    [a-z]/ { end_container(); list = $1; skips_field = section != "spec:" && list !~ /^labels:|Statuses:/ }
section == "metadata:" {
  if (/^    name: /) name = bare($2)
  else if (/^    namespace: /) namespace = bare($2)
  else if (/^    creationTimestamp: /) created = bare($2)
  else if (/^    generateName: /) owner = $2
  else if (list == "labels:" && /^      /) labels = labels " " bare($1 $2)
  next
}
section == "spec:" {
  if (kind == "Service") { if (list == "selector:" && /^      /) labels = labels " " bare($1 $2) }
  else if (/^    [ -] image: /) note_role($NF)
  else if (/(configMap|secret)(Key)?Ref:|^      (configMap|secret):/) reads_config = 1
  else if (/^    [ -] [a-z]/) field = $1 == "-" ? $2 : $1
  else if (field == "env:" ? /^        value: / : field == "args:" || field == "command:") note_hosts($0)
  next
}
list == "phase:" { phase = $2 }
list != "containerStatuses:" && list != "initContainerStatuses:" { next }
/^    - / { end_container(); sub(/-/, " ") }
/^      [a-z]/ { field = $1 }
/^      name: / { container = bare($2) }
/^      ready: false/ { unready = 1 }
field == "lastState:" && /^        terminated:/ { has_previous = restarted = 1 }
field == "state:" && /^        [a-z]/ { state = $1 }

END {
  end_container(); end_item()
  for (i = 1; i <= group_count; i++) {
    find_services(group = groups[i])
    mark_all(served[group], backed)
    if (age_of(group) < LATELY_MINUTES) mark_all(served[group], changed)
    if (group_health[group] != FAILING) continue
    mark_all(served[group], failing); mark_all(group_hosts[group], needed)
    troubled[group_namespace[group]] = 1
  }
  for (i = 1; i <= group_count; i++) if (size[groups[i]]) print_logs(groups[i], rank_of(groups[i]))
}
END_OF_TEXT

FAILING=2 MOST_LOG_BYTES=$((64 << 20)) failures_logged=0

# A kubelet that has lost a log says so in place of the log, and kubectl exits 0.
read_container_log() {
  local first
  read_masked log "$@" || return
  first=$(head -c 1000 <"$files.out")
  [[ $first == 'unable to retrieve container logs'* || $first == 'failed to try resolving symlinks'* ]] || return 0
  echo "$first" >&2
  return 1
}

# read_log FOLDER NAMESPACE POD CONTAINER current|previous
read_log() {
  # The kubelet of a lost node never answers.
  local timeout=$((timeout < 60 ? timeout : 60)) suffix=log
  local options=("--namespace=$2" "--container=$4" --timestamps "--tail=$log_lines" --limit-bytes=4194304)
  [[ $5 == current ]] || { options+=(--previous); suffix=previous.log; }
  has_spec_file "$1/$2/$3/$4.$suffix" ||
    call_kubectl logs "$2" "$1/$2/$3/$4.$suffix" read_container_log logs "$3" "${options[@]}"
}

# read_first_failures FOLDER: reads the logs that stdin lists, of failing pods that have not failed before.
read_first_failures() {
  local rank namespace pod container which last_pod='' is_new=false
  while read -r rank namespace pod container which _ && ! interrupted; do
    ((rank == FAILING)) || continue
    if [[ $namespace/$pod != "$last_pod" ]]; then
      last_pod=$namespace/$pod is_new=false
      if ((failures_logged < log_pods)) && ! grep -qxF "$last_pod" "$work/logged"; then
        echo "$last_pod" >>"$work/logged"
        failures_logged=$((failures_logged + 1)) is_new=true
      fi
    fi
    ! $is_new || read_log "$1" "$namespace" "$pod" "$container" "$which"
  done
}

# grep drops managedFields, which are half of the lines, faster than awk can skip them.
choose_logs() {
  clock
  grep -hv '^         *"\{0,1\}[.fk]"\{0,1\}:' "$work"/snapshot/{,namespaces/*/}{services,pods}.yaml 2>/dev/null |
    awk -v "now=$now" "$AWK_CHOOSE_LOGS" | sort -k1,1n -k6,6n -k2,5
}

# Sets timeout to what is left of the time for ready pods' logs, and fails once the time or the size is used up.
take_log_budget() {
  if [[ -z $log_deadline ]]; then
    # The logs of failing pods are outside the budget.
    wait_for_calls
    log_deadline=$((SECONDS + log_time)) log_bytes=0
  fi
  wait_for_calls $((parallel - 1))
  ((SECONDS < log_deadline && log_bytes < MOST_LOG_BYTES)) || return 1
  # A call is stopped in the second after its limit.
  if ((log_deadline - SECONDS <= timeout)); then timeout=$((log_deadline - SECONDS - 1)) limit_option=--log-time; fi
}

read_pod_logs() {
  local rank namespace pod container which last_pod='' pods=0 pods_read=0 remedy=''
  local timeout=$timeout limit_option='' log_deadline=''
  if $dry_run; then
    echo "# for failing pods, then for ready ones within a budget: kubectl logs POD --timestamps --tail=$log_lines [--previous]"
    return
  fi
  choose_logs >"$work/logs"
  if [[ $1 == middle ]]; then read_first_failures logs <"$work/logs"; return; fi
  while read -r rank namespace pod container which _ && ! interrupted; do
    [[ $namespace/$pod == "$last_pod" ]] || pods=$((pods + 1))
    last_pod=$namespace/$pod
    [[ -z $remedy ]] || continue
    if ((pods > log_pods)); then remedy='--log-pods raises the limit'; continue; fi
    if ((rank > FAILING)) && ! $all_logs && ! take_log_budget; then remedy='--all-logs lifts the limits of time and size'; continue; fi
    ((rank != FAILING)) || echo "$last_pod" >>"$work/logged"
    pods_read=$pods
    read_log logs "$namespace" "$pod" "$container" "$which"
  done <"$work/logs"
  [[ -z $remedy ]] || say "Read the logs of $pods_read of $pods pods; $remedy."
}

# ==== watch ==========================================================================================

# A watch is a call that lasts from the first snapshot to the last. Its files are $work/watches/ID.*.

MOST_WATCHES=200 watches='' failures_seen=0

# Lists the logs of a pod that has just failed, for the main loop to read. A few pods stand for their owner's.
note_failure() {
  local name='"name":"([^"]+)",("generateName":"([^"]+)",)?"namespace":"([^"]+)"' pod owner logs
  local ready='"type":"Ready",("observedGeneration":[0-9]+,)?"status":"True"'
  [[ $1 =~ $name ]] || return 0
  pod=" ${BASH_REMATCH[4]}/${BASH_REMATCH[1]} " owner=" ${BASH_REMATCH[4]}/${BASH_REMATCH[3]:-${BASH_REMATCH[1]}}* "
  if [[ $1 == '{"type":"DELETED"'* || $1 =~ $ready ]]; then starting=${starting/"$pod"/}; return; fi
  case $1 in
    '{"type":"ADDED"'*) starting=$starting$pod; return ;;
    *'"deletionTimestamp":"'* | *'"phase":"Succeeded"'*) return ;;
    *'"exitCode":'[1-9]* | *'"lastState":{"terminated"'*) ;;
    *'"state":{"running"'*) [[ $starting != *"$pod"* ]] || return 0 ;;
    *) return ;;
  esac
  [[ $failed != *"$pod"* && $failed != *"$owner"*"$owner"*"$owner"* ]] && ((${#failed} < log_pods * 200)) || return 0
  logs=$(printf '{"items":[%s]}' "${1:28:${#1}-29}" | PAGE_FACTS=/dev/null page_to_yaml whole v1 Pod | awk "$AWK_CHOOSE_LOGS")
  failed=$failed$pod$owner
  # It ranks as failing, whatever its role.
  [[ -z $logs ]] || awk -v "rank=$FAILING" '{ $1 = rank; print }' <<<"$logs" >>"$work/watches/failures"
}

# Gives each change its time. Leaves the version to resume from, and when the server was last heard, in $files.place.
stamp_changes() {
  local line pattern='"resourceVersion":"([^"]+)"' starting='' failed=''
  while IFS= read -r line; do
    clock
    case $line in
      '{"type":"ERROR"'*'"code":410'*) version=lost; break ;;
      '{"type":"ERROR"'*) continue ;;
      '{"type":"BOOKMARK"'* | *'"control-plane.alpha.kubernetes.io/leader":'*) ;;
      '{"type":"'*) printf '{"time":"%s",%s\n' "$now" "${line:1}" ;;
      *) continue ;;
    esac
    [[ ! $line =~ $pattern ]] || version=${BASH_REMATCH[1]} heard=$now
    if $read_logs && [[ $line == '{"type":"'*'","object":{"kind":"Pod",'* ]]; then note_failure "$line"; fi
  done
  echo "$version $heard" >"$files.place"
}

# mark START|HOLE|END [FIELDS]
mark() { clock; printf '{"time":"%s","type":"%s"%s}\n' "$now" "$1" "${2:+,$2}"; }

is_watching() { [[ ! -e $work/watches/stop ]] && kill -0 $$ 2>/dev/null; }

# Sets current to the list's present version, as soon as the server answers again.
await_server() {
  while sleep 1; is_watching; do
    { run "${@:1:3}" "${4%%\?*}?limit=1" "${@:5}" | PAGE_FACTS=$files.page page_to_yaml none - -; } >/dev/null 2>&1 || continue
    read -r _ current _ <"$files.page"
    return
  done
  return 1
}

# follow VERSION SINCE kubectl get --raw URL OPTION...
follow() {
  local version=$1 heard=$2 first_heard=$2 error current
  shift 2
  mark START "\"since\":\"$heard\""
  while is_watching; do
    { error=$({ run "${@:1:3}" "$4&resourceVersion=$version" "${@:5}" | stamp_changes >&3; } 2>&1); } 3>&1
    is_watching || break
    read -r version heard <"$files.place"
    if [[ $error == *'(Forbidden)'* || $error == *'(MethodNotAllowed)'* ]] && [[ $heard == "$first_heard" ]]; then
      echo "$error" >&2
      return 1
    fi
    [[ $error != *'(Expired)'* && $error != *'(Gone)'* ]] || version=lost
    if ! await_server "$@"; then
      mark HOLE "\"since\":\"$heard\",\"lost\":true,\"reason\":\"the server did not answer again\""
    elif [[ $version == lost ]]; then
      mark HOLE "\"since\":\"$heard\",\"lost\":true,\"reason\":\"the server no longer had the changes\""
      : >"$work/watches/lost"
      clock
      version=$current heard=$now
    else
      mark HOLE "\"since\":\"$heard\",\"lost\":false,\"reason\":\"the connection was closed\""
    fi
  done
  mark END
  echo 0 >"$files.exit"
}

read_watch() { follow "$@" | MASK_COUNTS=$files.counts mask lines >"$files.out"; }

# Each goes on from the version of its list, so that no change falls between the two.
start_watches() {
  local resource namespace path version asked command count=0
  if $dry_run; then echo '# for each list that is kept whole, but leases: kubectl get --raw PATH?watch=true'; return; fi
  { mkdir "$work/watches" && : >"$work/watches/failures"; } || die "cannot write in $work"
  while read -r resource namespace path version asked; do
    [[ $resource != leases.* ]] || continue
    if ((++count > MOST_WATCHES)); then
      give_up watch failed "only $MOST_WATCHES lists are watched, since each takes a kubectl; name fewer namespaces with -n"
      break
    fi
    namespace=${namespace#-}
    command=("$kubectl" get --raw "$path?watch=true&allowWatchBookmarks=true" ${kubectl_options[@]+"${kubectl_options[@]}"})
    new_call "watch/$resource" "$namespace" "watch/${namespace:+namespaces/$namespace/}$resource.jsonl" "${command[@]}"
    in_background "$work/watches/$call_count" "read_watch $version $asked" "${command[@]}"
    call_pid[call_count]=$! watches="$watches $call_count"
  done <"$work/listed"
}

read_new_failures() {
  local count
  [[ -n $watches && -s $work/watches/failures ]] || return 0
  count=$(($(wc -l <"$work/watches/failures")))
  ((count == failures_seen)) ||
    read_first_failures watch/first-failure < <(sed -n "$((failures_seen + 1)),${count}p" "$work/watches/failures")
  failures_seen=$count
  poll_calls
}

stop_watches() {
  local id pid left=$watches
  [[ -n $watches ]] || return 0
  : >"$work/watches/stop"
  while [[ -n $left ]]; do
    left=''
    for id in $watches; do
      kill -0 "${call_pid[id]}" 2>/dev/null || continue
      left=$id
      ! read -r pid 2>/dev/null <"$work/watches/$id.pid" || kill_tree "$pid"
    done
    pause
  done
  read_new_failures
  wait_for_calls
  for id in $watches; do
    mv "$work/watches/$id".* "$work/calls/"
    finish_call "$id"
  done
  watches=''
}

# ==== audit ==========================================================================================

define AWK_RECORDS <<'END_OF_TEXT'
# Prints each record of a JSON export on a line of its own: the elements of an array or of a wrapper's list,
# or else the documents themselves. Records end at `"`, so strings and punctuation take turns.
BEGIN { RS = "\""; record_depth = 0 }

function take_punctuation(text,    mark) {
  while (match(text, /[][{}]/)) {
    mark = substr(text, RSTART, 1)
    if (depth > record_depth) parts[++count] = substr(text, 1, RSTART - 1)
    text = substr(text, RSTART + 1)
    if (mark == "[" && (!depth || (depth == 1 && !record_depth && string ~ /^(items|events|records|logEvents|entries)$/))) {
      record_depth = ++depth
      count = 0
    } else if (mark == "{" || mark == "[") {
      depth++
      parts[++count] = mark
    } else if (depth-- > record_depth) {
      parts[++count] = mark
      if (depth == record_depth) { print join(parts, 1, count, ""); count = 0 }
    } else if (!depth) {
      record_depth = 0
    }
  }
  if (depth > record_depth) parts[++count] = text
}

{ if (NR > 1 && depth > record_depth) parts[++count] = "\"" }
in_string {
  if (depth > record_depth) parts[++count] = $0
  string = $0
  in_string = substr($0, length($0)) == "\\" && match($0, /\\+$/) && RLENGTH % 2
  next
}
{
  in_string = 1
  text = $0
  if (text == ":" || text == ",") { if (depth > record_depth) parts[++count] = text; next }
  gsub(/[ \t\r\n]+/, "", text)
  take_punctuation(text)
}
END { if (depth) print "the audit log is cut off; its whole records were kept" | "cat >&2" }
END_OF_TEXT

define AWK_AUDIT <<'END_OF_TEXT'
# Keeps the writes of an audit log that has one record a line.

# CloudWatch and Azure Monitor carry the API server's event as a string.
function unwrapped(line) {
  if (!match(line, /"(message|@message|log|log_s)": ?"[{]/)) return line
  line = substr(line, RSTART + RLENGTH - 1)
  gsub(/\\\\/, "\002", line); gsub(/\\"|\\u0022/, "\003", line); gsub(/\\[nrt]/, "", line)
  line = substr(line, 1, index(line, "\"") - 1)
  gsub(/\003/, "\"", line)
  return replace(line, "[\002]", "\\")
}

function is_read(line) {
  if (match(line, /"[vV]erb": ?"[a-z]+"/)) return substr(line, RSTART, RLENGTH) ~ /"(get|list|watch)"/
  return line ~ /"methodName": ?"io[.]k8s[^"]*[.](get|list|watch)"/
}

# Lease renewals, access checks, and a node's report that nothing has changed.
function is_routine(line) {
  if (line ~ /"[sS]tage": ?"RequestReceived"|control-plane[.]alpha[.]kubernetes[.]io\/leader/) return 1
  if (line ~ /"([rR]equestU[rR][iI]|resourceName)": ?"[^"]*(coordination[.]k8s[.]io\/|(authentication|authorization)[.]k8s[.]io\/[^"\/]*\/([^"]*\/)?[a-z]*reviews|\/serviceaccounts\/[^"\/]*\/token)/) return 1
  if (line !~ /"([rR]equestU[rR][iI]|resourceName)": ?"[^"]*v1\/nodes\/[^"\/]*\/status/) return 0
  if (match(line, /"(responseObject|response)": ?[{]/)) line = substr(line, 1, RSTART)
  return line !~ /lastTransitionTime|allocatable/
}

{
  line = $0
  if (!index(line, "\"auditID\"") && index(line, "auditID\\")) line = unwrapped(line)
  if (is_read(line) || is_routine(line)) next
  # `aws logs tail` puts a time and a stream before each event.
  if (match(line, /^[^{"]+[{]/)) line = substr(line, RLENGTH)
  if (line ~ /^[{]"/ && line ~ /[}][ \r]*$/) print line
  else if (NF) damaged++
}
END { if (damaged) print "left out " damaged " line(s) that are not whole JSON records" | "cat >&2" }
END_OF_TEXT

# read_audit_log lines|records COMMAND...
read_audit_log() {
  run "${@:2}" | if [[ $1 == records ]]; then awk "$AWK_STRINGS $AWK_RECORDS"; else cat; fi |
    awk "$AWK_STRINGS $AWK_AUDIT" | MASK_COUNTS=$files.counts mask lines >>"$files.out"
}

attachment_reader() {
  local start wrapper='"(items|events|records|logEvents|entries)": ?[[]' audit='auditID\\*"|"AuditId"|"serviceName": ?"k8s[.]io"'
  local record=$'(^|\n)[^\n[{]*[{]"[^\n]*(auditID|AuditId|protoPayload)'
  start=$(head -c 65536 <"$1")
  if [[ $start =~ $audit && $start != *$'\n'*'apiVersion: '* ]]; then
    # A wrapper's list begins before its first record.
    if [[ $start =~ $record && ! ${start:0:200} =~ $wrapper ]]; then echo read_audit_log lines; else echo read_audit_log records; fi
  elif [[ $1 == *.json ]] || awk 'NF { exit !/^[ \t]*([{]|\[[ \t\r]*([{"]|$))/ }' <"$1"; then
    echo read_masked json
  elif [[ $1 == *.yaml || $1 == *.yml ]] || grep -Eq '^ *(apiVersion: |protoPayload:)' <"$1"; then
    echo read_masked yaml
  else
    echo read_masked text
  fi
}

# Read last, so that they cover the whole collection. Attachments are read even after Ctrl-C, and may be large.
read_last_sources() {
  local file
  if $read_audit && ! interrupted; then
    if $use_gcloud; then read_gke_audit_log; fi
    if $use_aws && [[ -n $eks_cluster ]]; then read_eks_audit_log; fi
    wait_for_calls
  fi
  rm -f "$work/interrupted"
  for file in ${attachments[@]+"${attachments[@]}"}; do
    timeout=86400 call attachment '' "attachments/${file##*/}" "$(attachment_reader "$file")" cat -- "$file"
  done
  wait_for_calls
}

# ==== gke ============================================================================================

# call_gcloud NAME PROJECT ARGUMENT...
call_gcloud() {
  call "gcloud/$1" '' "gcloud/$1.json" 'read_masked json' gcloud "${@:3}" "--project=$2" --format=json --quiet
}

# Prints the distinct values of a field in what gcloud said about the cluster.
gke_field() {
  cat "$work"/snapshot/gcloud/{cluster,node-pools}.json 2>/dev/null |
    awk -F'"' -v field="$1" '$2 == field && $4 ~ /^projects\/[-A-Za-z0-9_.:\/]+$/ && !seen[$4]++ { print $4 }'
}

# Newest first, so the time limit costs only the oldest part.
read_gke_audit_log() {
  call audit/gke '' audit/gke.jsonl 'read_audit_log records' gcloud logging read "--freshness=${since}s" \
    "log_id(\"cloudaudit.googleapis.com/activity\") AND resource.type=\"k8s_cluster\" AND resource.labels.cluster_name=\"$gke_cluster\" AND resource.labels.location=\"$gke_location\" AND NOT protoPayload.methodName:\"io.k8s.coordination\"" \
    "--project=$gke_project" --format=json --quiet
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

# ==== aws ============================================================================================

# Sets aws_vpc, or records why it could not. EKS knows its VPC; elsewhere a node's instance does.
find_aws_vpc() {
  local lookup
  if [[ -n $eks_cluster ]]; then
    lookup=(eks describe-cluster "--name=$eks_cluster" --query=cluster.resourcesVpcConfig.vpcId)
  elif [[ -n $1 ]] || $dry_run; then
    lookup=(ec2 describe-instances "--instance-ids=${1:-INSTANCE}" '--query=Reservations[0].Instances[0].VpcId')
  else
    give_up aws/security-groups failed 'neither the kubeconfig nor a node names an AWS cluster; give --aws-vpc'
    return 1
  fi
  wait_for_calls
  call aws/security-groups '' '' 'read_masked text' aws "${lookup[@]}" --output=text ${aws_region:+"--region=$aws_region"}
  if $dry_run; then aws_vpc=VPC; return; fi
  wait_for_calls
  [[ $last_status == ok ]] || return 1
  aws_vpc=$(grep -o '^vpc-[0-9a-f]*' "$work/calls/$call_count.out") && return
  give_up aws/security-groups failed 'AWS named no VPC for this cluster; give --aws-vpc'
  return 1
}

# The aws CLI names the kubeconfig's cluster entry by its ARN, and eksctl NAME.REGION.eksctl.io.
identify_eks_cluster() {
  local name='' region=''
  case $cluster_entry in
    arn:*:eks:*:cluster/*) IFS=:/ read -r _ _ _ region _ _ name <<<"$cluster_entry" ;;
    *.*.eksctl.io) IFS=. read -r name region _ <<<"$cluster_entry" ;;
  esac
  : "${eks_cluster:=$name}" "${aws_region:=$region}"
}

# CloudWatch answers oldest first. Asking for ever longer spans, backwards, lets the time limit cost only the oldest part.
read_cloudwatch() {
  local end oldest span=3600 start
  end=$(date +%s) oldest=$((end - since))
  while ((end > oldest)); do
    start=$((end - span > oldest ? end - span : oldest))
    read_audit_log lines "$@" "--start-time=${start}001" "--end-time=${end}000" || return
    end=$start span=$((span * 4))
  done
}

read_eks_audit_log() {
  # shellcheck disable=SC2016 # CloudWatch's syntax
  local writes='{ $.verb != "get" && $.verb != "list" && $.verb != "watch" && $.objectRef.resource != "leases" }'
  call audit/eks '' audit/eks.jsonl read_cloudwatch aws logs filter-log-events "--log-group-name=/aws/eks/$eks_cluster/cluster" \
    --log-stream-name-prefix=kube-apiserver-audit "--filter-pattern=$writes" '--query=events[].[message]' --output=text \
    ${aws_region:+"--region=$aws_region"}
}

read_aws() {
  local zone instance name pattern='^[a-z]+(-[a-z]+)+-[0-9]+'
  read -r zone instance < <(awk -F/ '/^    providerID: aws:.*\/i-[0-9a-f]+$/ { print $(NF - 1), $NF; exit }' \
    "$work/snapshot/nodes.yaml" 2>/dev/null)
  if [[ -z $aws_region && $zone =~ $pattern ]]; then aws_region=${BASH_REMATCH[0]}; fi
  if [[ -z $aws_vpc ]] && ! find_aws_vpc "$instance"; then
    give_up aws/subnets "$last_status" "$last_error"
    return
  fi
  for name in security-groups subnets; do
    call "aws/$name" '' "aws/$name.json" 'read_masked json' aws ec2 "describe-$name" \
      "--filters=Name=vpc-id,Values=$aws_vpc" --output=json ${aws_region:+"--region=$aws_region"}
  done
}

# ==== eks ============================================================================================

# EKS lists names only, so this reads in rounds: the lists, what they name, and then updates and scaling activities.

# EKS keeps updates for good, in no stated order, and each takes a call.
MOST_EKS_UPDATES=100

# Lets through only what can be a name or an id, one a line.
read_names() { run "$@" | tr '\t' '\n' | awk '/^[A-Za-z0-9][-A-Za-z0-9_.]*$/ && $0 != "None"' >"$files.out"; }

# An add-on's configuration is a document inside a string, where the masker cannot tell the fields apart.
read_cloudtrail() {
  run "$@" | sed -E 's/("configurationValues"|"type":"ConfigurationValues","value"):"([^"\\]|\\.)*"/\1:"<redacted>"/g' |
    MASK_COUNTS=$files.counts mask lines >"$files.out"
}

# call_aws SOURCE FILE ARGUMENT...
call_aws() { call "aws/$1" '' "aws/$2.json" 'read_masked json' aws "${@:3}" --output=json ${aws_region:+"--region=$aws_region"}; }

# list_aws SOURCE ARGUMENT...: its answer is `listed $call_count`, once the calls have ended.
list_aws() { call "aws/$1" '' '' read_names aws "${@:2}" --output=text ${aws_region:+"--region=$aws_region"}; }

listed() { if $dry_run; then echo NAME; else cat "$work/calls/$1.out" 2>/dev/null; fi; }

# EKS tags each instance of a node group with its cluster's name.
find_eks_cluster() {
  local instance
  instance=$(awk -F/ '/^    providerID: aws:.*\/i-[0-9a-f]+$/ { print $NF; exit }' "$work/snapshot/nodes.yaml" 2>/dev/null)
  if [[ -n $instance ]] || $dry_run; then
    list_aws eks-cluster ec2 describe-instances "--instance-ids=${instance:-INSTANCE}" \
      "--query=Reservations[].Instances[].Tags[?Key=='aws:eks:cluster-name' || Key=='eks:cluster-name'].Value[]"
    wait_for_calls
    eks_cluster=$(listed "$call_count" | head -n 1)
  fi
  [[ -n $eks_cluster ]] && return
  give_up aws/eks-cluster failed 'neither the kubeconfig nor a node names an EKS cluster; give --eks-cluster'
  return 1
}

# read_eks_updates LIST [FIELD NAME OPTION]. An update does not say what it is of, so the query writes that beside it.
read_eks_updates() {
  local id count=0 fields="id: id, status: status, type: type, createdAt: createdAt, errors: errors"
  local names="clusterName: '$eks_cluster'"
  (($# == 1)) || names="$names, $2: '$3'"
  for id in $(listed "$1"); do
    if ((++count > MOST_EKS_UPDATES)); then
      give_up aws/updates failed "${3:-$eks_cluster} has more than $MOST_EKS_UPDATES updates, and the others were not read"
      return
    fi
    call_aws updates "update-$id" eks describe-update "--name=$eks_cluster" ${4:+"$4=$3"} "--update-id=$id" \
      "--query={$names, update: update.{$fields, params: params[?type!='ConfigurationValues']}}"
  done
}

# CloudTrail filters by one attribute and answers two pages a second. Asking for all of EKS would page through every read.
read_eks_calls() {
  local name
  for name in Update{Cluster,Nodegroup}{Version,Config} UpdateAddon {Create,Delete}{Nodegroup,Addon}; do
    call aws/cloudtrail '' "aws/cloudtrail-$name.jsonl" read_cloudtrail aws cloudtrail lookup-events \
      "--lookup-attributes=AttributeKey=EventName,AttributeValue=$name" "--start-time=$(($(date +%s) - since))" \
      "--query=Events[?contains(CloudTrailEvent, '\"$eks_cluster\"')].[CloudTrailEvent]" --output=text ${aws_region:+"--region=$aws_region"}
    wait_for_calls 1
  done
}

read_eks() {
  local pools addons profiles insights updates name list cluster round=()
  local addon_fields='addonName: addonName, clusterName: clusterName, addonArn: addonArn, status: status, addonVersion: addonVersion'
  [[ -n $eks_cluster ]] || find_eks_cluster || return 0
  cluster=--cluster-name=$eks_cluster
  call_aws eks-cluster eks-cluster eks describe-cluster "--name=$eks_cluster"
  call_aws insights insights eks list-insights "$cluster"
  list_aws nodegroups eks list-nodegroups "$cluster" --query=nodegroups; pools=$call_count
  list_aws addons eks list-addons "$cluster" --query=addons; addons=$call_count
  list_aws fargate-profiles eks list-fargate-profiles "$cluster" --query=fargateProfileNames; profiles=$call_count
  list_aws insights eks list-insights "$cluster" "--query=insights[?insightStatus.status!='PASSING'].id"; insights=$call_count
  list_aws updates eks list-updates "--name=$eks_cluster" --query=updateIds; updates=$call_count
  wait_for_calls

  for name in $(listed "$pools"); do
    call_aws nodegroups "nodegroup-$name" eks describe-nodegroup "$cluster" "--nodegroup-name=$name"
    list_aws updates eks list-updates "--name=$eks_cluster" "--nodegroup-name=$name" --query=updateIds
    round+=("$call_count nodegroupName $name --nodegroup-name")
    list_aws scaling-activities eks describe-nodegroup "$cluster" "--nodegroup-name=$name" '--query=nodegroup.resources.autoScalingGroups[].name'
    round+=("$call_count")
  done
  for name in $(listed "$addons"); do
    call_aws addons "addon-$name" eks describe-addon "$cluster" "--addon-name=$name" \
      "--query={addon: addon.{$addon_fields, health: health, modifiedAt: modifiedAt, serviceAccountRoleArn: serviceAccountRoleArn}}"
    list_aws updates eks list-updates "--name=$eks_cluster" "--addon-name=$name" --query=updateIds
    round+=("$call_count addonName $name --addon-name")
  done
  for name in $(listed "$profiles"); do
    call_aws fargate-profiles "fargate-profile-$name" eks describe-fargate-profile "$cluster" "--fargate-profile-name=$name"
  done
  for name in $(listed "$insights"); do call_aws insights "insight-$name" eks describe-insight "$cluster" "--id=$name"; done
  read_eks_updates "$updates"
  read_eks_calls
  wait_for_calls

  for list in ${round[@]+"${round[@]}"}; do
    # shellcheck disable=SC2086 # a call's number, and for updates what they are of
    if [[ $list == *' '* ]]; then read_eks_updates $list; continue; fi
    for name in $(listed "$list"); do
      call_aws scaling-activities "activities-$name" autoscaling describe-scaling-activities "--auto-scaling-group-name=$name" --max-items=100
    done
  done
}

# ==== aks ============================================================================================

# An event's other fields hold the caller's token claims and whole requests.
AKS_EVENT='{eventTimestamp: eventTimestamp, correlationId: correlationId, operationName: operationName, resourceId: resourceId, caller: caller, status: status, subStatus: subStatus, properties: {statusMessage: properties.statusMessage}}'

# call_az NAME ARGUMENT...
call_az() {
  call "azure/$1" '' "azure/$1.json" 'read_masked json' az "${@:2}" --output=json --only-show-errors ${aks_subscription:+"--subscription=$aks_subscription"}
}

# Lets through only lines of names.
read_aks_names() { run "$@" | tr -d '\r' | awk '/^[-A-Za-z0-9_.()\t]+$/' >"$files.out"; }

# Sets the cluster, its resource group, its nodes' resource group and its region. A node's providerID names the last
# group, and `az aks get-credentials` names the kubeconfig's cluster entry after the cluster.
find_aks_cluster() {
  local subscription='' node_group='' found
  read -r subscription node_group < <(awk -F/ '/^    providerID: azure:\/\/\/subscriptions\/[-0-9A-Fa-f]+\// { print $5, $7; exit }' \
    "$work/snapshot/nodes.yaml" 2>/dev/null)
  : "${aks_subscription:=$subscription}"
  call azure/aks-cluster '' '' read_aks_names az aks list ${aks_group:+"--resource-group=$aks_group"} --output=tsv --only-show-errors \
    '--query=[].[name, resourceGroup, nodeResourceGroup, location]' ${aks_subscription:+"--subscription=$aks_subscription"}
  if $dry_run; then aks_cluster=${aks_cluster:-NAME} aks_group=${aks_group:-GROUP} aks_node_group=NODE_GROUP aks_region=REGION; return; fi
  wait_for_calls
  [[ -z $aks_cluster ]] || node_group=''
  found=$(NAME=${aks_cluster:-$cluster_entry} NODES=$node_group awk -F'\t' '
    ENVIRON["NODES"] != "" ? tolower($3) == tolower(ENVIRON["NODES"]) : tolower($1) == tolower(ENVIRON["NAME"])' "$work/calls/$call_count.out" 2>/dev/null)
  if [[ -n $found && $found != *$'\n'* ]]; then read -r aks_cluster aks_group aks_node_group aks_region <<<"$found"; fi
  [[ -n $aks_cluster && -n $aks_group ]] && return
  give_up azure/aks-cluster failed 'the nodes and the kubeconfig do not single out an AKS cluster; give --aks-cluster and --aks-resource-group'
  return 1
}

read_aks() {
  local log=(monitor activity-log list "--offset=$((since > 7689600 ? 2136 : (since + 3599) / 3600))h" --max-events=20000)
  [[ -n $aks_region ]] || find_aks_cluster || return 0
  call_az aks-cluster aks show "--resource-group=$aks_group" "--name=$aks_cluster"
  call_az node-pools aks nodepool list "--resource-group=$aks_group" "--cluster-name=$aks_cluster"
  # The log spells ids in any letter case, and a query cannot ignore that. Analysis leaves the other clusters out.
  call_az activity-log "${log[@]}" "--resource-group=$aks_group" \
    "--query=[?resourceProviderName.value=='Microsoft.ContainerService' || resourceProviderName.value=='MICROSOFT.CONTAINERSERVICE'].$AKS_EVENT"
  [[ -n $aks_region ]] || return 0
  call_az node-activity-log "${log[@]}" "--resource-group=$aks_node_group" \
    "--query=[?resourceProviderName.value=='Microsoft.Compute' || resourceProviderName.value=='MICROSOFT.COMPUTE'].$AKS_EVENT"
  call_az usage vm list-usage "--location=$aks_region"
}

# ==== servers ========================================================================================

# How Prometheus and Alertmanager are reached: by URL with curl, or through the API server's proxy with kubectl.
# A credential stays in variables and pipes. It is in no file, and on the command line of no child.

prometheus='' alertmanager='' has_login_in_url=false

# set_server --prometheus|--alertmanager VALUE. No message repeats the value, which may hold a password.
set_server() {
  local name='[a-z0-9]([-a-z0-9]*[a-z0-9])?' path='(/[-A-Za-z0-9._~%:/]*)?' address=$2 login
  local service="^$name/(https:)?$name:$name$path\$" url="^https?://([-A-Za-z0-9._]+|\\[[0-9A-Fa-f:.]+\\])(:[0-9]+)?$path\$"
  # An @ after the host is no login, and must not make another host of what follows it.
  if [[ $address == http*://*@* && ${address#*://} != *[/?#]*@* ]]; then
    login=${address#*://} login=${login%@*} address=${address%%://*}://${address##*@}
    login=${login//\\/\\\\}
    variable_of "${1#--}" LOGIN
    printf -v "$variable" %b "${login//%/\\x}"
    export "${variable?}"
    has_login_in_url=true
  fi
  variable_of "${1#--}" TOKEN
  [[ $address =~ $service || $address =~ $url ]] ||
    die "$1 needs NAMESPACE/SERVICE:PORT, or an http or https URL with nothing after its path. A token goes in $variable"
  printf -v "${1#--}" %s "${address%/}"
}

# variable_of SERVER LOGIN|TOKEN|HEADER: sets `variable` to its name.
variable_of() {
  if [[ $1 == prometheus ]]; then variable=INQUEST_PROMETHEUS_$2; else variable=INQUEST_ALERTMANAGER_$2; fi
}

# Every subshell shows this shell's arguments to `ps`, so it starts again without the login, which is now in a variable.
hide_logins() {
  local word words=() previous=''
  $has_login_in_url || return 0
  for word; do
    case $previous=$word in
      --prometheus=*@* | --alertmanager=*@* | *=--prometheus=*@* | *=--alertmanager=*@*) word=${word%%://*}://${word##*@} ;;
    esac
    words+=("$word") previous=$word
  done
  [[ -z $binary ]] || exec "$binary" collect "${words[@]}"
  [[ ! -f ${BASH_SOURCE[0]:-} ]] || exec "$BASH" "${BASH_SOURCE[0]}" "${words[@]}"
  die 'a script that is read from a pipe cannot hide a password in a URL; put USER:PASSWORD in INQUEST_PROMETHEUS_LOGIN or INQUEST_ALERTMANAGER_LOGIN'
}

# Also takes the credentials out of the environment that kubectl and its plugins get.
check_servers() {
  local server kind variable
  for server in prometheus alertmanager; do
    [[ ${!server} != http*://* ]] || $dry_run || have curl || die "--$server with a URL needs curl, which is not installed, or not on PATH"
    for kind in LOGIN TOKEN HEADER; do
      variable_of "$server" "$kind"
      [[ -z ${!server} || ${!variable:-} != *[[:cntrl:]]* ]] || die "$variable has a line break or another control character"
      export -n "${variable?}"
    done
  done
}

# read_credentials SERVER: sets `curl_config`, and `secrets` to the values in it, one a line.
read_credentials() {
  local kind variable value json
  curl_config='' secrets=''
  for kind in LOGIN TOKEN HEADER; do
    variable_of "$1" "$kind"
    value=${!variable:-}
    [[ -n $value ]] || continue
    case $kind in
      # Without a colon, curl would ask for the password.
      LOGIN) [[ $value == *:* ]] || value=$value:; to_json "$value"; curl_config+="user = $json"$'\n' ;;
      TOKEN) to_json "Authorization: Bearer $value"; curl_config+="header = $json"$'\n' ;;
      HEADER) to_json "$value"; curl_config+="header = $json"$'\n' ;;
    esac
    [[ $kind != LOGIN ]] || secrets+=$(printf %s "$value" | base64 2>/dev/null | tr -d '\n')$'\n'
    [[ $kind == TOKEN || $value == *: ]] || value=${value#*:}
    secrets+=${value%:}$'\n'${value##* }$'\n'
  done
}

# server_command SERVER PATH [NAME=VALUE...]: sets `command`.
server_command() {
  local address=${!1} path=$2 parameter form='' service
  shift 2
  for parameter; do form=${form:+$form&}$parameter; done
  if [[ $address != http*://* ]]; then
    service=${address#*/} service=${service%%/*}
    path=$path_prefix/api/v1/namespaces/${address%%/*}/services/$service/proxy${address#*/"$service"}$path
    command=("$kubectl" get --raw "$path${form:+?$form}" ${kubectl_options[@]+"${kubectl_options[@]}"})
    return
  fi
  # -q leaves out ~/.curlrc, where `verbose` would print the credentials, and `location` would send them on.
  command=(curl -q --silent --show-error --globoff --compressed --connect-timeout 10 "$address$path")
  # Some proxies allow only GET, and others refuse a long URL.
  ((${#form} > 4000)) || command+=(--get)
  for parameter; do command+=(--data-urlencode "$parameter"); done
}

# Runs a `command`. curl's answer ends with a line for the HTTP status.
run_request() {
  if [[ $1 == curl ]]; then run "$@" --write-out '\nHTTP %{http_code}' --config <(printf %s "$curl_config"); else run "$@"; fi
  echo
}

# ==== queries ========================================================================================

# The questions for Prometheus. Each sets `query`. Prometheus takes the rates, since it alone sees every reset of a counter.
# No query may hold + & ; % or #, which kubectl would read as parts of the URL.

# Columns: the file; the name that its series get.
QUERIES='
cpu              container:cpu_usage_seconds:rate
throttling       container:cpu_cfs_throttled:ratio
memory           container_memory_working_set_bytes
volume-used      kubelet_volume_stats_used_bytes
volume-capacity  kubelet_volume_stats_capacity_bytes
node-cpu         node:cpu_utilisation:ratio
retransmissions  node:tcp_retransmitted_segments:rate
latency          request:latency_seconds:mean
requests         request:requests:rate
errors           request:errors:ratio
alert-history    ALERTS'

ISTIO=reporter,source_workload,source_workload_namespace,destination_workload,destination_workload_namespace
ISTIO=$ISTIO,destination_service_name,destination_service_namespace
LINKERD=direction,namespace,deployment,statefulset,dst_namespace,dst_deployment,dst_statefulset,dst_service
NGINX=ingress,namespace,exported_namespace,service,exported_service
APP=namespace,pod,service,job,k8s_namespace_name,k8s_pod_name,k8s_deployment_name,service_name

# Who counts requests. Columns: the histogram; its units in a second; the counter, if not the histogram's own; what marks
# a failure; the labels that may hold the namespace; the labels to keep.
REQUEST_SOURCES="
istio_request_duration_milliseconds               1000 istio_requests_total              response_code=~\"5..\"             destination_workload_namespace,source_workload_namespace $ISTIO
response_latency_ms                               1000 response_total                    classification=\"failure\"         namespace                    $LINKERD
nginx_ingress_controller_request_duration_seconds 1    nginx_ingress_controller_requests status=~\"5..\"                    namespace,exported_namespace $NGINX
http_server_request_duration_seconds              1    -                                 http_response_status_code=~\"5..\" namespace,k8s_namespace_name $APP
http_server_duration_milliseconds                 1000 -                                 http_status_code=~\"5..\"          namespace,k8s_namespace_name $APP
http_server_requests_seconds                      1    -                                 status=~\"5..\"                    namespace                    $APP
http_request_duration_seconds                     1    -                                 code=~\"5..\"                      namespace                    $APP"

# The namespaces of -n as one pattern, or nothing.
namespace_pattern() { local IFS='|'; scope="${namespaces[*]-}"; }

# summed_rate METRIC MATCHER NAMESPACE_LABELS KEPT_LABELS: sets `rate`.
summed_rate() {
  local label
  rate="rate($1${2:+"{$2}"}[$span])"
  if [[ -n $scope ]]; then
    rate=''
    for label in ${3//,/ }; do rate="${rate:+$rate or }rate($1{${2:+$2,}$label=~\"$scope\"}[$span])"; done
  fi
  rate="sum by($4)($rate)"
}

# request_query latency|requests|errors
request_query() {
  local histogram units counter failure places labels rate all part
  query=''
  while read -r histogram units counter failure places labels; do
    [[ -n $histogram ]] || continue
    [[ $counter != - && $1 != latency ]] || counter=${histogram}_count
    summed_rate "$counter" '' "$places" "$labels"
    all=$rate part=$rate
    case $1 in
      latency) summed_rate "${histogram}_sum" '' "$places" "$labels"; part="$rate/($all>0)/$units" ;;
      # A series of failures begins with the first one, and would have no "before".
      errors) summed_rate "$counter" "$failure" "$places" "$labels"; part="($rate or 0*$all)/($all>0)" ;;
    esac
    query="${query:+$query or }$part"
  done <<<"$REQUEST_SOURCES"
}

# build_query FILE SERIES_NAME. `max` and not `sum`, because two jobs may scrape one kubelet.
build_query() {
  local in_scope=${scope:+,namespace=~\"$scope\"} containers by_container='max by(namespace,pod,container)'
  local by_node='by(instance,node,kubernetes_node,namespace,pod)'
  containers="{container!=\"\",container!=\"POD\"$in_scope}"
  case $1 in
    cpu) query="$by_container(rate(container_cpu_usage_seconds_total${containers}[$span]))" ;;
    throttling)
      query="rate(container_cpu_cfs_throttled_periods_total${containers}[$span])"
      query="$by_container($query/(rate(container_cpu_cfs_periods_total${containers}[$span])>0))" ;;
    memory) query="$by_container($2$containers)" ;;
    volume-*) query="max by(namespace,persistentvolumeclaim)($2{persistentvolumeclaim!=\"\"$in_scope})" ;;
    node-cpu) query="1-avg $by_node(rate(node_cpu_seconds_total{mode=\"idle\"}[$span]))" ;;
    retransmissions) query="max $by_node(rate(node_netstat_Tcp_RetransSegs[$span]))" ;;
    alert-history) query="ALERTS{alertstate=\"firing\"${scope:+,namespace=~\"$scope|\"}}" ;;
    *) request_query "$1" ;;
  esac
  # A rate has 17 digits, which would be half of the answer.
  [[ $2 != *:* ]] || query="round($query,0.000001)"
  query="label_replace($query,\"__name__\",\"$2\",\"\",\"\")"
}

# ==== metrics ========================================================================================

# Metrics and alerts: the metrics API, Prometheus and Alertmanager.

define AWK_ANSWER <<'END_OF_TEXT'
# Reads an answer of Prometheus or Alertmanager, and prints it with each series or alert on a line of its own. It stops
# after `most` of them or `most_bytes`, and closes what is open. Samples are only numbers, so they go round the masker:
# each line's wait in the file in SAMPLES. Writes "OUTCOME KEPT HTTP_STATUS" to the file in FACTS.
BEGIN {
  RS = "}"
  STRING = "\"([^\"\\\\]|\\\\.)*\""
  secret_count = split(ENVIRON["SECRETS"], secrets, "[\n]")
  printf "" > ENVIRON["SAMPLES"]
}

# A server may repeat what it was sent, in an error or a warning.
function without_secrets(text,    i, at, done) {
  for (i = 1; i <= secret_count; i++) {
    for (done = ""; secrets[i] != "" && (at = index(text, secrets[i])); text = substr(text, at + length(secrets[i])))
      done = done substr(text, 1, at - 1) "<redacted>"
    text = done text
  }
  return text
}

# An alert that names no namespace may be about any.
function is_wanted(record) {
  if (namespaces == "" || record !~ /"namespace": *"[^"]/) return 1
  return record ~ "\"(exported_|destination_workload_)?namespace\": *\"(" namespaces ")\""
}

function keep(record) {
  if (!is_wanted(record)) return
  if (kept == most || bytes > most_bytes) { outcome = "cut"; exit }
  printf "%s\n%s", (kept++ ? "," : frame), record
  print samples > ENVIRON["SAMPLES"]
  frame = ""
}

# `open` holds the brackets that are open. A record is a map in Alertmanager's list, or in a list under `data`.
function take_token(before, token) {
  if (token == "{" && (open == "[" || open == "{{[")) { list = open; record = before = samples = "" }
  if (token == "{" || token == "[") open = open token
  if (token == "}" || token == "]") open = substr(open, 1, length(open) - 1)
  if (list != "") {
    record = record before token
    if (open == list) { keep(record); list = "" }
    return
  }
  if (token ~ /^"/ && token !~ /^"(status|success|error|errorType|data|result|resultType|matrix|vector|alerts|warnings)"$/)
    token = without_secrets(token)
  frame = frame before token
  whole_frame = whole_frame before token
}

function take(text,    bare, before, token) {
  bytes += length(text)
  gsub(/[\r\n][ \t\r\n]*/, "", text)
  text = unfinished text
  if (bytes && open whole_frame == "" && text !~ /^ *[[{]/) is_foreign = 1
  if (is_foreign) return
  if (match(text, /"values?": *\[[][0-9.,eE+"NaInf -]*\] *[}]$/) && text !~ /\\/) {
    samples = substr(text, RSTART + index(substr(text, RSTART, 20), "["))
    text = substr(text, 1, length(text) - length(samples)) "]}"
    sub(/\] *[}]$/, "", samples)
  }
  # The brace may stand inside a string.
  bare = text
  gsub(STRING, "", bare)
  unfinished = index(bare, "\"") ? text : ""
  if (unfinished != "") return
  while (match(text, STRING "|[][{}]")) {
    before = substr(text, 1, RSTART - 1); token = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
    take_token(before, token)
  }
}

# Only the next piece shows that this one ended in a brace.
{ if (NR > 1) take(piece "}"); piece = $0 }

function judge() {
  if (whole_frame ~ /"status": *"error"/ && whole_frame ~ /"errorType"/ && open == "") return "error"
  if (whole_frame !~ (server == "alertmanager" ? "^ *[[]" : "\"status\": *\"success\"|\"resultType\"")) return "foreign"
  if (open == "") return "whole"
  return bytes > most_bytes ? "cut" : "broken"
}

END {
  if (outcome == "" && match(piece, /\nHTTP [0-9]+\n$/)) {
    status = substr(piece, RSTART + 6, RLENGTH - 7)
    piece = substr(piece, 1, RSTART)
  }
  if (outcome == "") { take(piece); outcome = judge() }
  if (outcome == "whole" || outcome == "error") print (kept ? "\n" : "") frame
  else if (kept) print (server == "alertmanager" ? "\n]" : "\n]}}")
  print outcome, kept + 0, status > ENVIRON["FACTS"]
}
END_OF_TEXT

define AWK_SAMPLES <<'END_OF_TEXT'
# Puts back the samples that answer.awk set aside. The first line opens the answer, and each of the next is one series.
NR > 1 && (getline samples < ENVIRON["SAMPLES"]) > 0 && samples != "" && match($0, /\][}],?$/) {
  $0 = substr($0, 1, RSTART - 1) samples substr($0, RSTART)
}
{ print }
END_OF_TEXT

define AWK_FIND_MONITORING <<'END_OF_TEXT'
# Reads lists of Services, and prints the options for the first Prometheus and the first Alertmanager among them.
function end_service(    server) {
  if (name ~ /alertmanager/) server = "alertmanager"
  else if (name ~ /prometheus|thanos-quer/ && name !~ /adapter|exporter|gateway|operator$/) server = "prometheus"
  # The operator's own Service stands for every server in its namespace.
  if (server in port_of && (!(server in found) || found[server] ~ /-operated:/))
    found[server] = namespace "/" name ":" port_of[server]
  name = ""
  split("", port_of)
}

/^- / { end_service() }
/^  [a-z]/ { section = $1 }
{ gsub(/"/, ""); sub(/^    - /, "      ") }
section == "metadata:" && /^    name: / { name = $2 }
section == "metadata:" && /^    namespace: / { namespace = $2 }
section == "spec:" && /^      port: / { port = $2 }
section == "spec:" && /^      (port|targetPort): 9090$/ { port_of["prometheus"] = port }
section == "spec:" && /^      (port|targetPort): 9093$/ { port_of["alertmanager"] = port }
END {
  end_service()
  for (server in found) print "--" server, found[server]
}
END_OF_TEXT

metrics_window=7200 metrics_series=500
POINTS=240 BYTES_A_SERIES=16384

# The metrics API is listed like any add-on, but cannot be watched.
RESOURCES="${RESOURCES}pods.metrics.k8s.io PodMetrics namespaced add-on usage
nodes.metrics.k8s.io NodeMetrics cluster add-on usage
"

# fetch_answer OUTPUT COMMAND...: sets `outcome`, `kept`, `http_status` and `error`.
fetch_answer() {
  local most_bytes=$((metrics_series * BYTES_A_SERIES))
  export FACTS=$files.facts SAMPLES=$files.samples
  : >"$FACTS"
  error=$({
    run_request "${@:2}" | head -c $((most_bytes + BYTES_A_SERIES)) |
      SECRETS=$secrets awk -v "server=$server" -v "most=$most" -v "most_bytes=$most_bytes" -v "namespaces=$alert_scope" "$AWK_ANSWER" |
      MASK_COUNTS=$1.counts mask json | awk "$AWK_SAMPLES" >"$1" || [[ ${PIPESTATUS[*]:2} == '0 0 0' ]] || : >"$FACTS"
  } 2>&1)
  read -r outcome kept http_status <"$FACTS" || outcome=foreign kept=0 http_status=''
}

# Says why there is no answer. A page that is not Prometheus's own may hold anything, so none of it is kept.
explain_failure() {
  local variable
  variable_of "$server" TOKEN
  case $http_status/$outcome in
    40[13]/*) echo "HTTP $http_status: give a token that may read in $variable, or USER:PASSWORD in ${variable%TOKEN}LOGIN" ;;
    */error) sed -n 's/.*"error": *"//p' "$files.out" | sed 's/"[,}].*//' ;;
    3??/*) echo "HTTP $http_status: the server points to another address, and the collector does not follow it" ;;
    [45]??/*) echo "HTTP $http_status" ;;
    */cut) echo 'the answer is over the size limit; --metrics-series raises it' ;;
    */broken) echo "${error:-the answer broke off}" ;;
    *) echo "${error:-what answers there is not the API of $server}" ;;
  esac >&2
  [[ $http_status != 40[13] && $error != *'must be logged in'* ]] || echo denied >"$files.verdict"
}

# Too many series are cut in the order of their names, so this asks for those that moved the most.
fetch_most_varying() {
  local command kept outcome http_status error
  local ranking="topk($most,stddev_over_time(($query)[${window}s:${step}s] @ $end))"
  server_command prometheus /api/v1/query_range "query=$query and $ranking" "${range[@]}"
  fetch_answer "$files.top" "${command[@]}"
  [[ $outcome == whole ]] && ((kept)) && mv "$files.top" "$files.out" || return
  rm -f "$files.out.counts"
  [[ ! -e $files.top.counts ]] || mv "$files.top.counts" "$files.out.counts"
}

# read_answer range|instant|alerts COMMAND...
read_answer() {
  local outcome kept http_status error verdict='' most=$metrics_series alert_scope='' things=series
  local remedy='-n or --metrics-series gets more'
  # A series of one sample is small.
  [[ $1 != instant ]] || most=$((most * 20))
  [[ $1 != alerts ]] || alert_scope=$scope things=alerts
  fetch_answer "$files.out" "${@:2}"
  [[ $http_status != [3-5]?? || $outcome == error ]] || outcome=foreign
  case $outcome/$kept in
    whole/0) [[ $1 == alerts ]] || grep -Eq '"warnings"|"isPartial": *true' "$files.out" || verdict=absent ;;
    whole/*) ;;
    broken/[1-9]*) verdict="partial the answer broke off after $kept $things" ;;
    cut/[1-9]*)
      verdict="partial the answer is over the size limit, so only its first $kept $things were kept; $remedy"
      [[ $1 != range ]] || interrupted || ! fetch_most_varying ||
        verdict="partial more than $most series match, so only those that vary the most were kept; $remedy" ;;
    *) explain_failure; return 1 ;;
  esac
  [[ ! -e $files.out.counts ]] || mv "$files.out.counts" "$files.counts"
  [[ -z $verdict || -z ${call_file[call_count]} ]] || echo "$verdict" >"$files.verdict"
  echo 0 >"$files.exit"
}

# ask RESOURCE FILE range|instant|alerts PATH [NAME=VALUE...]
ask() {
  local command
  server_command "$server" "${@:4}"
  call "$1" '' "$2" "read_answer $3" "${command[@]}"
}

# Sets the range of the queries, which ends now and takes in the time spent watching.
choose_range() {
  window=$metrics_window
  [[ $1 == first ]] || window=$((window + SECONDS))
  step=$(((window + POINTS - 1) / POINTS)) step=$((step < 15 ? 15 : step)) end=$(date +%s)
  window=$(((window + step - 1) / step * step))
  # A rate needs two scrapes, and many clusters scrape once a minute.
  span=$((step < 180 ? 180 : step))s
  range=("start=$((end - window))" "end=$end" "step=$step")
}

read_prometheus() {
  local server=prometheus curl_config secrets window step end span range name series query
  read_credentials prometheus
  # One question first, so that a wrong address or token is one error.
  wait_for_calls
  ask prometheus '' instant /api/v1/query 'query=vector(1)'
  wait_for_calls
  $dry_run || [[ $last_status == ok ]] || return 0
  choose_range "$1"
  ask prometheus/alerts prometheus/alerts.json alerts /api/v1/alerts
  while read -r name series; do
    [[ -n $name ]] || continue
    build_query "$name" "$series"
    case $name in
      volume-capacity) ask "prometheus/$name" "prometheus/$name.json" instant /api/v1/query "query=$query" "time=$end" ;;
      *) ask "prometheus/$name" "prometheus/$name.json" range /api/v1/query_range "query=$query" "${range[@]}" ;;
    esac
  done <<<"$QUERIES"
}

read_alertmanager() {
  local server=alertmanager curl_config secrets
  read_credentials alertmanager
  ask alertmanager/alerts alertmanager/alerts.json alerts /api/v2/alerts
}

# read_monitoring first|middle|last. These sources hold their own past, so only the final snapshot reads them.
read_monitoring() {
  local scope
  [[ $1 == last ]] || $dry_run || { [[ -z $interval ]] && ! $watch; } || return 0
  namespace_pattern
  [[ -z $prometheus ]] || read_prometheus "$1"
  [[ -z $alertmanager ]] || read_alertmanager
  ! $read_kubelets || read_each_kubelet
}

suggest_monitoring() {
  local option address advice=''
  while read -r option address; do
    option=${option#--}
    [[ -n ${!option} ]] || advice="--$option $address${advice:+ $advice}"
  done < <(cat "$work/bundle/$snapshot"/{,namespaces/*/}services.yaml 2>/dev/null | awk "$AWK_FIND_MONITORING" | sort)
  [[ -z $advice ]] || say "This cluster has metrics or alerts that were not read. To read them too, add: $advice"
}

# ==== kubelets =======================================================================================

# What only a kubelet knows: its summary of usage, and its journal. Both need nodes/proxy, so they are an option.

read_kubelets=false
MOST_KUBELETS=20

# Prints this snapshot's nodes, those with a bad condition first.
nodes_by_health() {
  awk '{ gsub(/"/, "") }
    /^  [a-z]/ { section = $1 }
    section == "metadata:" && /^    name: / { name = $2; rank[name] = 1 }
    section == "status:" && /^    - type: / { type = $3 }
    section == "status:" && /^      status: / && (type == "Ready" ? $2 != "True" : $2 == "True") { rank[name] = 0 }
    END { for (name in rank) print rank[name], name }' "$work/snapshot/nodes.yaml" 2>/dev/null | sort | cut -d' ' -f2
}

# A kubelet that may not be asked for a journal answers with the list of the files in /var/log.
read_journal() {
  read_masked log "$@" || return
  case $(head -c 200 <"$files.out" | tr -d '\n') in
    '<'* | 'log not found'* | 'options present and query resolved to log files'*)
      echo 'this kubelet does not serve its journal: that needs NodeLogQuery and enableSystemLogQuery, and systemd' >&2
      return 1 ;;
  esac
}

read_each_kubelet() {
  # The kubelet of a lost node never answers.
  local timeout=$((timeout < 30 ? timeout : 30)) node nodes=NODE count=0 root
  $dry_run || nodes=$(nodes_by_health)
  [[ -n $nodes ]] || give_up kubelet/summary failed 'no node could be listed'
  for node in $nodes; do
    ((++count <= MOST_KUBELETS)) || continue
    root=$path_prefix/api/v1/nodes/$node/proxy
    call_kubectl kubelet/summary '' "kubelet/$node/summary.json" 'read_masked json' get --raw "$root/stats/summary"
    call_kubectl kubelet/journal '' "kubelet/$node/kubelet.log" read_journal get --raw "$root/logs/?query=kubelet&tailLines=$log_lines"
  done
  ((count <= MOST_KUBELETS)) || give_up kubelet/others failed "only $MOST_KUBELETS of $count kubelets were asked, those with a bad condition first"
}

# ==== spec ===========================================================================================

# A troubleshoot.sh spec adds to the collection. The binary reads it, and checks every string that reaches a command or a
# path. Its plan has one row for each thing to do, with the fields parted by a unit separator.

specs=() spec='' spec_plan='' spec_files='' spec_pods=' ' secrets_note='Secrets were not requested.'
# shellcheck disable=SC2016 # Go templates, not shell
STARTED_CONTAINERS='{{define "logs"}}{{range .}}{{if or .state.running .state.terminated .lastState.terminated}} {{.name}}/current{{end}}{{if .lastState.terminated}} {{.name}}/previous{{end}}{{end}}{{end}}{{range .items}}{{.metadata.namespace}} {{.metadata.name}}{{template "logs" .status.containerStatuses}}{{template "logs" .status.initContainerStatuses}}{{"\n"}}{{end}}'
OBJECT_NAMES='{{range .items}}{{.metadata.namespace}} {{.metadata.name}}{{"\n"}}{{end}}'

spec_step() { printf '%s' "$spec" | "$binary" collect --filter spec "$@"; }

# Runs before the cluster is contacted.
check_specs() {
  local step first second
  [[ -n ${specs[*]-} ]] || return 0
  [[ -n $binary ]] || die "--spec needs the binary: run \`inquest collect\` with the same options"
  spec=$("$binary" collect --filter spec read "${specs[@]/#-/./-}") || exit 2
  spec_plan=$(spec_step plan "$read_logs" ${namespaces[@]+"${namespaces[@]}"}) || exit 2
  for first in "${specs[@]}"; do [[ ! $output -ef $first ]] || die "the output would replace the spec '$first'"; done
  while IFS=$'\037' read -r step first second _; do
    case $step/$first in
      namespace/*) namespaces+=("$first") ;;
      skip/*) say "Skipped: $second." ;;
      keys/secret | registries/*) secrets_note='The spec asked about Secrets: names and keys were kept, and no values.' ;;
    esac
  done <<<"$spec_plan"
}

# Takes a path for a file. Fails if it is too long, or if it, a folder above it or a file below it is taken.
claim_spec_file() {
  WANTED=$1 awk 'BEGIN { path = tolower(ENVIRON["WANTED"]) "/"; for (i = split(path, names, "/"); i; i--) if (length(names[i]) > 250) exit 1 }
    NF { taken = tolower($0) "/"; if (index(path, taken) == 1 || index(taken, path) == 1) exit 1 }' <<<"$spec_files" || return
  spec_files=$spec_files$'\n'$1
}

has_spec_file() { [[ $spec_files$'\n' == *$'\n'"$1"$'\n'* ]]; }

# claim_or_skip RESOURCE PATH: a file that is asked for twice needs no word.
claim_or_skip() {
  ! has_spec_file "$2" || return 1
  claim_spec_file "$2" && return
  say "Skipped: $2: its name is too long, or clashes with another file's."
  $dry_run || give_up "$1" skipped "$2: its name is too long, or clashes with another file's"
  return 1
}

read_plainly() { run "$@" >"$files.out"; }

# look_up RESOURCE KIND NAMESPACE SELECTOR TEMPLATE: sets `found` to a line for each object.
look_up() {
  local scope=--all-namespaces
  [[ -z $3 ]] || scope=--namespace=$3
  found=''
  call_kubectl "$1" "$3" '' read_plainly get "$2" "$scope" "--selector=$4" "--output=go-template=$5"
  wait_for_calls
  $dry_run || [[ ! -e $work/calls/$call_count.whole ]] || found=$(<"$work/calls/$call_count.out")
}

# read_spec_logs NAMESPACE SELECTOR CONTAINERS OPTIONS
read_spec_logs() {
  local found namespace pod logs log file previous spaces left_out=0
  local plain='^[a-z0-9][-a-z0-9.]*/(current|previous)$'
  look_up spec/logs pods "$1" "$2" "$STARTED_CONTAINERS"
  # The kubelet of a lost node never answers.
  local timeout=$((timeout < 60 ? timeout : 60))
  ! $dry_run || echo "# for each of those pods: kubectl logs POD --timestamps $4 [--previous]"
  while read -r namespace pod logs && ! interrupted; do
    [[ -n $logs ]] || continue
    if [[ $spec_pods != *" $namespace/$pod "* ]]; then
      spaces=${spec_pods//[! ]/}
      if ((${#spaces} > log_pods)); then left_out=$((left_out + 1)); continue; fi
      spec_pods="$spec_pods$namespace/$pod "
    fi
    for log in $logs; do
      [[ $log =~ $plain && (-z $3 || " $3 " == *" ${log%/*} "*) ]] || continue
      file=logs/$namespace/$pod/${log%/*}.log previous=''
      [[ $log == */current ]] || file=${file%.log}.previous.log previous=--previous
      claim_or_skip spec/logs "$file" || continue
      # shellcheck disable=SC2086 # the plan's options have no space or pattern in them
      call_kubectl logs "$namespace" "$file" read_container_log logs "$pod" "--namespace=$namespace" "--container=${log%/*}" --timestamps $4 $previous
    done
  done <<<"$found"
  ((left_out)) || return 0
  say "Skipped: the logs of $left_out pod(s) that the spec selects; --log-pods raises the limit."
  give_up spec/logs skipped "logs: $left_out pod(s) are past --log-pods"
}

# The whole object passes through memory only.
read_keys() { run "$@" | SPEC_WANTED=$wanted "$binary" collect --filter spec keys >"$files.out"; }
read_registries() { run "$@" | "$binary" collect --filter spec registries >"$files.out"; }

# read_spec_keys KIND NAMESPACE NAME SELECTOR PATH WANTED
read_spec_keys() {
  local wanted=$6 found="${2:--} $3" namespace name file plain='^[a-z0-9][-a-z0-9.]*$'
  [[ -n $3 ]] || look_up "spec/$1" "${1/M/m}" "$2" "$4" "$OBJECT_NAMES"
  while read -r namespace name && ! interrupted; do
    namespace=${namespace#-} file=${5%%\**}$name${5#*\*}
    [[ $name =~ $plain ]] || continue
    claim_or_skip "spec/$1" "$file" || continue
    call_kubectl "spec/$1" "$namespace" "$file" read_keys get "${1/M/m}/$name" ${namespace:+"--namespace=$namespace"} --ignore-not-found --output=json
  done <<<"$found"
}

# read_spec_registries FOLDER
read_spec_registries() {
  local namespace scope
  for namespace in "${namespaces[@]:-}"; do
    scope=--all-namespaces
    [[ -z $namespace ]] || scope=--namespace=$namespace
    claim_or_skip spec/imagePullSecret "$1/${namespace:-all}/registries.json" || continue
    call_kubectl spec/imagePullSecret "$namespace" "$1/${namespace:-all}/registries.json" read_registries \
      get secrets "$scope" --field-selector=type=kubernetes.io/dockerconfigjson --output=json
  done
}

# read_spec_summaries NODE SELECTOR FOLDER
read_spec_summaries() {
  local timeout=$((timeout < 30 ? timeout : 30)) found=$1 node
  [[ -n $found ]] || look_up spec/nodeMetrics nodes '' "$2" '{{range .items}}{{.metadata.name}} {{end}}'
  for node in $found; do
    claim_or_skip spec/nodeMetrics "$3/$node.json" || continue
    call_kubectl spec/nodeMetrics '' "$3/$node.json" 'read_masked json' get --raw "$path_prefix/api/v1/nodes/$node/proxy/stats/summary"
  done
}

# read_spec_data INDEX PATH
read_spec_data() {
  claim_or_skip spec/data "$2" || return 0
  if $dry_run; then echo "# from the spec itself: $2"; else call spec/data '' "$2" 'read_masked text' spec_step data "$1"; fi
}

# read_spec first|middle|last
read_spec() {
  local step a b c d e f
  spec_files='' spec_pods=' '
  [[ $1 != middle ]] || return 0
  while IFS=$'\037' read -r step a b c d e f && ! interrupted; do
    case $step in
      skip) $dry_run || give_up "spec/$a" skipped "$b" ;;
      logs) read_spec_logs "$a" "$b" "$c" "$d" ;;
      keys) read_spec_keys "$a" "$b" "$c" "$d" "$e" "$f" ;;
      registries) read_spec_registries "$a" ;;
      summaries) read_spec_summaries "$a" "$b" "$c" ;;
      data) read_spec_data "$a" "$b" ;;
    esac
  done <<<"$spec_plan"
}

apply_redactors() {
  local counts
  [[ $'\n'$spec_plan == *$'\n'redact ]] || return 0
  counts=$(SPEC_WORK=$work spec_step redact) || die "the spec's redactors could not be applied, so no bundle was written"
  ((${counts% *} == 0)) || echo "spec ${counts% *}" >>"$work/masked"
  ((${counts#* } == 0)) || say "The spec's redactors match the names of ${counts#* } file(s), and names of files are never changed."
}

# ==== question =======================================================================================

# `inquest why` reads only what one question needs. The binary looks at what has been read so far and names the next
# reads, a line each: `list RESOURCE [NAMESPACE]`, or `log NAMESPACE POD CONTAINER current|previous`.

question=${INQUEST_QUESTION:-}
MOST_ROUNDS=8

next_reads() {
  "$binary" why "--next-reads=$work" "--usual-namespace=${context_namespace:-default}" \
    ${namespaces[@]+"--namespace=${namespaces[0]}"} -- "$question"
}

# find_kind WORD: its row of the plan. Any other kind goes by the names that kubectl takes, and keeps its conditions.
find_kind() {
  awk -v "word=$1" '$1 == word { print; is_found = 1; exit } END { exit !is_found }' "$work/plan" && return
  INCLUDES=$1 RESOURCES='' awk -v dry_run=false "$AWK_PLAN" "$work/discovery" |
    awk '$2 == "whole" && $1 != "secrets" { $2 = "head"; print }'
}

# read_list WORD NAMESPACE
read_list() {
  local resource keep scope version kind namespaces=()
  [[ -z $2 ]] || namespaces=("$2")
  read -r resource keep scope version kind < <(find_kind "$1") || return 0
  read_kind "$resource" "$keep" "$scope" "$version" "$kind"
}

# A kubelet that does not answer must not hold up the answer.
read_log_briefly() {
  local timeout=$((timeout < 3 ? timeout : 3)) limit_option='a few seconds for each log'
  read_log logs "$@"
}

read_for_question() {
  local round reads what first second third fourth
  : >"$work/listed"
  : >"$work/asked"
  discover
  plan >"$work/plan"
  for ((round = 0; round < MOST_ROUNDS; round++)); do
    reads=$(next_reads) || interrupted || exit 2
    { [[ -n $reads ]] && ! interrupted; } || break
    printf '%s\n' "$reads" >>"$work/asked"
    while read -r what first second third fourth && ! interrupted; do
      if [[ $what == log ]]; then read_log_briefly "$first" "$second" "$third" "$fourth"; else read_list "$first" "$second"; fi
    done <<<"$reads"
    wait_for_calls
  done
  ! interrupted || die 'interrupted'
  cluster_uid=$(listed_namespaces | awk '$1 == "kube-system" { print $2 }')
  name_snapshot
}

# For the binary, which goes on from here.
print_for_question() { printf '%s\n' "$kubectl" "${context_namespace:-default}" "$output"; }

# ==== releases =======================================================================================

# What Helm, Argo CD and Flux deployed. Only names, versions, commits, times and users are kept, and no values.

read_helm=false

# template_of INDENT KEY...: a part of a Go template that prints those of the keys that are set, as YAML.
template_of() {
  local key
  for key in "${@:2}"; do printf '{{with .%s}}{{printf "\\n%s%s: %%q" .}}{{end}}' "$key" "$1" "$key"; done
}

# template_below INDENT KEY TEMPLATE: a map. template_each INDENT KEY TEMPLATE: a list.
template_below() { printf '{{with .%s}}{{"\\n%s%s:"}}%s{{end}}' "$2" "$1" "$2" "$3"; }
template_each() { template_below "$1" "$2" "{{range .}}{{\"\\n$1-\"}}$3{{end}}"; }

# status_template RESOURCE
status_template() {
  local a='  ' b='    ' c='      ' d='        ' user
  case $1 in
    applications.*)
      user=$(template_below "$b" initiatedBy "$(template_of "$c" username){{if .automated}}{{\"\\n${c}automated: true\"}}{{end}}")
      template_each "$a" history "$(template_of "$b" revision deployStartedAt deployedAt)$(template_each "$b" revisions '{{printf " %q" .}}')$user"
      template_below "$a" operationState "$(template_of "$b" phase startedAt finishedAt)$(template_below "$b" syncResult "$(template_of "$c" revision)")"
      template_below "$a" sync "$(template_below "$b" comparedTo "$(template_below "$c" destination "$(template_of "$d" namespace)")")" ;;
    helmreleases.*)
      template_each "$a" history "$(template_of "$b" chartName chartVersion namespace status lastDeployed){{\"\\n${b}version: \"}}{{or .version 0}}" ;;
    kustomizations.*)
      template_of "$a" lastAppliedRevision
      template_each "$a" conditions "$(template_of "$b" type lastTransitionTime)"
      template_each "$a" history "$(template_of "$b" firstReconciled lastReconciledStatus)$(template_below "$b" metadata "$(template_of "$c" revision)")" ;;
    *) template_below "$a" artifact "$(template_of "$b" revision lastUpdateTime)" ;;
  esac
}

history_template() {
  printf '{{range .items}}{{"---\\nhistoryOf:"}}%s{{with .metadata}}%s{{end}}%s{{"\\n"}}{{end}}' \
    "$(template_of '  ' kind)" "$(template_of '  ' namespace name)" "$(template_below '' status "$(status_template "$1")")"
}

# read_helm_labels NAMESPACE COMMAND...: turns kubectl's table into one document for each release record.
read_helm_labels() {
  run "${@:2}" | awk -v "namespace=${1#-}" '$NF ~ /(^|,)owner=helm(,|$)/ {
    printf "---\nhistoryOf:\n  kind: Release\n  namespace: \"%s\"\nlabels:\n", namespace == "" ? $1 : namespace
    count = split($NF, labels, ",")
    for (i = 1; i <= count; i++)
      if (split(labels[i], label, "=") == 2 && label[1] ~ /^(name|version|status|createdAt|modifiedAt)$/) printf "  %s: \"%s\"\n", label[1], label[2]
  }' | MASK_COUNTS=$files.counts mask yaml >"$files.out"
}

# read_history NAME READER KUBECTL_ARGUMENT...: in each chosen namespace, or in all. NAMESPACE in READER stands for it.
read_history() {
  local namespace
  [[ -n ${namespaces[*]-} ]] || call_kubectl "releases/$1" '' "releases/$1.yaml" "${2/NAMESPACE/-}" "${@:3}" --all-namespaces
  for namespace in ${namespaces[@]+"${namespaces[@]}"}; do
    call_kubectl "releases/$1" "$namespace" "releases/$namespace/$1.yaml" "${2/NAMESPACE/$namespace}" "${@:3}" "--namespace=$namespace"
  done
}

read_releases() {
  local resource
  # For a table, the API server sends each object's metadata and none of its data.
  ! $read_helm || read_history helm 'read_helm_labels NAMESPACE' get secrets --selector=owner=helm \
    --field-selector=type=helm.sh/release.v1 --show-labels --no-headers --server-print=true
  $read_custom || return 0
  ! $dry_run || echo '# for the objects of Argo CD and Flux, keeping commits, versions, times and users: kubectl get -o go-template'
  for resource in applications.argoproj.io {helmreleases.helm,kustomizations.kustomize,{git,oci}repositories.source}.toolkit.fluxcd.io; do
    grep -q "^${resource%%.*} .* ${resource#*.}/" "$work/discovery" || continue
    read_history "${resource%%.*}-history" 'read_masked yaml' get "$resource" "--output=go-template=$(history_template "$resource")"
  done
}

# ==== snapshots ======================================================================================

snapshots=() cluster_uid='' was_interrupted=false

# Named once its lists are read, so that no object in it is newer than its name.
name_snapshot() { while snapshot=$(date -u +%Y%m%dT%H%M%SZ); [[ -e $work/bundle/$snapshot ]]; do pause; done; }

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
    settle_path_prefix
  fi
  if [[ -n $question ]]; then read_for_question; return; fi
  read_resources "$1"
  snapshot=''
  if $watch && [[ $1 == first ]] && ! interrupted; then name_snapshot; start_watches; fi
  read_spec "$1"
  if $read_logs; then read_pod_logs "$1"; fi
  if $use_gcloud; then read_gke "$1"; fi
  if $use_aws && [[ $1 != middle ]]; then read_aws; fi
  if $use_eks && [[ $1 != middle ]]; then read_eks; fi
  if $use_aks && [[ $1 != middle ]]; then read_aks; fi
  read_monitoring "$1"
  [[ $1 == middle ]] || read_releases
  wait_for_calls
  [[ -n $snapshot ]] || name_snapshot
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

# wait_for_next_snapshot SECONDS. Changes that a watch has lost bring it forward.
wait_for_next_snapshot() {
  while ((SECONDS < $1)) && [[ ! -e $work/ending ]] && ! interrupted; do
    if [[ -e $work/watches/lost ]]; then sleep 2; rm "$work/watches/lost"; break; fi
    read_new_failures
    sleep 0.2 2>/dev/null || sleep 1
  done
  wait_for_calls
}

take_series() {
  local start=$1 next=$1 end position=middle
  ! $watch || start=$SECONDS
  end=$((start + ${duration:-999999999}))
  : >"$work/repeating"
  ! $watch || say 'Recording every change.'
  say "${interval:+Taking a snapshot every ${interval}s. }Ctrl-C takes a last snapshot and ends; a second Ctrl-C ends at once."
  while [[ $position == middle ]] && ! interrupted; do
    say "Took snapshot $snapshot."
    next=$((next + ${interval:-999999999}))
    next=$((next > end ? end : next < SECONDS ? SECONDS : next))
    wait_for_next_snapshot "$next"
    ! interrupted || break
    if [[ -e $work/ending ]] || ((SECONDS >= end)); then position=last; stop_watches; fi
    ((SECONDS >= next)) || next=$SECONDS
    # The last snapshot's name, in whole seconds, must not be before the last change.
    ! $watch || sleep 1
    store_snapshot
    take_snapshot "$position"
  done
}

# Leaves the last snapshot open, for audit logs and attachments.
take_snapshots() {
  local start=$SECONDS
  take_snapshot first
  if { $watch || [[ -n $interval ]]; } && ! $dry_run && ! interrupted; then take_series "$start"; fi
  stop_watches
  cat "$work/late/entries" >>"$work/entries"
  [[ ! -d $work/late/watch ]] || mv "$work/late/watch" "$work/snapshot/" || die "cannot write in $work"
}

# ==== archive ========================================================================================

masked_totals() { awk '{ total[$1] += $2 } END { for (name in total) print name, total[name] }' "$work/masked" | sort; }

print_manifest() {
  printf '{"format":"inquest-bundle","format_version":1,"collector":{"name":"collect.sh","version":"%s"},\n' "$VERSION"
  to_json "$context"; [[ -n $context ]] || json='""'
  printf '"cluster":{"context":%s,' "$json"
  to_json "$cluster_uid"
  clock
  printf '"uid":%s},\n"started":"%s","finished":"%s","interrupted":%s,\n' "$json" "$started" "${now:0:19}Z" "$was_interrupted"
  printf '"masked":{%s},\n"entries":[\n' "$(masked_totals | awk '{ printf "%s\"%s\":%s", (NR > 1 ? "," : ""), $1, $2 }')"
  sed '$!s/$/,/' "$work/manifest-entries"
  echo ']}'
}

# JSON must be UTF-8, and a file name or an error cut short may not be.
valid_utf8() { if have iconv; then iconv -c -f UTF-8 -t UTF-8 2>/dev/null || true; else cat; fi; }

encrypt() { if [[ -n ${recipients[*]-} ]]; then age "${recipients[@]}"; else cat; fi; }

write_bundle() {
  print_manifest | valid_utf8 >"$work/bundle/manifest.json" || die "cannot write in $work"
  [[ $(tail -n 1 "$work/bundle/manifest.json") == ']}' ]] || die "cannot write in $work"
  # COPYFILE_DISABLE keeps macOS from adding ._ entries, and --numeric-owner leaves your login name out.
  { COPYFILE_DISABLE=1 tar -cf - --numeric-owner -C "$work/bundle" manifest.json "${snapshots[@]}" |
    "$compressor" -q -c | encrypt >"$partial"; } || die "cannot write '$output'"
  # Another program may have made the file meanwhile, and neither that nor this collection may be lost.
  if is_output_taken; then
    say "'$output' appeared during the collection, so the bundle gets another name."
    output=${output%"${output##*/}"}${partial##*.}-${output##*/}
  fi
  mv -f "$partial" "$output" || die "cannot write '$output'"
}

define AWK_SUMMARY <<'END_OF_TEXT'
{ source = $2 ($3 == "-" ? "" : " in " $3) }
$1 == "ok" { if ($3 != "-") read_in_part[$2] = 1; next }
$2 ~ /^(prometheus|alertmanager)/ && $1 ~ /^(partial|denied)$/ {
  heading = ($1 == "denied" ? "Refused: " : "Read in part: ") source ": "
  if ($1 == "denied" && !($2 in denied)) { order[++count] = $2; denied[$2] = 1 }
  $1 = $2 = $3 = ""; sub(/^ +/, "")
  print heading $0
  next
}
$1 == "partial" { print "Read in part: " source "; see manifest.json."; next }
$1 == "absent" || $1 == "skipped" || seen[$1, source]++ { next }
$1 == "denied" { if (!($2 in denied)) order[++count] = $2; denied[$2] = 1; next }
$1 == "interrupted" { cut_short++; next }
{ $1 = $2 = $3 = ""; sub(/^ +/, "") }
!($0 in alike) { reason[++reasons] = $0; first_source[$0] = source }
{ alike[$0]++ }
END {
  for (i = 1; i <= reasons && i <= 10; i++)
    print "Failed: " first_source[reason[i]] (alike[reason[i]] > 1 ? " and " (alike[reason[i]] - 1) " more" : "") ": " reason[i]
  if (reasons > 10) print "More calls failed; see manifest.json."
  for (i = 1; i <= count && i <= 20; i++) names = names (i > 1 ? ", " : "") order[i] (order[i] in read_in_part ? " (in part)" : "")
  print "Denied: " (count ? names : "nothing") (count > 20 ? " and " (count - 20) " more" : "") "."
  if (cut_short) print "Interrupted: " cut_short " calls did not finish."
}
END_OF_TEXT

print_outcomes() {
  local line
  awk "$AWK_SUMMARY" "$work/outcomes" | while IFS= read -r line; do say "$line"; done
}

# A bundle of the server's version alone would pass for a collection.
check_something_was_read() {
  awk '($1 == "ok" || $1 == "partial") && $2 != "version" && $2 != "attachment" && $2 != "spec/data" { exit 1 }' "$work/outcomes" || return 0
  print_outcomes
  die 'nothing could be read from the cluster, so no bundle was written'
}

print_summary() {
  local masked
  say "Wrote $output: ${#snapshots[@]} snapshot(s), $(grep -c '^ok ' "$work/outcomes") files, $((($(wc -c <"$output") + 1023) / 1024)) KiB."
  print_outcomes
  masked=$(masked_totals | awk '{ printf "%s%s %s", (NR > 1 ? ", " : ""), $2, $1 }')
  ! $read_helm || secrets_note="The labels of Helm's release records were requested, and not their data. ${secrets_note/#Secrets/Other Secrets}"
  say "Masked: ${masked:-nothing}. $secrets_note"
  ! $unmasked_logs || say 'The text of logs is not masked: keep this bundle in-house.'
  printf '%s\n' "$output"
}

# ==== main ===========================================================================================

collect() {
  clock
  started=${now:0:19}Z
  choose_mask_key
  mkdir "$work/bundle" "$work/late" && touch "$work"/{masked,logged,tags,late/entries} || exit 2
  $dry_run || say "Collecting context '$context'."
  take_snapshots
  if interrupted || [[ -n $duration && -e $work/ending ]]; then was_interrupted=true; fi
  read_last_sources
  ! $dry_run || return 0
  store_snapshot
  check_something_was_read
  apply_redactors
  write_bundle
  if [[ -n $question ]]; then print_for_question; return; fi
  suggest_monitoring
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
  hide_logins "$@"
  if [[ -n $mask_format ]]; then mask "$mask_format"; return; fi
  choose_output
  check_servers
  check_tools
  check_attachments
  check_output
  check_specs
  identify_cluster
  identify_eks_cluster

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
