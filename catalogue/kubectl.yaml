rules:
- code: kubectl.no-kubeconfig
  match: 'The connection to the server localhost:8080 was refused|http://localhost(?::8080)?/(?:api|version|openapi).*(?:connection refused|actively refused)|invalid configuration: no configuration has been provided'
  severity: critical
  summary: The client has no kubeconfig, so it tries localhost:8080
  why: 'That address is only the fallback. No kubeconfig with a current context was found for this user: sudo, CI jobs and worker nodes have none unless they are given one.'
  fix: 'Point KUBECONFIG at the cluster''s file, or copy it to ~/.kube/config: /etc/kubernetes/admin.conf for kubeadm, /etc/rancher/k3s/k3s.yaml for k3s. On a cloud, run aws eks update-kubeconfig, gcloud container clusters get-credentials or az aks get-credentials'
  verify: kubectl config current-context && kubectl cluster-info
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/util/helpers.go (v1.20)
  fires:
  - 'The connection to the server localhost:8080 was refused - did you specify the right host or port?'
  - 'Error: Kubernetes cluster unreachable: Get "http://localhost:8080/version": dial tcp 127.0.0.1:8080: connect: connection refused'
  quiet:
  - 'Get "http://localhost:8080/healthz": dial tcp 127.0.0.1:8080: connect: connection refused'

- code: kubectl.server-refused
  match: 'The connection to the server \S+ was refused'
  unless: 'server localhost:8080 '
  summary: Nothing listens at the API server's address
  why: The machine answers, so the API server is stopped or keeps restarting, or the kubeconfig is of a cluster that is gone.
  fix: On the control-plane node, look at systemctl status kubelet and crictl ps -a. For a local cluster, start it, or renew its kubeconfig
  verify: kubectl get --raw=/readyz
  causes:
  - cause: The kubelet is down, often because swap came back at a reboot
    seen: 'running with swap on'
    check: sudo journalctl -u kubelet -n 30
    fix: Turn swap off, also in /etc/fstab, and restart the kubelet
  - cause: 'It works for minutes and then fails: containerd does not use the systemd cgroup driver, so the static pods are killed'
    seen: 'SandboxChanged|SystemdCgroup = false'
    check: sudo containerd config dump | grep SystemdCgroup
    fix: Set SystemdCgroup = true in /etc/containerd/config.toml, and restart containerd
  - cause: The certificates have expired
    seen: 'certificate has expired'
    check: sudo kubeadm certs check-expiration
    fix: Run kubeadm certs renew all, and restart the static pods
  - cause: The API server or etcd exits, after an edit of its manifest, a new IP address or a full disk
    check: sudo crictl ps -a --name 'kube-apiserver|etcd'
    fix: Read its log with crictl logs
  - cause: The kubeconfig has an old address or port, as after a restart of minikube or kind, or a new DHCP lease
    check: kubectl config view --minify
    fix: Fetch it again, with minikube update-context or kind export kubeconfig
  - cause: The local cluster is stopped
    seen: 'host: Stopped|docker-desktop'
    fix: Start it
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/util/helpers.go (v1.20)
  fires:
  - 'The connection to the server 10.0.0.10:6443 was refused - did you specify the right host or port?'
  quiet:
  - 'Kubernetes control plane is running at https://10.0.0.10:6443'

- code: kubectl.server-unreachable
  match: 'Unable to connect to the server: (?:dial tcp \S+ (?:i/o timeout|connect: (?:no route|network is|operation timed|connection timed)|connectex: )|context deadline exceeded|net/http: request canceled)'
  summary: The API server's address cannot be reached from here
  why: The packets are lost on the way, or the kubeconfig names a cluster that is stopped or has moved.
  fix: Check the context with kubectl config view --minify, and the route to its server
  verify: kubectl get --raw=/readyz
  causes:
  - cause: The endpoint is private, or allows only listed networks
    seen: 'eks\.amazonaws\.com|azmk8s\.io'
    check: kubectl config view --minify | grep server
    fix: Connect through the VPN or a bastion, or add your own address to the authorized networks (publicAccessCidrs on EKS)
  - cause: The context is of a stopped or deleted cluster, or its address changed
    seen: '192\.168\.(?:49|99)\.|127\.0\.0\.1'
    check: kubectl config get-contexts
    fix: Start the cluster, or choose the right context and fetch its credentials again
  - cause: A firewall or security group blocks the API server's port, or the VPN is down
    fix: Allow the port from your address
  - cause: The kubeconfig has the server's private address, and you are outside its network
    check: kubectl config view --minify
    fix: Use the public address, and add it to the certificate's names
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/util/helpers.go (v1.20)
  fires:
  - 'Unable to connect to the server: dial tcp 34.1.2.3:443: i/o timeout'
  quiet:
  - 'Unable to connect to the server: EOF'

- code: kubectl.server-name-unknown
  match: 'Unable to connect to the server: dial tcp: lookup (?P<host>[\w.-]+)'
  summary: The API server's name {{ captures.host }} does not resolve from here
  why: The cluster was deleted or made again under a new name, is stopped, or is private and its DNS zone is visible only inside its network.
  fix: Fetch the kubeconfig again. For a private cluster, work from its network, or link or forward its private DNS zone to yours
  verify: nslookup {{ captures.host }}
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/util/helpers.go (v1.20)
  fires:
  - 'Unable to connect to the server: dial tcp: lookup a1.privatelink.westeurope.azmk8s.io: no such host'
  quiet:
  - 'dial tcp: lookup db on 10.96.0.10:53: no such host'

- code: kubectl.handshake-timeout
  match: 'Unable to connect to the server: (?:net/http: TLS handshake timeout|proxyconnect tcp|Forbidden|Service Unavailable|Bad Gateway|EOF)'
  summary: The connection to the API server opens, and then fails
  why: Something between the client and the API server takes the connection, or the API server is too busy to answer.
  fix: Try without the proxy first, then look at the control plane's load
  verify: kubectl get --raw=/readyz
  causes:
  - cause: HTTPS_PROXY sends the request to a proxy
    seen: '(?i)https?_proxy|proxyconnect'
    check: env | grep -i _proxy
    fix: Add the API server's host to NO_PROXY
  - cause: The control-plane machine is short of memory, or a load balancer has no healthy API server
    check: free -m
    fix: Give it more memory, and check that the API server runs
  - cause: A VPN drops large packets
    check: ping -M do -s 1400 FILL_IN_SERVER
    fix: Lower the MTU of the tunnel
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/util/helpers.go (v1.20)
  fires:
  - 'Unable to connect to the server: net/http: TLS handshake timeout'
  quiet:
  - 'http: TLS handshake error from 10.0.0.1:4000: EOF'

- code: kubectl.unknown-authority
  match: '(?:Unable to connect to the server|server API group list|cluster unreachable).*x509: certificate signed by unknown authority'
  reason: certificate
  severity: critical
  summary: The kubeconfig's CA is not the one that signed the API server's certificate
  why: The cluster was reset or made again and ~/.kube/config is the old copy, or a proxy inspects TLS.
  fix: Fetch the kubeconfig again; with kubeadm, copy /etc/kubernetes/admin.conf. Exempt the server from a proxy with NO_PROXY. Do not turn off verification
  verify: kubectl cluster-info
  source: https://github.com/kubernetes/website/blob/main/content/en/docs/setup/production-environment/tools/kubeadm/troubleshooting-kubeadm.md
  fires:
  - 'Unable to connect to the server: x509: certificate signed by unknown authority (possibly because of "crypto/rsa: verification error" while trying to verify candidate authority certificate "kubernetes")'
  quiet:
  - 'Get "https://registry.example.com/v2/": x509: certificate signed by unknown authority'

- code: kubectl.name-not-in-certificate
  match: '(?:Unable to connect to the server|server API group list|cluster unreachable).*x509: certificate is valid for .*?, not (?P<name>[\w.:-]*\w)'
  reason: certificate
  severity: critical
  summary: The API server's certificate does not include {{ captures.name }}
  why: You reach it by a public address, a load balancer or a new address that was not known when the certificate was made.
  fix: Add {{ captures.name }} to apiServer.certSANs, move apiserver.crt and apiserver.key aside, run kubeadm init phase certs apiserver with that configuration, and restart the API server. On k3s and RKE2 use tls-san, on MicroK8s certs/csr.conf.template, on minikube --apiserver-ips, and on kind a kubeadmConfigPatch. Or set tls-server-name to kubernetes in the kubeconfig
  verify: kubectl cluster-info
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'Unable to connect to the server: x509: certificate is valid for 10.96.0.1, 10.0.0.10, not 52.1.2.3'
  quiet:
  - 'x509: certificate is valid for ingress.local, not shop.example.com'

- code: kubectl.unauthorized
  match: 'You must be logged in to the server|the server has asked for the client to provide credentials'
  severity: critical
  summary: The API server does not know who the client is
  why: The credentials in the kubeconfig have expired or are not of this cluster. This is authentication, so no RBAC rule helps.
  fix: Get fresh credentials for this cluster
  verify: kubectl auth whoami
  causes:
  - cause: The client certificate or token has expired, or the cluster was made again
    seen: 'certificate has expired'
    check: kubectl config view --minify
    fix: Fetch the kubeconfig again. With kubeadm, run kubeadm certs renew admin.conf and copy that file
  - cause: On EKS, this IAM user or role has no access to the cluster; at first only its creator has
    seen: 'arn:aws:|eks\.amazonaws|aws eks|eksctl'
    check: aws sts get-caller-identity
    fix: As an administrator, create an access entry for that ARN and associate an access policy, or map it in aws-auth without its path. Check AWS_PROFILE too
  - cause: 'Only logs and exec fail: the kubelet refuses the API server''s client certificate'
    seen: 'pods/log'
    check: sudo kubeadm certs check-expiration
    fix: Renew apiserver-kubelet-client and restart the API server
  - cause: kubectl's credential plugin uses another profile, role or region than you think
    seen: 'AWS_PROFILE|AWS_ACCESS_KEY_ID'
    fix: Compare aws sts get-caller-identity with the kubeconfig's user.exec
  - cause: '~/.kube/config is an old copy, and the certificates were renewed since'
    seen: 'certs renew'
    fix: Copy admin.conf or k3s.yaml again
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/util/helpers.go (v1.20)
  fires:
  - 'error: You must be logged in to the server (Unauthorized)'
  quiet:
  - 'Logged into "https://api.example.com:6443" as "dev"'

- code: kubectl.anonymous
  match: 'User \\*"system:anonymous\\*" cannot (?:get|list|create|watch)'
  summary: The request reached the API server without credentials
  why: A browser or curl sends none, and neither does a kubeconfig whose user is empty or misnamed. The API server itself works.
  fix: 'Send a client certificate or a bearer token, or go through kubectl proxy. Never bind roles to system:anonymous: that opens the cluster to anyone who can reach it'
  verify: kubectl auth whoami
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/endpoints/handlers/responsewriters/errors.go (v1.20)
  fires:
  - 'forbidden: User "system:anonymous" cannot get path "/"'
  quiet:
  - 'pods is forbidden: User "jane" cannot list resource "pods"'

- code: kubectl.user-forbidden
  match: 'User \\*"(?P<user>[^"\\]+)\\*" cannot (?P<verb>\w+) resource \\*"(?P<resource>[\w/.-]+)'
  unless: 'User \\*"system:'
  reason: forbidden
  summary: The user {{ captures.user }} may not {{ captures.verb }} {{ captures.resource }}
  why: The login worked, and no role bound to this user or its groups allows the request. A RoleBinding counts only in its own namespace, and never for nodes or other cluster-wide resources.
  fix: Have an administrator bind a role with that verb and resource, with the user's name spelt exactly as here. On EKS associate an access policy, and on AKS with Azure RBAC or on GKE assign the cloud's role
  verify: kubectl auth can-i {{ captures.verb }} {{ captures.resource }}
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/endpoints/handlers/responsewriters/errors.go (v1.20)
  fires:
  - 'Error from server (Forbidden): pods is forbidden: User "jane" cannot list resource "pods" in API group "" in the namespace "shop"'
  quiet:
  - 'pods is forbidden: User "system:serviceaccount:shop:web" cannot list resource "pods"'

- code: kubectl.credential-plugin-missing
  match: 'exec: executable (?P<program>\S+) not found|exec: \\*"(?:aws|aws-iam-authenticator|kubelogin|doctl|oci)\\*": executable file not found'
  severity: critical
  summary: The login program that the kubeconfig names is not installed
  why: The kubeconfig's user.exec runs a program to get a token, and it is not in the PATH of this shell, job or application.
  fix: 'Install it where the client runs: the AWS CLI for EKS, az aks install-cli for kubelogin, or the gke-gcloud-auth-plugin component'
  verify: kubectl auth whoami
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/plugin/pkg/client/auth/exec/exec.go (v1.20)
  fires:
  - 'Unable to connect to the server: getting credentials: exec: executable kubelogin not found'
  quiet:
  - 'exec: "bash": executable file not found in $PATH'

- code: kubectl.credential-plugin-failed
  match: 'getting credentials: exec: (?:executable \S+ failed with exit code|exit status)'
  severity: critical
  summary: The kubeconfig's login program could not get a token
  why: The cloud session behind it has expired, or its profile does not exist here. Its own error is printed just above.
  fix: Log in again (aws sso login, gcloud auth login or az login), and check the profile in the kubeconfig's user.exec. In CI, convert an AKS kubeconfig with kubelogin convert-kubeconfig
  verify: kubectl auth whoami
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/plugin/pkg/client/auth/exec/exec.go (v1.20)
  fires:
  - 'Unable to connect to the server: getting credentials: exec: executable aws failed with exit code 255'
  quiet:
  - 'command terminated with exit code 1'

- code: kubectl.kubeconfig-unreadable
  match: 'error loading config file \\*"(?P<file>[^"]+?)\\*": (?:yaml: |open \S+ permission denied|illegal base64|couldn''t get version|v1\.Config)'
  severity: critical
  summary: The kubeconfig {{ captures.file }} cannot be read
  why: It belongs to root, or its YAML or base64 was damaged when it was pasted or stored in a CI variable.
  fix: Make a fresh copy that your user owns, with mode 600. Keep each certificate's base64 on one line. Do not make an administrator's kubeconfig readable to all
  verify: kubectl config view --minify
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/tools/clientcmd/loader.go (v1.20)
  fires:
  - 'error: error loading config file "/home/a/.kube/config": yaml: line 5: could not find expected '':'''
  quiet:
  - 'Config loaded from file:  /home/a/.kube/config'

- code: kubectl.context-missing
  match: 'context was not found for specified context|no context exists with the name|current-context is not set|current-context must exist in order to minify'
  severity: critical
  summary: The kubeconfig does not have the context that is asked for
  why: The cluster's entry was deleted or renamed, or KUBECONFIG names another file than you expect.
  fix: List the contexts, and choose one with kubectl config use-context. Fetch the cluster's credentials again if it is not there
  verify: kubectl config get-contexts
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/tools/clientcmd/validation.go (v1.20)
  fires:
  - 'Error in configuration: context was not found for specified context: kind-dev'
  quiet:
  - 'Switched to context "kind-dev".'

- code: kubectl.not-an-api-server
  match: 'couldn''t get version/kind; json parse error|server API group list: .{0,40}(?:invalid character ''<''|<html)|error: invalid character ''<'' looking for beginning of value'
  severity: critical
  summary: The client got something else than a Kubernetes object
  why: Without a kubeconfig it asks localhost:8080, where Jenkins or another web server may answer with a page. A manifest downloaded from a web page, or one that is a plain list, does the same.
  fix: Give this user a kubeconfig with the API server's address. For a manifest, download the raw file, and check that it begins with apiVersion and kind
  verify: kubectl cluster-info
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/runtime/serializer/json/meta.go (v1.20)
  fires:
  - 'error: couldn''t get version/kind; json parse error: invalid character ''<'' looking for beginning of value'
  quiet:
  - 'Server Version: v1.31.2'

- code: kubectl.kind-unknown
  match: 'no matches for kind \\*"(?P<kind>\w+)\\*" in (?:version|group) \\*"(?P<version>[^"\\]*)'
  unless: 'level=(?:info|debug)|"level":"(?:info|debug)"|^I\d{4} '
  summary: The cluster does not serve the kind {{ captures.kind }} in that API version
  why: Its CustomResourceDefinition is not installed yet, is of another version, or kind or apiVersion is misspelt. Both are case-sensitive.
  fix: Look for the kind in kubectl api-resources. If it is there, use that apiVersion. If not, install the operator's CRDs first, wait until they are Established, and apply again
  verify: kubectl api-resources | grep -i {{ captures.kind }}
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/meta/errors.go (v1.20)
  fires:
  - 'no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1" ensure CRDs are installed first'
  quiet:
  - 'level=info msg="skipping optional controller" err="no matches for kind \"Route\" in version \"route.openshift.io/v1\""'
  - 'no matches for pattern "*.yaml"'

- code: kubectl.resource-type-unknown
  match: 'the server doesn''t have a resource type \\*"(?P<type>[\w.-]+)'
  summary: The cluster offers no resource type {{ captures.type }}
  why: The name is misspelt, its CRD is not installed, or this is another cluster than you think. For a built-in type, discovery failed because the login did.
  fix: Check the context and look for the type in kubectl api-resources. For pods or nodes, renew your credentials
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/cli-runtime/pkg/resource/builder.go (v1.20)
  fires:
  - 'error: the server doesn''t have a resource type "certificates"'
  quiet:
  - 'No resources found in shop namespace.'

- code: kubectl.annotation-too-long
  match: 'metadata\.annotations: Too long: (?:must have at most|may not be more than) 262144'
  summary: The object is too large for kubectl apply to keep its copy in an annotation
  why: Client-side apply stores the whole manifest in last-applied-configuration, and annotations may total 256 KiB. Large CRDs and dashboards pass that.
  fix: Use kubectl apply --server-side. In Argo CD, set the sync option ServerSideApply=true
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/validation/field/errors.go (v1.20)
  fires:
  - 'The CustomResourceDefinition "prometheuses.monitoring.coreos.com" is invalid: metadata.annotations: Too long: must have at most 262144 bytes'
  quiet:
  - 'metadata.annotations: Invalid value: "a b": name part must consist of alphanumeric characters'

- code: kubectl.data-too-long
  match: 'Too long: (?:must have at most|may not be more than) 1048576'
  summary: A ConfigMap or Secret is over its limit of 1 MiB
  why: The limit is fixed. For a Helm release, the Secret holds the whole chart, with every file in its directory.
  fix: Split the data, or put it in an image or a volume. For Helm, list large files in .helmignore and install big CRDs separately
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/validation/field/errors.go (v1.20)
  fires:
  - 'Secret "sh.helm.release.v1.app.v1" is invalid: data: Too long: must have at most 1048576 bytes'
  quiet:
  - 'metadata.name: Too long: must have at most 63 bytes'

- code: kubectl.statefulset-immutable
  match: 'updates to statefulset spec for fields other than'
  summary: The change touches a field of a StatefulSet that cannot be changed
  why: volumeClaimTemplates, serviceName, selector and podManagementPolicy are fixed. A new storage size or a label on the claim template is the usual reason.
  fix: Undo that part, or delete the StatefulSet with --cascade=orphan, which keeps its pods and claims, and apply again. To grow the disks, edit each claim's size too
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/apps/validation/validation.go (v1.20)
  fires:
  - 'StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than ''replicas'', ''template'', and ''updateStrategy'' are forbidden'
  quiet:
  - 'statefulset.apps/db configured'

- code: kubectl.pod-immutable
  match: 'pod updates may not change fields other than|pod updates may not add or remove containers'
  summary: The change touches a field of a running pod that cannot be changed
  why: Little but a pod's images can be edited. Variables, volumes, ports and commands are fixed.
  fix: Change the Deployment or other owner instead. A pod without an owner must be deleted and created again, which loses its emptyDir data
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'The Pod "web" is invalid: spec: Forbidden: pod updates may not change fields other than `spec.containers[*].image`'
  quiet:
  - 'pod/web configured'

- code: kubectl.job-immutable
  match: 'Job(?:\.batch)? \S+ is invalid: .*spec\.template: Invalid value'
  summary: A Job of that name exists, and its pod template cannot be changed
  why: A Job runs once. Applying it again with a new image is an update, which the API server refuses.
  fix: Delete the finished Job first, or give each run its own name. ttlSecondsAfterFinished, or a Helm hook with before-hook-creation, does that for you
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/validation/objectmeta.go (v1.20)
  fires:
  - 'The Job "migrate" is invalid: spec.template: Invalid value: core.PodTemplateSpec{}: field is immutable'
  quiet:
  - 'job.batch/migrate unchanged'

- code: kubectl.cluster-ip-immutable
  match: 'spec\.clusterIPs?(?:\[0\])?: Invalid value: .{0,60}(?:field is immutable|may not change once set)'
  summary: The change would replace a Service's cluster IP
  why: The manifest has an empty or other clusterIP, switches to or from None, or is applied by replacement, as with helm upgrade --force.
  fix: Leave clusterIP out of the manifest and apply without --force. To make a Service headless, delete and create it, which interrupts its traffic
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'Service "web" is invalid: spec.clusterIP: Invalid value: "": field is immutable'
  quiet:
  - 'spec.clusterIP: Invalid value: "10.0.0.5": provided IP is already allocated'

- code: kubectl.claim-immutable
  match: 'spec is immutable after creation except resources\.requests|is immutable after creation except resources|field can not be less than (?:previous value|status\.capacity)|spec\.persistentvolumesource: Forbidden'
  summary: The change touches a field of a claim or volume that cannot be changed
  why: A bound claim can only grow. Its class, access modes and volumeName are fixed, and so is a volume's source.
  fix: Put the live values back in the manifest. For another class or a smaller size, make a new claim and copy the data. Deleting the claim deletes its data unless the volume's reclaim policy is Retain
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'PersistentVolumeClaim "data" is invalid: spec: Forbidden: spec is immutable after creation except resources.requests for bound claims'
  quiet:
  - 'persistentvolumeclaim/data configured'

- code: kubectl.claim-not-expandable
  match: 'only dynamically provisioned pvc can be resized'
  summary: The claim's StorageClass does not allow it to grow
  why: allowVolumeExpansion is not true on the class, or the volume was made by hand.
  fix: 'If the driver can expand volumes, set allowVolumeExpansion: true on the StorageClass and edit the claim again. Otherwise copy the data to a larger claim'
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes plugin/pkg/admission/storage/persistentvolume/resize/admission.go (v1.20)
  fires:
  - 'persistentvolumeclaims "data" is forbidden: only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize'
  quiet:
  - 'FileSystemResizeSuccessful: MountVolume.NodeExpandVolume succeeded'

- code: kubectl.storage-class-immutable
  match: 'updates to (?:parameters|provisioner|reclaimPolicy) are forbidden'
  summary: A StorageClass's parameters cannot be changed
  why: The provisioner, parameters, reclaim policy and binding mode are fixed when the class is made.
  fix: Delete the class and create it again, or use a new name. Existing volumes keep working, with their old settings
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/storage/validation/validation.go (v1.20)
  fires:
  - 'The StorageClass "gp2" is invalid: parameters: Forbidden: updates to parameters are forbidden.'
  quiet:
  - 'storageclass.storage.k8s.io/gp2 configured'

- code: kubectl.role-ref-immutable
  match: 'cannot change roleRef'
  summary: A binding's role cannot be changed
  why: roleRef is fixed, and a binding of that name exists already with another role.
  fix: Use kubectl auth reconcile -f, which replaces the binding, or give the new binding another name
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/rbac/validation/validation.go (v1.20)
  fires:
  - 'ClusterRoleBinding "dash" is invalid: roleRef: Invalid value: rbac.RoleRef{Name:"view"}: cannot change roleRef'
  quiet:
  - 'clusterrolebinding.rbac.authorization.k8s.io/dash reconciled'

- code: kubectl.node-port-taken
  match: 'provided port is already allocated'
  summary: Another Service holds the requested node port
  why: A node port is unique in the whole cluster, across namespaces.
  fix: Leave nodePort out so that a free one is chosen, or pick another
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/registry/core/service/portallocator/allocator.go (v1.20)
  fires:
  - 'The Service "web" is invalid: spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated'
  quiet:
  - 'Bind for 0.0.0.0:80 failed: port is already allocated'

- code: kubectl.node-port-range
  match: 'provided port is not in the valid range'
  summary: The requested node port is outside the cluster's range
  why: Node ports come from --service-node-port-range, 30000 to 32767 by default.
  fix: Choose a port in the range. To serve on 80 or 443, use a LoadBalancer Service, an ingress controller or a hostPort
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/registry/core/service/portallocator/allocator.go (v1.20)
  fires:
  - 'spec.ports[0].nodePort: Invalid value: 80: provided port is not in the valid range. The range of valid ports is 30000-32767'
  quiet:
  - 'spec.ports[0].port: Invalid value: 0: must be between 1 and 65535, inclusive'

- code: kubectl.cluster-ip-unavailable
  match: 'provided IP (?:\(\S+\) )?is (?:not in the valid range|already allocated)|the provided network does not match the current range'
  summary: The Service asks for a cluster IP that it cannot have
  why: The manifest has a fixed clusterIP, often from an export of another cluster, that is taken or outside this cluster's Service range.
  fix: Remove clusterIP and clusterIPs from the manifest. For the DNS Service, use the address that the kubelets have as clusterDNS
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes cmd/kubeadm/app/phases/addons/dns/dns.go (v1.20)
  fires:
  - 'The Service "kube-dns" is invalid: spec.clusterIP: Invalid value: "10.96.0.10": provided IP is already allocated'
  quiet:
  - '"allocated clusterIPs" clusterIPs={"IPv4":"10.96.0.10"}'

- code: kubectl.unknown-field
  match: 'strict decoding error: unknown field \\*"[^"\\]+|ValidationError\([^)]*\): unknown field \\*"[^"\\]+|field not declared in schema'
  summary: The manifest has a field that its kind does not have at that place
  why: Usually the field is indented to the wrong level or has wrong capitals. It may also belong to another apiVersion, or to a newer CRD than the one installed.
  fix: Compare the path in the message with kubectl explain KIND --recursive, and move or rename the field. Upgrade the CRDs if it is new. --validate=false would only drop the setting in silence
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes cmd/kubectl (as built for v1.34.3)
  fires:
  - 'Deployment in version "v1" cannot be handled as a Deployment: strict decoding error: unknown field "spec.template.spec.containers[0].volumes"'
  - 'error validating data: ValidationError(Deployment.spec): unknown field "containers" in io.k8s.api.apps.v1.DeploymentSpec'
  quiet:
  - 'unknown flag: --field'

- code: kubectl.value-needs-quotes
  match: 'cannot unmarshal (?:number|bool) into Go struct field \S*(?:EnvVar|ObjectMeta|ConfigMap|Secret|Container|PodSpec)\S* of type string|ReadString: expects .{1,2} or n, but found|expected string, got &value\.valueUnstructured|cannot convert (?:int64|float64|bool) to string|unrecognized type: string'
  summary: A value that must be text is written as a number or a boolean
  why: YAML reads 8080, true, yes and 1.0 as other types. Variables, labels, annotations, arguments and ConfigMap data must be strings.
  fix: Put the value in quotes. In a Helm template use the quote function, or pass it with --set-string
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'json: cannot unmarshal number into Go struct field EnvVar.spec.template.spec.containers.env.value of type string'
  - 'unable to convert unstructured object to apps/v1, Kind=Deployment: cannot convert int64 to string'
  quiet:
  - 'json: cannot unmarshal number into Go struct field Order.id of type string'

- code: kubectl.wrong-shape
  match: 'invalid type for io\.k8s\.\S+ got \\*"\w+\\*", expected \\*"\w+|cannot be handled as a \w+: json: cannot unmarshal (?:object|array|string)'
  summary: A field of the manifest has the wrong type
  why: A list is written without its dashes, a map with them, or a number in quotes. A missing space after a colon also turns a map into text.
  fix: Give the field that the message names the type that kubectl explain shows for it
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/strategicpatch/errors.go (v1.20)
  fires:
  - 'ValidationError(Pod.spec.containers): invalid type for io.k8s.api.core.v1.PodSpec.containers: got "map", expected "array"'
  quiet:
  - 'invalid type for flag --replicas'

- code: kubectl.yaml-syntax
  match: 'error converting YAML to JSON: yaml: '
  summary: The manifest is not valid YAML
  why: The line number counts from the start of that document, and the mistake is often on the line before. Tabs, uneven indentation, an unquoted colon or brace, and unrendered templates are usual.
  fix: Indent with spaces, and quote values that have a colon or begin with a brace or a star. For a chart, read the output of helm template --debug. For a download, check that it is the raw file
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/apiserver pkg/endpoints/handlers/rest.go
  fires:
  - 'error: error parsing app.yaml: error converting YAML to JSON: yaml: line 12: mapping values are not allowed in this context'
  quiet:
  - 'converted app.yaml to JSON'

- code: kubectl.not-a-manifest
  match: 'error validating data: \[?(?:apiVersion not set|kind not set)|Object ''Kind'' is missing in'
  summary: A document has no apiVersion or kind
  why: It is not a manifest, such as a values, Compose or kubeconfig file, or the key is misspelt, or a stray --- splits an object in two.
  fix: Begin each document with apiVersion and kind, spelt so. Apply only the manifests of a directory, and a kustomization with -k
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/util/openapi/validation/validation.go (v1.20)
  fires:
  - 'error validating "values.yaml": error validating data: [apiVersion not set, kind not set]'
  quiet:
  - 'error validating data: failed to download openapi'

- code: kubectl.secret-not-base64
  match: '(?:cannot be handled as a Secret|v1\.Secret\.Data|error decoding from json).*illegal base64 data at input byte'
  summary: A value under a Secret's data is not base64
  why: data takes only base64, on one line. Plain text belongs under stringData.
  fix: Move the values to stringData, or encode each with printf %s VALUE | base64 -w0. In a Helm template use b64enc
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'Secret in version "v1" cannot be handled as a Secret: illegal base64 data at input byte 4'
  quiet:
  - 'jwt: illegal base64 data at input byte 4'

- code: kubectl.invalid-name
  match: 'a (?:lowercase RFC 1123|DNS-1123|DNS-1035) (?:subdomain|label) must consist of|(?:name|labels): Invalid value: \S+ must be no more than (?:63|52|15) (?:characters|bytes)'
  summary: A name in the manifest is not allowed
  why: Names take lower-case letters, digits and hyphens, and most at most 63 characters (CronJobs 52, ports 15). Branch names and empty template values often break this.
  fix: Correct the value that the message quotes. In templates, lower-case it, replace other characters with hyphens, and shorten it
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/validation/validation.go (v1.20)
  fires:
  - 'metadata.name: Invalid value: "My_App": a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters'
  quiet:
  - 'metadata.name: Required value: name or generateName is required'

- code: kubectl.request-above-limit
  match: 'requests(?:\[\S+\])?: Invalid value: \S+ must be less than or equal to (?P<resource>\w+) limit'
  summary: A container requests more {{ captures.resource }} than its limit
  why: 'Only the request was raised, and the limit comes from the chart''s defaults or a LimitRange. Or a unit is wrong: for memory, m means thousandths of a byte.'
  fix: Set the {{ captures.resource }} limit too, at or above the request
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/v1/validation/validation.go (v1.20)
  fires:
  - 'spec.containers[0].resources.requests: Invalid value: "2Gi": must be less than or equal to memory limit of 512Mi'
  quiet:
  - 'maximum memory usage per Container is 1Gi, but limit is 2Gi'

- code: kubectl.invalid-quantity
  match: 'quantities must match the regular expression|unable to parse quantity''s suffix'
  summary: An amount of CPU, memory or storage has a unit that Kubernetes does not know
  why: Units are Ki, Mi, Gi, k, M, G and m. MB, GB, gi, a space and an empty template value are refused.
  fix: Write amounts such as 512Mi, 2Gi or 250m
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/resource/quantity.go (v1.20)
  fires:
  - 'quantities must match the regular expression ''^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'''
  quiet:
  - 'fractional byte value "400m" is invalid, must be an integer'

- code: kubectl.mount-without-volume
  match: 'volumeMounts\[\d+\]\.name: Not found: \\*"(?P<name>[^"\\]+)'
  summary: A container mounts {{ captures.name }}, and the pod has no valid volume of that name
  why: The names differ, volumes is indented outside the pod's spec, or the volume was refused for another error in the same message.
  fix: Add a volume named {{ captures.name }} under the pod's spec.volumes, or correct the mount's name
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'spec.template.spec.containers[0].volumeMounts[0].name: Not found: "data"'
  quiet:
  - 'persistentvolumeclaim "data" not found'

- code: kubectl.merged-alternatives
  match: 'may not specify more than 1 (?:handler|volume) type|may not be specified when `value` is not empty|may not be specified when strategy `type` is ''Recreate'''
  summary: The object would have two settings that exclude each other
  why: Either the manifest has both, or it switched from one to the other and the patch kept the old one from the live object.
  fix: Set the old field to null in the manifest for one apply, or remove it with kubectl edit
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'spec.template.spec.containers[0].env[2].valueFrom: Invalid value: "": may not be specified when `value` is not empty'
  quiet:
  - 'must specify a handler type'

- code: kubectl.stale-resource-version
  match: 'Error from server \(Conflict\)[\s\S]*the object has been modified|metadata\.resourceVersion: Invalid value: \S+ must be specified for an update'
  summary: The manifest or the last applied copy carries an old resourceVersion
  why: It was exported from the cluster with its server-set fields, and the object has changed since.
  fix: Remove resourceVersion, uid, creationTimestamp and status from the manifest. If it still fails, run kubectl apply set-last-applied -f with the clean file
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/validation/objectmeta.go (v1.20)
  fires:
  - 'Error from server (Conflict): Operation cannot be fulfilled on deployments.apps "web": the object has been modified; please apply your changes to the latest version and try again'
  quiet:
  - 'Operation cannot be fulfilled on pods "web": the object has been modified'

- code: kubectl.apply-conflict
  match: 'Apply failed with \d+ conflicts?: conflicts? with \\*"(?P<manager>[^"\\]+)'
  summary: A field in the manifest is owned by {{ captures.manager }}
  why: Server-side apply does not overwrite a value that another manager set.
  fix: If {{ captures.manager }} should own it, as an autoscaler owns replicas, leave the field out. Otherwise apply once with --force-conflicts, which overwrites its value
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/endpoints/handlers/fieldmanager/internal/conflict.go (v1.20)
  fires:
  - 'error: Apply failed with 1 conflict: conflict with "kube-controller-manager" using apps/v1: .spec.replicas'
  quiet:
  - 'deployment.apps/web serverside-applied'

- code: kubectl.namespace-terminating
  match: 'unable to create new content in namespace (?P<name>\S+) because it is being terminated'
  unless: 'serviceaccounts \\*"default|kube-root-ca\.crt|events'
  summary: The namespace {{ captures.name }} is being deleted, so nothing can be created in it
  why: Deletion cannot be undone. It ends when all objects are gone, and hangs on a finalizer whose controller is gone or on an API that does not answer.
  fix: Wait, and then create the namespace again. If it stays, its status.conditions name what is left. Repair that controller or APIService before you remove any finalizer
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/admission/plugin/namespace/lifecycle/admission.go (v1.20)
  fires:
  - 'secrets "app" is forbidden: unable to create new content in namespace shop because it is being terminated'
  quiet:
  - 'serviceaccounts "default" is forbidden: unable to create new content in namespace shop because it is being terminated'

- code: kubectl.namespace-mismatch
  match: 'the namespace from the provided object \\*"(?P<name>[^"\\]+)\\*" does not match the namespace'
  summary: The manifest names the namespace {{ captures.name }}, and the command names another
  why: -n does not override metadata.namespace.
  fix: Remove metadata.namespace from the manifest, or leave out -n
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/cli-runtime/pkg/resource/visitor.go (v1.20)
  fires:
  - 'error: the namespace from the provided object "shop" does not match the namespace "dev". You must pass ''--namespace=shop'' to perform this operation.'
  quiet:
  - 'namespace/shop unchanged'

- code: kubectl.namespace-missing
  match: '(?:when creating \S+|create: failed to create:|failed to create \w+:?) namespaces \\*"(?P<name>[^"\\]+)\\*" not found'
  summary: The namespace {{ captures.name }} does not exist
  why: Applying an object does not create its namespace, and files of a directory are applied in the order of their names.
  fix: Create it first. For Helm, add --create-namespace
  command: kubectl create namespace {{ captures.name }}
  verify: kubectl get namespace {{ captures.name }}
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/errors/errors.go (v1.20)
  fires:
  - 'Error from server (NotFound): error when creating "app.yaml": namespaces "shop" not found'
  quiet:
  - 'namespace/shop created'

- code: kubectl.metrics-api-missing
  match: 'error: Metrics API not available|get services http:heapster:'
  needs: 'metrics-server|heapster'
  reason: api-unavailable
  summary: The cluster has no working metrics API
  why: kubectl top needs metrics-server, which kubeadm, kind, Docker Desktop and older EKS clusters do not include.
  causes:
  - cause: metrics-server is not installed.
    check: kubectl get apiservice v1beta1.metrics.k8s.io
    fix: Install metrics-server
  - cause: metrics-server is installed, and not ready.
    seen: 'MissingEndpoints|FailedDiscoveryCheck'
    fix: 'Read its log: it usually cannot verify the kubelets'' certificates, or reach port 10250'
  verify: kubectl top nodes
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/top/top_node.go (v1.20)
  fires:
  - 'error: Metrics API not available'
  quiet:
  - 'error: metrics not available yet'

- code: kubectl.port-forward-refused
  match: 'an error occurred forwarding \d+ -> (?P<port>\d+).*(?i:connection refused)'
  summary: Nothing listens on port {{ captures.port }} of the pod's loopback address
  why: port-forward connects to 127.0.0.1 inside the pod. The server uses another port, has not started, or listens only on the pod's own address. containerPort opens nothing.
  fix: Forward to the port that the server's log names, and make it listen on 0.0.0.0
  verify: kubectl exec FILL_IN_POD -- netstat -ltn
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/tools/portforward/portforward.go (v1.20)
  fires:
  - 'an error occurred forwarding 8080 -> 80: error forwarding port 80 to pod ab12, uid : failed to connect to localhost:80 inside namespace "ab12", IPv4: dial tcp4 127.0.0.1:80: connect: connection refused'
  quiet:
  - 'Forwarding from 127.0.0.1:8080 -> 80'

- code: kubectl.port-forward-local-port
  match: 'unable to listen on any of the requested ports'
  summary: The local port of the port-forward cannot be opened
  why: Another program or an earlier port-forward holds it, or it is below 1024 and needs root.
  fix: Choose another local port, such as 8080:80, or write :80 to get a free one
  verify: ss -ltnp
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/tools/portforward/portforward.go (v1.20)
  fires:
  - 'error: unable to listen on any of the requested ports: [{80 80}]'
  quiet:
  - 'Handling connection for 8080'

- code: kubectl.upgrade-not-passed
  match: 'Upgrade request required'
  summary: A proxy in front of the API server does not pass the streams of exec and port-forward
  why: These commands upgrade the HTTP connection to SPDY or WebSocket, and a layer 7 proxy dropped the Upgrade header.
  fix: Balance the API server at the TCP level, or make the proxy use HTTP/1.1 and pass the Upgrade and Connection headers
  verify: kubectl exec FILL_IN_POD -- true
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/proxy/upgradeaware.go (v1.20)
  fires:
  - 'Error from server (BadRequest): Upgrade request required'
  quiet:
  - 'Response Status: 101 Switching Protocols'

- code: kubectl.copy-needs-tar
  match: 'exec: \\*"tar\\*": executable file not found'
  summary: The container has no tar, which kubectl cp needs
  why: kubectl cp runs tar inside the container, and minimal images leave it out.
  fix: Copy one file with kubectl exec POD -- cat FILE, or attach a container with kubectl debug --target and read the files under /proc/1/root
  verify: kubectl exec FILL_IN_POD -- tar --version
  source: kubernetes/kubernetes cmd/kubectl (as built for v1.34.3)
  fires:
  - 'OCI runtime exec failed: exec failed: unable to start container process: exec: "tar": executable file not found in $PATH: unknown'
  quiet:
  - 'tar: Removing leading `/'' from member names'

- code: kubectl.drain-refused
  match: 'cannot delete (?:DaemonSet-managed Pods|Pods with local storage|Pods (?:that )?declare no controller|Pods not managed by)'
  summary: The drain stopped at pods that it will not remove unasked
  why: DaemonSet pods would come straight back, emptyDir data would be lost, and pods without a controller would not be made again. The node stays cordoned.
  fix: Add --ignore-daemonsets, which is safe. Add --delete-emptydir-data or --force only after checking that the listed pods' data, or the pods themselves, may be lost
  verify: kubectl drain {{ node }} --ignore-daemonsets --delete-emptydir-data --dry-run=server --timeout=1m
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/drain/filters.go (v1.20)
  fires:
  - 'error: unable to drain node "w1" due to error: cannot delete DaemonSet-managed Pods (use --ignore-daemonsets to ignore): kube-system/kube-proxy-x'
  quiet:
  - 'Warning: ignoring DaemonSet-managed Pods: kube-system/kube-proxy-x'

- code: kubectl.version-skew
  match: 'SchemaError\(io\.k8s\.|proto: cannot parse invalid wire-format data.{0,60}--validate=false'
  summary: The client cannot read the cluster's API schema
  why: kubectl is several versions away from the server, often because an old copy comes first in PATH.
  fix: Install a kubectl within one minor version of the cluster
  verify: kubectl version
  source: kubernetes/kubernetes cmd/kubectl (as built for v1.34.3)
  fires:
  - 'error: SchemaError(io.k8s.api.core.v1.Pod): invalid object doesn''t have additional properties'
  quiet:
  - 'Client Version: v1.31.0'

- code: kubectl.container-not-running
  match: 'unable to upgrade connection: container not found \(\\*"(?P<name>[^"\\]+)'
  summary: The container {{ captures.name }} is not running, so nothing can be run in it
  why: It has crashed, has ended, or still waits for an init container.
  fix: Read kubectl logs --previous and kubectl describe pod. To look inside, start a copy with kubectl debug --copy-to and a shell as its command
  verify: kubectl -n FILL_IN_NAMESPACE wait pod FILL_IN_NAME --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kubelet_pods.go (v1.20)
  fires:
  - 'error: unable to upgrade connection: container not found ("web")'
  quiet:
  - 'Defaulted container "web" out of: web, proxy'

- code: kubectl.shell-missing
  match: '(?:OCI runtime exec failed|failed to exec in container).*exec: \\*"(?P<shell>(?:/usr)?(?:/bin/)?(?:ba)?sh)\\*": (?:executable file not found|stat \S+ no such file)'
  unless: '(?i)probe'
  summary: The container's image has no {{ captures.shell }}
  why: Alpine images have only sh, and distroless ones have no shell. The container itself is not at fault.
  fix: Try sh, or attach a container that has tools with kubectl debug -it POD --image=busybox --target=CONTAINER
  verify: kubectl exec FILL_IN_POD -- sh -c true
  source: containerd/containerd cmd/containerd-shim-runc-v2/process/exec.go
  fires:
  - 'OCI runtime exec failed: exec failed: unable to start container process: exec: "bash": executable file not found in $PATH: unknown'
  quiet:
  - 'Liveness probe errored: OCI runtime exec failed: exec failed: exec: "sh": executable file not found in $PATH'

- code: kubectl.port-needs-name
  match: 'spec\.ports\[\d+\]\.name: (?:Required value|Duplicate value)'
  summary: A Service with several ports needs a different name for each
  why: The message can also come from a merge, when a port's number changed and the old entry stayed in the live object.
  fix: Name every port. If the manifest is right already, remove the old port with kubectl edit, or apply with --server-side
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/autoscaling/validation/validation.go (v1.20)
  fires:
  - 'The Service "web" is invalid: spec.ports[1].name: Required value'
  quiet:
  - 'metadata.name: Required value'

- code: kubectl.restart-policy
  match: 'spec\.restartPolicy: (?:Unsupported value|Required value)'
  summary: The pod template's restartPolicy is not allowed for this kind
  why: Deployments, StatefulSets and DaemonSets take only Always. Jobs and CronJobs need Never or OnFailure, and do not default to one.
  fix: Set it in the pod's spec. Use a Job for work that ends
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/apps/validation/validation.go (v1.20)
  fires:
  - 'The Job "a" is invalid: spec.template.spec.restartPolicy: Required value: valid values: "OnFailure", "Never"'
  quiet:
  - 'restartPolicy: Always'

- code: kubectl.containers-missing
  match: 'spec\.containers(?:\[\d+\]\.image)?: Required value'
  summary: The pod template has no container, or a container has no image
  why: containers is indented to the wrong level, a stray dash starts a second container, or a patch names a container that the object does not have.
  fix: Put containers under spec.template.spec, with one dash for each. In a patch, use the container's exact name
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'The Deployment "web" is invalid: spec.template.spec.containers[0].image: Required value'
  quiet:
  - 'spec.containers[0].image: Invalid value: " a": must not have leading or trailing whitespace'

- code: kubectl.duplicate-mount
  match: 'volumeMounts\[\d+\]\.mountPath: Invalid value: \S+ must be unique'
  summary: A container mounts two volumes on one path
  why: Each path takes one mount.
  fix: Join ConfigMaps and Secrets in one projected volume, or mount single files with subPath
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/core/validation/validation.go (v1.20)
  fires:
  - 'spec.containers[0].volumeMounts[1].mountPath: Invalid value: "/etc/app": must be unique'
  quiet:
  - 'mountPath: /etc/app'

- code: kubectl.cron-schedule
  match: 'spec\.schedule: Invalid value'
  summary: The CronJob's schedule is not valid
  why: 'It takes five fields, from minute to day of week: no seconds, no year, and no TZ= in front.'
  fix: Write five fields in quotes, and put the zone in spec.timeZone
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes pkg/apis/batch/validation/validation.go (v1.20)
  fires:
  - 'The CronJob "a" is invalid: spec.schedule: Invalid value: "0 0 * * * *": expected exactly 5 fields, found 6'
  quiet:
  - 'schedule: "0 * * * *"'

- code: kubectl.patch-order
  match: 'The order in patch list:[\s\S]*doesn''t match \$setElementOrder list'
  summary: A list in the object has the same key twice, so the patch cannot be computed
  why: Usually an environment variable is defined twice, or one port number is listed for both TCP and UDP.
  fix: Remove the duplicate from the manifest, and from the live object with kubectl edit. For ports, use --server-side
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/util/strategicpatch/patch.go (v1.20)
  fires:
  - 'The order in patch list: [map[name:A value:1] map[name:A value:2]] doesn''t match $setElementOrder list: [map[name:A]]'
  quiet:
  - 'Warning: spec.containers[0].env[1]: hides previous definition of "A"'

- code: kubectl.generated-name
  match: 'cannot use generate name with apply|resource name may not be empty'
  summary: The object has no name
  why: metadata.name is missing, wrongly indented or an empty template value, or the manifest uses generateName, which apply cannot track.
  fix: Set metadata.name, or use kubectl create with generateName
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/kubectl/pkg/cmd/apply/apply.go (v1.20)
  fires:
  - 'error: from migrate-: cannot use generate name with apply'
  quiet:
  - 'job.batch/migrate-x7 created'

- code: kubectl.already-exists
  match: 'Error from server \(AlreadyExists\): .*already exists'
  unless: 'object is being deleted'
  summary: The object exists already, and kubectl create does not update
  why: It was made before. If a pod comes back after you delete it, a controller owns it.
  fix: Use kubectl apply. For a generated Secret or ConfigMap, pipe kubectl create --dry-run=client -o yaml into kubectl apply -f -
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apimachinery/pkg/api/errors/errors.go (v1.20)
  fires:
  - 'Error from server (AlreadyExists): error when creating "a.yaml": deployments.apps "web" already exists'
  quiet:
  - 'Error from server (AlreadyExists): object is being deleted: pods "web" already exists'

- code: kubectl.still-being-deleted
  match: 'object is being deleted: \S+ \\*"[^"\\]+\\*" already exists'
  reason: finalizer
  summary: An object of that name is still being deleted
  why: It waits for its grace period or a finalizer. A claim waits for the pods that use it, and a CRD for its objects.
  fix: Look at its metadata.finalizers, and remove what it waits for. Clearing a finalizer by hand skips that clean-up
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes staging/src/k8s.io/apiserver/pkg/registry/generic/registry/store.go (v1.20)
  fires:
  - 'Error from server (AlreadyExists): object is being deleted: persistentvolumeclaims "data" already exists'
  quiet:
  - 'persistentvolumeclaim "data" deleted'

- code: kubectl.login-prompt
  match: 'Please enter Username:'
  summary: The kubeconfig's context has no credentials
  why: Its user is missing or empty, often because the context names it differently, so kubectl asks for a password that Kubernetes does not support.
  fix: Make the context's user equal a name under users, or fetch the kubeconfig again
  verify: kubectl config view --minify
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/tools/clientcmd/auth_loaders.go (v1.20)
  fires:
  - 'Please enter Username: error: EOF'
  quiet:
  - 'Username: kubernetes-admin'

- code: kubectl.port-forward-lost
  match: 'error: lost connection to pod'
  summary: The port-forward has ended
  why: It is tied to one pod and one connection. It ends when the pod is replaced, the pod's port refuses or resets a connection, or the stream is idle too long.
  fix: Check that the pod runs and listens on that port, and start it again. For lasting access, use a Service or an Ingress
  verify: kubectl -n FILL_IN_NAMESPACE wait pod FILL_IN_NAME --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/tools/portforward/portforward.go (v1.20)
  fires:
  - 'error: lost connection to pod'
  quiet:
  - 'Handling connection for 8080'

- code: kubectl.two-budgets
  match: 'This pod has more than one PodDisruptionBudget'
  summary: cannot evict a pod that two PodDisruptionBudgets select
  why: Eviction refuses such a pod, whatever the budgets allow.
  fix: Delete one of the budgets, or narrow their selectors so that they do not overlap
  verify: kubectl drain {{ node }} --ignore-daemonsets --delete-emptydir-data --dry-run=server --timeout=1m
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.'
  quiet:
  - 'evicting pod shop/web-1'

- code: kubectl.eviction-refused
  match: 'Cannot evict pod as it would violate the pod''s disruption budget'
  reason: budget
  summary: cannot evict a pod, because its PodDisruptionBudget allows no disruption
  why: The workload has no ready pod to spare. With one replica and minAvailable 1, it never has.
  fix: Add a replica or repair the pods that are not ready, or set maxUnavailable to 1 in the budget
  verify: kubectl drain {{ node }} --ignore-daemonsets --delete-emptydir-data --dry-run=server --timeout=1m
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'error when evicting pods/"web-1" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod''s disruption budget.'
  quiet:
  - 'evicting pod shop/web-1'

- code: kubectl.selector-immutable
  match: 'spec\.selector: Invalid value: .{0,600}field is immutable'
  unless: '\bJob\b'
  summary: changes a workload's selector, which cannot be changed
  why: A new chart version, a renamed release or Kustomize's commonLabels changed spec.selector.matchLabels.
  fix: Put the old labels back in the selector. Or delete the workload and create it again, which stops its pods unless you use --cascade=orphan
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'The Deployment "web" is invalid: spec.selector: Invalid value: v1.LabelSelector{}: field is immutable'
  quiet:
  - 'deployment.apps/web configured'

- code: kubectl.selector-mismatch
  match: '.selector. does not match template .labels.'
  summary: has a selector that its own pod template does not match
  why: Each label in spec.selector.matchLabels must also be in spec.template.metadata.labels.
  fix: Add the selector's labels to the pod template, with the same values
  verify: kubectl apply --dry-run=server -f FILL_IN_FILE
  source: kubernetes/kubernetes cmd/kube-apiserver (as built for v1.34.3)
  fires:
  - 'spec.template.metadata.labels: Invalid value: map[string]string{"app":"a"}: `selector` does not match template `labels`'
  quiet:
  - 'deployment.apps/web configured'
