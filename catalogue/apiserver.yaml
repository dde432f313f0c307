rules:
- code: apiserver.certificates-expired
  match: '(?:Unable to connect to the server|Unable to authenticate the request|couldn''t get current server API group list|authentication handshake failed).*x509: certificate has expired or is not yet valid'
  needs: 'Unable to connect to the server|Unable to authenticate the request|server API group list|:2379'
  reason: certificate
  severity: critical
  summary: A certificate of the control plane has expired, or a clock is wrong
  why: kubeadm's certificates last one year and are renewed only by an upgrade or by hand. If the message says that the current time is before the date, the clock is wrong instead.
  verify: kubectl get --raw=/readyz
  causes:
  - cause: The certificates are over a year old
    seen: 'current time \S+ is after'
    check: sudo kubeadm certs check-expiration
    fix: On each control-plane node run kubeadm certs renew all, restart the API server, controller manager, scheduler and etcd, and copy /etc/kubernetes/admin.conf to ~/.kube/config again. On k3s or RKE2 restart the service, and on MicroK8s use microk8s refresh-certs
  - cause: A clock is behind
    seen: 'current time \S+ is before'
    check: timedatectl status
    fix: Synchronise the clocks of this machine and the nodes
  source: cert-manager/website content/docs/troubleshooting/webhook.md
  fires:
  - 'Unable to connect to the server: x509: certificate has expired or is not yet valid: current time 2025-03-01T10:00:00Z is after 2025-02-20T08:00:00Z'
  quiet:
  - 'Certificate expiration is 2027-05-01, rotation deadline is 2027-02-11'

- code: apiserver.etcd-unreachable
  match: 'Error creating leases: error creating storage factory|Unable to create storage backend|\[-\]etcd failed'
  severity: critical
  summary: The API server cannot use etcd
  why: It exits when etcd does not answer within 20 seconds of its start. The fault is nearly always in etcd or in the certificates between the two.
  fix: Read etcd's log with crictl ps -a and crictl logs. Check --etcd-servers, and the dates of apiserver-etcd-client.crt and etcd's own certificates
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/apiserver pkg/reconcilers/peer_endpoint_lease.go
  fires:
  - 'F0301 instance.go:290] Error creating leases: error creating storage factory: context deadline exceeded'
  quiet:
  - '[+]etcd ok'

- code: apiserver.token-invalid
  match: 'invalid bearer token, (?:square/go-jose: error in cryptographic primitive|go-jose/go-jose: error in cryptographic primitive|(?:service account token|Token) has been invalidated)'
  summary: A client presents a service account token that is no longer valid
  why: The token's pod or service account was deleted, or the cluster's signing key changed. If it fails only at times, the API servers have different sa.key files.
  fix: Recreate the pods that still hold old tokens. Make sa.key and sa.pub the same on all control-plane nodes
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes pkg/serviceaccount/claims.go (v1.20)
  fires:
  - '"Unable to authenticate the request" err="[invalid bearer token, service account token has been invalidated]"'
  quiet:
  - '"Unable to authenticate the request" err="context canceled"'

- code: apiserver.token-expired
  match: 'service account token (?:has expired|is not valid yet)'
  summary: A client uses a service account token outside its period of validity
  why: The kubelet replaces the token file about every hour, and old client libraries read it only once. A wrong clock on a node has the same effect.
  fix: Restart the client to get it working, and upgrade its Kubernetes library so that it reads the token again. Check that the nodes' clocks agree
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - '"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"'
  quiet:
  - 'Mounted service account token with expiration 3607'

- code: apiserver.oidc-rejected
  match: 'oidc: (?:authenticator not initialized|verify token|email not verified|parse username claims)|oidc authenticator: initializing plugin'
  summary: The API server does not accept tokens of the OpenID Connect provider
  why: It cannot fetch the provider's keys, or the token's issuer, audience or claims are not what it expects.
  fix: Make --oidc-issuer-url equal the token's iss exactly and reachable from the control plane, with --oidc-ca-file for a private CA. --oidc-client-id must be in the token's aud, and an email user name needs email_verified
  verify: kubectl auth whoami
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/plugin/pkg/authenticator/token/oidc/oidc.go (v1.20)
  fires:
  - '"Unable to authenticate the request" err="[invalid bearer token, oidc: authenticator not initialized]"'
  quiet:
  - 'OIDC: No x509 certificates provided, will use host''s root CA set'

- code: apiserver.encryption-key-missing
  match: 'no matching (?:prefix found|key was found for the provided \w+ transformer)|identity transformer tried to read encrypted data'
  severity: critical
  summary: The API server cannot decrypt stored objects
  why: They were written with a key or provider that is no longer in its EncryptionConfiguration, or the API servers have different files.
  fix: Put the old key back, under its old name, in the file of --encryption-provider-config on every API server, with identity last. Remove a key only after all Secrets have been written again. Without the key the data cannot be read
  verify: kubectl get secrets -A
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/server/options/encryptionconfig/config.go (v1.20)
  fires:
  - 'Internal error occurred: unable to transform key "/registry/secrets/shop/db": no matching prefix found'
  quiet:
  - '[+]kms-providers ok'

- code: apiserver.kubelet-unreachable
  match: 'error dialing backend: dial tcp \S+ (?:i/o timeout|connect: )|:10250/(?:containerLogs|exec|portForward)\S* (?:dial tcp|net/http: TLS handshake timeout|EOF)'
  summary: The API server cannot reach the kubelet, so logs, exec and port-forward fail
  why: These commands go from the API server to port 10250 of the node. The pods themselves may be well.
  fix: Allow TCP 10250 from the control plane to the nodes
  verify: kubectl -n FILL_IN_NAMESPACE logs FILL_IN_POD --tail=1
  causes:
  - cause: A firewall or security group blocks port 10250
    check: nc -vz FILL_IN_NODE_ADDRESS 10250
    fix: Allow it from the control plane only
  - cause: The node reports an address that the control plane cannot reach
    seen: '10\.0\.2\.15'
    check: kubectl get nodes -o wide
    fix: Set the kubelet's --node-ip to the address on the shared network
  - cause: The node's name resolves to an address that is not the node's
    check: getent hosts {{ node }}
    fix: Correct the name in /etc/hosts or DNS on the control plane, or put InternalIP first in --kubelet-preferred-address-types
  - cause: The kubelet is stopped
    seen: '10250: connect: connection refused'
    check: systemctl status kubelet
    fix: Start it
  source: awsdocs/amazon-eks-user-guide latest/ug/troubleshooting/troubleshooting.adoc
  fires:
  - 'Error from server: Get "https://10.0.0.7:10250/containerLogs/shop/web/web": dial tcp 10.0.0.7:10250: i/o timeout'
  quiet:
  - '"Starting to listen" address="0.0.0.0" port=10250'

- code: apiserver.node-name-lookup
  match: 'error dialing backend: dial tcp: lookup (?P<host>[\w.-]+)'
  summary: The API server cannot look up the node name {{ captures.host }}
  why: It reaches kubelets by host name first, and the nodes' names are not in DNS.
  fix: Set --kubelet-preferred-address-types=InternalIP,Hostname,ExternalIP on the API server, or add the nodes to DNS
  verify: kubectl -n FILL_IN_NAMESPACE logs FILL_IN_POD --tail=1
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/proxy/upgradeaware.go (v1.20)
  fires:
  - 'Error from server: error dialing backend: dial tcp: lookup worker-1 on 10.0.0.2:53: no such host'
  quiet:
  - '--kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname'

- code: apiserver.wrong-kubelet
  match: 'unable to upgrade connection: pod does not exist|the server could not find the requested resource \( ?pods/log'
  summary: The API server asks the wrong kubelet for the pod
  why: Several nodes report the same InternalIP, as Vagrant and VirtualBox machines do with their NAT address 10.0.2.15.
  fix: Give each kubelet its own address with KUBELET_EXTRA_ARGS=--node-ip=ADDRESS in /etc/default/kubelet, and restart it
  verify: kubectl -n FILL_IN_NAMESPACE logs FILL_IN_POD --tail=1
  source: kubernetes/kubernetes pkg/kubelet/server/server.go (v1.20)
  fires:
  - 'error: unable to upgrade connection: pod does not exist'
  quiet:
  - 'Error from server (NotFound): pods "web" not found'

- code: apiserver.kubelet-access-denied
  match: 'Forbidden \(user=(?P<user>[^,]+), verb=\w+, resource=nodes, subresource'
  summary: The kubelet does not let {{ captures.user }} use its API
  why: The kubelet asks RBAC whether its caller may use nodes/proxy, nodes/log, nodes/stats or nodes/metrics. system:anonymous means that the caller sent no credentials.
  fix: For the API server, set --kubelet-client-certificate and --kubelet-client-key, and bind that user to the ClusterRole system:kubelet-api-admin. Give a monitoring agent only the subresource that the message names. Never grant it to system:anonymous
  verify: kubectl -n FILL_IN_NAMESPACE logs FILL_IN_POD --tail=1
  source: kubernetes/kubernetes pkg/kubelet/server/server.go (v1.20)
  fires:
  - 'error: unable to upgrade connection: Forbidden (user=kubernetes, verb=create, resource=nodes, subresource=proxy)'
  quiet:
  - 'Forbidden: pod updates may not change fields'

- code: apiserver.tunnel-down
  match: 'No agent available|No SSH tunnels currently open'
  summary: The control plane has no tunnel to the nodes, so logs, exec and webhooks fail
  why: A managed control plane reaches the cluster through konnectivity-agent pods, and none is connected.
  fix: 'Get the konnectivity-agent pods in kube-system running: they need a node whose taints they tolerate, and egress to the control plane (TCP 8132 on GKE, 443 on AKS) that no firewall or network policy blocks'
  verify: kubectl -n FILL_IN_NAMESPACE logs FILL_IN_POD --tail=1
  source: kubernetes-sigs/apiserver-network-proxy pkg/server/backend_manager.go
  fires:
  - 'Error from server: Get "https://10.0.0.7:10250/containerLogs/a/b/c": No agent available'
  quiet:
  - '"Connect to server" serverID="a1" agentID="b2"'

- code: apiserver.overloaded
  match: 'the server has received too many requests and has asked us to try again later|Too many requests, please try again later'
  summary: The API server turns requests away because it is overloaded
  why: Priority and fairness has no room left at this client's level, usually because some controller lists large collections again and again. It also happens briefly after the API server starts.
  fix: Find the busy client in the audit log or in apiserver_flowcontrol_rejected_requests_total. Make it watch instead of list, or confine it with a FlowSchema
  verify: kubectl get --raw /debug/api_priority_and_fairness/dump_priority_levels
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/errors/errors.go (v1.20)
  fires:
  - 'Error from server (TooManyRequests): the server has received too many requests and has asked us to try again later'
  quiet:
  - 'toomanyrequests: You have reached your pull rate limit'

- code: apiserver.client-throttling
  match: 'due to client-side throttling, not priority and fairness|Throttling request took'
  severity: info
  summary: A client slowed itself down to keep to its own request limit
  why: The wait is in the client's library, not in the API server. It is common on clusters with many CRDs.
  fix: Nothing to do unless the waits are long. Then raise the client's QPS and burst, or use a newer kubectl
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/rest/request.go (v1.20)
  fires:
  - 'Waited for 1.18s due to client-side throttling, not priority and fairness, request: GET:https://10.96.0.1:443/apis/apps/v1'
  quiet:
  - 'Error from server (TooManyRequests)'

- code: apiserver.write-conflict
  match: 'the object has been modified; please apply your changes to the latest version'
  unless: 'Error from server|^error'
  severity: info
  summary: Two writers changed one object at the same time
  why: The later write was refused, and controllers then read the object again and retry. Healthy clusters print this.
  fix: Nothing to do, unless one object never settles. Then see in its managedFields which two controllers compete
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/registry/generic/registry/store.go (v1.20)
  fires:
  - 'Operation cannot be fulfilled on deployments.apps "web": the object has been modified; please apply your changes to the latest version and try again'
  quiet:
  - 'Error from server (Conflict): Operation cannot be fulfilled on deployments.apps "web": the object has been modified; please apply your changes to the latest version and try again'

- code: apiserver.service-range-full
  match: 'failed to allocate a (?:serviceIP|nodePort): range is full'
  severity: critical
  summary: The cluster has no Service address or node port left
  why: Every value of --service-cluster-ip-range or --service-node-port-range is in use.
  fix: Delete unused Services, or make them headless. From 1.33 on, add a ServiceCIDR for more addresses. Load balancers that go straight to pods can set allocateLoadBalancerNodePorts to false
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/registry/core/service/storage/rest.go (v1.20)
  fires:
  - 'Internal error occurred: failed to allocate a serviceIP: range is full'
  quiet:
  - '"allocated clusterIPs" service="shop/web"'

- code: apiserver.conversion-webhook
  match: 'conversion webhook for (?P<version>\S+), Kind=(?P<kind>\w+) failed'
  reason: webhook-down
  severity: critical
  summary: The conversion webhook of {{ captures.kind }} does not answer, so these objects cannot be read
  why: Their CRD sends them to its operator to change versions. The operator is down, uninstalled or in another namespace, or its caBundle is stale. This also holds up garbage collection and namespace deletion.
  fix: 'Get the Service in the CRD''s spec.conversion.webhook working, by installing the operator again if need be. Do not delete the CRD to get past it: that deletes all its objects'
  verify: kubectl get {{ captures.kind }} -A
  source: kubernetes/kubernetes staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/conversion/webhook_converter.go (v1.20)
  fires:
  - 'conversion webhook for cert-manager.io/v1alpha2, Kind=Certificate failed: Post "https://cert-manager-webhook.cert-manager.svc:443/convert": service "cert-manager-webhook" not found'
  quiet:
  - 'Registering conversion webhook path="/convert"'

- code: apiserver.stored-version
  match: 'status\.storedVersions\[\d+\]: Invalid value: \\*"(?P<version>\w+)\\*": (?:must appear in|missing from) spec\.versions'
  severity: critical
  summary: The new CRD drops version {{ captures.version }}, in which objects may still be stored
  why: The API server keeps every version that was ever the storage version until it is told that the objects have been migrated.
  fix: 'Install a release that serves both versions, write every object again, and then remove {{ captures.version }} from the CRD''s status.storedVersions. Do not delete the CRD: that deletes its objects'
  verify: kubectl get crd FILL_IN_CRD -o jsonpath='{.status.storedVersions}'
  source: kubernetes/kubernetes staging/src/k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go (v1.20)
  fires:
  - 'CustomResourceDefinition "a.example.com" is invalid: status.storedVersions[0]: Invalid value: "v1alpha1": must appear in spec.versions'
  quiet:
  - 'storedVersions: [v1]'

- code: apiserver.rbac-escalation
  match: 'is attempting to grant RBAC permissions not currently held|attempt to grant extra privileges'
  summary: The caller tries to grant permissions that it does not have itself
  why: RBAC lets nobody create a role or binding beyond their own rights. The message lists what is lacking.
  fix: Have a cluster administrator apply the roles, or give the installing account those permissions first. On GKE, the user needs roles/container.admin
  verify: kubectl auth can-i --list
  source: kubernetes/kubernetes pkg/registry/rbac/validation/rule.go (v1.20)
  fires:
  - 'clusterroles.rbac.authorization.k8s.io "op" is forbidden: user "ci" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held'
  quiet:
  - 'clusterrole.rbac.authorization.k8s.io/op created'

- code: apiserver.privileged-disallowed
  match: 'privileged: Forbidden: disallowed by (?:cluster )?policy'
  summary: The API server allows no privileged containers
  why: It runs without --allow-privileged=true. Network and storage plugins need them.
  fix: If the workload must be privileged, add --allow-privileged=true to the API server (on MicroK8s in /var/snap/microk8s/current/args/kube-apiserver), and limit who may use it with Pod Security admission
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'spec.template.spec.containers[0].securityContext.privileged: Forbidden: disallowed by cluster policy'
  quiet:
  - '--allow-privileged=true'

- code: apiserver.service-address-unreachable
  match: '(?:10\.96\.0\.1|10\.43\.0\.1|10\.100\.0\.1|172\.20\.0\.1|10\.233\.0\.1|10\.152\.183\.1|172\.30\.0\.1)\]?:443: (?:i/o timeout|(?:connect|getsockopt): (?:no route to host|network is unreachable))'
  summary: cannot reach the API server through the Service address of kubernetes.default
  why: That address exists only in the rules that kube-proxy or the network plugin writes on each node. The fault is in the node's or the pod's network path, not in the program.
  fix: Check kube-proxy and the network plugin on the pod's node, and that the node reaches the address in the Endpoints of default/kubernetes
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  causes:
  - cause: The host's firewall rejects pod traffic
    seen: ':443: (?:connect|getsockopt): no route to host'
    check: sudo firewall-cmd --list-all; sudo ufw status
    fix: Allow the pod and Service ranges, and TCP 6443, in firewalld or ufw
  - cause: kube-proxy is not working on the node
    check: sudo iptables-save | grep default/kubernetes
    fix: Repair kube-proxy. Where Cilium replaces it, set k8sServiceHost and k8sServicePort
  - cause: The pod range overlaps the nodes' own network, or differs from the plugin's
    check: kubectl get nodes -o custom-columns=NAME:.metadata.name,PODS:.spec.podCIDR,IP:.status.addresses[0].address
    fix: Use one pod range, outside the nodes' network, in both kubeadm and the plugin
  - cause: A NetworkPolicy denies the pod's egress
    check: kubectl get networkpolicy -n {{ subject.namespace }}
    fix: Allow egress to the API server's real address and port
  - cause: The API server advertises an address that this node cannot reach
    seen: '10\.0\.2\.15'
    check: kubectl get endpointslices -n default
    fix: Set --advertise-address to the address on the nodes' network
  source: https://github.com/flannel-io/flannel/issues/1785
  fires:
  - 'Get "https://10.96.0.1:443/version": dial tcp 10.96.0.1:443: i/o timeout'
  quiet:
  - 'Get "https://10.96.0.1:443/version": dial tcp 10.96.0.1:443: connect: connection refused'

- code: apiserver.token-not-mounted
  match: 'open /var/run/secrets/kubernetes\.io/serviceaccount/(?:token|namespace|ca\.crt): no such file'
  severity: critical
  summary: needs the Kubernetes API, and has no service account token
  why: automountServiceAccountToken is false on the pod or its ServiceAccount, or the program runs outside a pod. Terraform's kubernetes provider once turned it off by default.
  fix: Set automountServiceAccountToken to true in the pod's spec. Outside a cluster, give the program a kubeconfig
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/rest/config.go (v1.20)
  fires:
  - 'error: open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory'
  quiet:
  - 'bearer_token_file: /var/run/secrets/kubernetes.io/serviceaccount/token'

- code: apiserver.not-in-cluster
  match: 'unable to load in-cluster configuration, KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be defined|Service host/port is not set'
  summary: A program that expects to be in a pod runs outside one
  why: The kubelet sets these variables in pods. They are missing on a workstation, in plain Docker, and under sudo or su.
  fix: Run it in a pod, or load a kubeconfig instead (--kubeconfig, KUBECONFIG, or load_kube_config in Python)
  verify: kubectl cluster-info
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/rest/config.go (v1.20)
  fires:
  - 'panic: unable to load in-cluster configuration, KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be defined'
  quiet:
  - 'Neither --kubeconfig nor --master was specified.  Using the inClusterConfig.  This might not work.'

- code: apiserver.apiservice-no-pod
  match: '(?P<api>v\d\w*\.[a-z0-9.-]+)\s+(?P<backend>[a-z0-9-]+/[a-z0-9-]+)\s+False \((?:MissingEndpoints|EndpointsNotFound|ServiceNotFound)\)'
  reason: api-unavailable
  summary: The API {{ captures.api }} is down, because no ready pod is behind Service {{ captures.backend }}
  why: The API server passes this API on to that Service. While it is down, a deleted namespace stays Terminating, and Helm and kubectl cannot list all APIs.
  fix: Find out why the pods of Service {{ captures.backend }} are not ready, and repair them. Only if the add-on was removed for good, delete the APIService
  command: kubectl describe apiservice {{ captures.api }}
  verify: kubectl wait apiservices --all --for=condition=Available --timeout=3m
  source: kubernetes/kubernetes staging/src/k8s.io/kube-aggregator/pkg/controllers/status
  fires: ['v1beta1.metrics.k8s.io    kube-system/metrics-server   False (MissingEndpoints)   212d']
  quiet: ['v1beta1.metrics.k8s.io    kube-system/metrics-server   True   212d']

- code: apiserver.aggregated-api-down
  match: '(?:unable to retrieve the complete list of server APIs: |couldn''t get resource list for )(?P<api>[\w.-]+/v\w+): (?:the server is currently unable to handle the request|stale GroupVersion discovery|Got empty response)'
  reason: api-unavailable
  summary: The aggregated API {{ captures.api }} does not answer
  why: An APIService sends it to a Service in the cluster that is down, gone, or unreachable from the control plane. That breaks discovery for Helm and kubectl, and namespace deletion.
  fix: Find the APIService that is not Available, and repair its pods or open their port to the control plane. If its add-on was removed, delete the APIService
  causes:
  - cause: Its pod is not ready.
    seen: 'MissingEndpoints'
    check: kubectl get apiservices
    fix: Read that pod's log. metrics-server most often cannot verify the kubelets' certificates
  - cause: The control plane cannot reach the pod's port.
    seen: 'FailedDiscoveryCheck'
    fix: Open the port in the firewall or security group, or run the pod with hostNetwork
  - cause: Its add-on was removed, and the APIService was left.
    seen: 'ServiceNotFound'
    fix: Delete the APIService
  verify: kubectl wait apiservices --all --for=condition=Available --timeout=3m
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/discovery/discovery_client.go (v1.20)
  fires:
  - 'Error: could not get apiVersions from Kubernetes: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request'
  quiet:
  - 'Adding GroupVersion metrics.k8s.io v1beta1 to ResourceManager'

- code: apiserver.issuer-flags-missing
  match: 'service-account-issuer is a required flag|--service-account-signing-key-file and --service-account-issuer are required'
  reason: config-invalid
  severity: critical
  summary: The API server lacks the flags for signing service account tokens
  why: They have been required since 1.20, and older guides leave them out.
  fix: Add --service-account-issuer=https://kubernetes.default.svc.cluster.local, --service-account-signing-key-file with sa.key, and --service-account-key-file with sa.pub
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes pkg/kubeapiserver/options/authentication.go (v1.20)
  fires:
  - 'Error: [service-account-issuer is a required flag, --service-account-signing-key-file and --service-account-issuer are required flags]'
  quiet:
  - '--service-account-issuer=https://kubernetes.default.svc'

- code: apiserver.file-not-mounted
  match: 'loading audit policy file: failed to read file|error opening encryption provider configuration file|unable to read admission control configuration from'
  reason: config-invalid
  severity: critical
  summary: The API server cannot read a file that one of its flags names
  why: It runs in a static pod, and sees only the host paths that its manifest mounts.
  fix: Add a hostPath volume and a volumeMount for the file in /etc/kubernetes/manifests/kube-apiserver.yaml, and the same under apiServer.extraVolumes for kubeadm
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/server/options/encryptionconfig/config.go (v1.20)
  fires:
  - '"command failed" err="loading audit policy file: failed to read file path \"/etc/kubernetes/audit.yaml\": no such file or directory"'
  quiet:
  - '--audit-policy-file=/etc/kubernetes/audit.yaml'

- code: apiserver.node-has-no-address
  match: 'no preferred addresses found; known addresses: \['
  summary: The node has no address that the API server may use, so logs and exec fail
  why: With --cloud-provider=external the cloud's controller sets the addresses, and it has not. Or they are of a type that --kubelet-preferred-address-types leaves out.
  fix: Install or repair the cloud controller manager, or give the kubelet --node-ip
  verify: kubectl -n FILL_IN_NAMESPACE logs FILL_IN_POD --tail=1
  source: kubernetes/kubernetes pkg/util/node/node.go (v1.20)
  fires:
  - 'Error from server: no preferred addresses found; known addresses: []'
  quiet:
  - 'Successfully retrieved node IP: 10.0.0.5'

- code: apiserver.request-timeout
  match: 'the server was unable to return a response in the time allotted|Timeout: request did not complete within'
  summary: The API server did not finish a request in time
  why: For writes, a slow admission webhook is the usual cause. For reads, it is a very large list or a slow etcd.
  fix: If only some kinds fail, check the webhooks that match them, and that the control plane can reach their port. Otherwise look at etcd's latency and the API server's memory
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/errors/errors.go (v1.20)
  fires:
  - 'Error from server (Timeout): error when creating "a.yaml": Timeout: request did not complete within requested timeout 30s'
  quiet:
  - '--request-timeout=1m0s'

- code: apiserver.probe-handshake
  match: 'http: TLS handshake error from \S+ (?:EOF|read tcp \S+ read: connection reset by peer)'
  severity: info
  summary: A client opened a connection and closed it without TLS
  why: TCP health checks of load balancers and probes do this, and so does an API server that drops spare connections to a webhook.
  fix: Nothing to do. An HTTPS health check does not cause the line
  verify: kubectl get --raw='/readyz?verbose'
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'http: TLS handshake error from 10.0.0.2:41122: EOF'
  quiet:
  - 'http: TLS handshake error from 10.0.0.2:41122: remote error: tls: bad certificate'
