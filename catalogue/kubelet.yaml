rules:
- code: kubelet.swap-on
  match: '(?i)running with swap on'
  unless: 'WARNING'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet refuses to start while swap is on
  why: Swap was on when the kubelet started, often because /etc/fstab or a zram unit turned it on again at a reboot.
  fix: Turn swap off, and remove its line from /etc/fstab so that it stays off. To keep swap, set failSwapOn to false in /var/lib/kubelet/config.yaml
  command: sudo swapoff -a && sudo systemctl restart kubelet
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes cmd/kubeadm/app/preflight/checks.go (v1.20)
  fires:
  - 'failed to run Kubelet: running with swap on is not supported, please disable swap! or set --fail-swap-on flag to false'
  - '[ERROR Swap]: running with swap on is not supported. Please disable swap'
  quiet:
  - '[WARNING Swap]: running with swap on is not supported. Please disable swap'
  - '"Swap is on" /proc/swaps contents="Filename Type Size Used Priority"'

- code: kubelet.cgroup-driver
  match: 'kubelet cgroup driver: \\*"(?P<kubelet>\w+)\\*" is different from docker cgroup driver: \\*"(?P<docker>\w+)'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet uses the cgroup driver {{ captures.kubelet }}, and Docker uses {{ captures.docker }}
  why: Both must manage cgroups in the same way. Since 1.22 kubeadm sets the kubelet to systemd, while older Docker defaults to cgroupfs.
  fix: 'Use systemd for both. Put "exec-opts": ["native.cgroupdriver=systemd"] in /etc/docker/daemon.json and cgroupDriver: systemd in /var/lib/kubelet/config.yaml, then restart Docker and the kubelet'
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/dockershim/docker_service.go (v1.20)
  fires:
  - 'failed to run Kubelet: misconfiguration: kubelet cgroup driver: \"systemd\" is different from docker cgroup driver: \"cgroupfs\"'
  quiet:
  - 'Setting cgroupDriver to systemd'

- code: kubelet.config-file-missing
  match: '(?i)failed to (?:load|read) kubelet config file.*no such file or directory'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet has no configuration file
  why: kubeadm writes /var/lib/kubelet/config.yaml during init or join. Until one of them has got that far, and again after kubeadm reset, the kubelet exits every few seconds.
  fix: Run kubeadm init or kubeadm join on this machine, and correct the first error that it prints. If the node had joined before, write the file again with kubeadm upgrade node phase kubelet-config
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kubeletconfig/configfiles/configfiles.go (v1.20)
  fires:
  - '"command failed" err="failed to load kubelet config file, path: /var/lib/kubelet/config.yaml, error: open /var/lib/kubelet/config.yaml: no such file or directory"'
  quiet:
  - '[kubelet-start] Writing kubelet configuration to file "/var/lib/kubelet/config.yaml"'

- code: kubelet.config-invalid
  match: 'failed to validate kubelet configuration|(?i:failed to load kubelet config file).*(?:failed to decode|yaml: |cannot unmarshal|was empty|no kind )'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet rejects its configuration file
  why: A field has a wrong type, indentation or value, or the file is empty. This usually follows an edit by hand, a full disk, or an upgrade that removed a setting.
  fix: Correct the field that the message names in /var/lib/kubelet/config.yaml. On a kubeadm node, kubeadm upgrade node phase kubelet-config replaces the file with the cluster's copy
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes cmd/kubelet (as built for v1.34.3)
  fires:
  - '"command failed" err="failed to validate kubelet configuration, error: invalid configuration: imageGCLowThresholdPercent 90 must be less than imageGCHighThresholdPercent 85"'
  quiet:
  - 'Flag --cgroup-driver has been deprecated, This parameter should be set via the config file specified by the Kubelet''s --config flag.'

- code: kubelet.client-certificate-expired
  match: '(?i)part of the existing bootstrap client certificate.{0,80}? is expired'
  reason: certificate
  subject: node
  severity: critical
  summary: The kubelet's own client certificate has expired
  why: The kubelet renews this certificate only while it runs and reaches the API server, and kubeadm certs renew does not cover it. The missing bootstrap-kubelet.conf in the next line is only its fallback.
  fix: Move /etc/kubernetes/kubelet.conf and /var/lib/kubelet/pki/kubelet-client* aside. On a control-plane node, make a new kubelet.conf with kubeadm kubeconfig user --org system:nodes --client-name system:node:NODE_NAME, copy it here and restart the kubelet. Then point its client-certificate and client-key at /var/lib/kubelet/pki/kubelet-client-current.pem, so that it rotates
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/certificate/bootstrap/bootstrap.go (v1.20)
  fires:
  - 'bootstrap.go:265] part of the existing bootstrap client certificate is expired: 2023-04-02 09:11:40 +0000 UTC'
  - 'part of the existing bootstrap client certificate in /etc/kubernetes/kubelet.conf is expired: 2025-01-09 10:00:00 +0000 UTC'
  quiet:
  - 'Client rotation is on, will bootstrap in background'

- code: kubelet.bootstrap-kubeconfig-missing
  match: 'unable to load bootstrap kubeconfig'
  reason: kubelet-down
  subject: node
  summary: The kubelet has no working credentials for the API server
  why: It looks for bootstrap-kubelet.conf only when kubelet.conf is missing or its certificate cannot be used. kubeadm deletes the bootstrap file after a join, so its absence is normal.
  fix: Give the node a valid /etc/kubernetes/kubelet.conf
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  causes:
  - cause: The client certificate of kubelet.conf has expired
    seen: 'bootstrap client certificate.* is expired'
    check: sudo openssl x509 -noout -enddate -in /var/lib/kubelet/pki/kubelet-client-current.pem
    fix: Make a new kubelet.conf with kubeadm kubeconfig user --org system:nodes --client-name system:node:NODE_NAME on a control-plane node, and restart the kubelet
  - cause: The join never finished, or the node was reset
    check: ls -l /etc/kubernetes/kubelet.conf
    fix: Join with the command from kubeadm token create --print-join-command
  source: kubernetes/kubernetes pkg/kubelet/certificate/bootstrap/bootstrap.go (v1.20)
  fires:
  - 'failed to run Kubelet: unable to load bootstrap kubeconfig: stat /etc/kubernetes/bootstrap-kubelet.conf: no such file or directory'
  quiet:
  - 'Using bootstrap kubeconfig to generate TLS client cert, key and kubeconfig file'

- code: kubelet.client-ca-missing
  match: 'unable to load client CA file \S+ open \S+ no such file'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet cannot find the cluster's CA certificate
  why: authentication.x509.clientCAFile names a file that kubeadm init or join writes, and kubeadm reset deletes.
  fix: Join the node again, or copy /etc/kubernetes/pki/ca.crt from a control-plane node. Do not copy ca.key
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes cmd/kubelet/app/server.go (v1.20)
  fires:
  - 'failed to construct kubelet dependencies: unable to load client CA file /etc/kubernetes/pki/ca.crt: open /etc/kubernetes/pki/ca.crt: no such file or directory'
  quiet:
  - '"Starting controller" name="client-ca-bundle::/etc/kubernetes/pki/ca.crt"'

- code: kubelet.pleg-unhealthy
  match: 'PLEG is not healthy: pleg was last seen active'
  unless: 'container runtime is down'
  subject: node
  severity: critical
  summary: The container runtime answers the kubelet too slowly, so the node is not ready
  why: The kubelet lists all containers every second, and one pass has taken over three minutes. The fault is in the runtime or below it.
  fix: Find what holds up the runtime. Draining the node and restarting the runtime brings it back for now
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  causes:
  - cause: One container or shim hangs, often on a dead NFS mount
    seen: 'not responding|blocked for more than'
    check: for c in $(sudo crictl ps -aq); do sudo timeout 5 crictl inspect $c >/dev/null || echo $c; done
    fix: Repair the mount and remove that container. A process in state D may need a reboot
  - cause: The node is overloaded in CPU, memory or disk I/O
    check: vmstat 1 5
    fix: Set kubeReserved and systemReserved, give pods requests and limits, or use a faster disk
  - cause: Thousands of dead containers make each pass slow
    check: sudo crictl ps -aq | wc -l
    fix: Delete finished pods, and set ttlSecondsAfterFinished on Jobs
  source: kubernetes/kubernetes pkg/kubelet/pleg/generic.go (v1.20)
  fires:
  - 'KubeletNotReady: PLEG is not healthy: pleg was last seen active 3m12.4s ago; threshold is 3m0s'
  quiet:
  - 'KubeletNotReady: [container runtime is down, PLEG is not healthy: pleg was last seen active 3m2s ago; threshold is 3m0s]'
  - '"Skipping pod synchronization" err="[container runtime status check may not have completed yet, PLEG is not healthy: pleg has yet to be successful]"'

- code: kubelet.runtime-socket
  match: '(?:validate service connection|[Ff]ailed to run Kubelet|failed to create kubelet|container runtime is not running|connect to the container runtime).*dial unix (?P<socket>/[\w./-]+)'
  reason: runtime-down
  subject: node
  severity: critical
  summary: Nothing answers on the container runtime's socket {{ captures.socket }}
  why: The runtime is stopped or not installed, or the endpoint names another runtime's socket. The dockershim socket has not existed since 1.24.
  fix: Start and enable the runtime, and read its journal if it fails. Set containerRuntimeEndpoint (--cri-socket for kubeadm, runtime-endpoint in /etc/crictl.yaml) to its socket, such as unix:///run/containerd/containerd.sock
  verify: sudo crictl info
  source: kubernetes/kubernetes cmd/kubeadm (as built for v1.34.3)
  fires:
  - 'failed to run Kubelet: validate service connection: validate CRI v1 runtime API for endpoint "unix:///run/containerd/containerd.sock": rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial unix /run/containerd/containerd.sock: connect: no such file or directory"'
  quiet:
  - '"Validated CRI v1 runtime API"'

- code: kubelet.node-name-mismatch
  match: '(?:node \\*"[^"\\]+\\*" (?:is not allowed to modify|cannot modify) node|can only access node lease with the same name as the requesting node)'
  subject: node
  severity: critical
  summary: The kubelet's node name differs from the name in its credentials
  why: A kubelet may change only the Node that its identity system:node:NAME names. The host name changed after the join, or a cloud provider or --hostname-override gives another name.
  fix: Restore the old host name, or set --hostname-override to it. To rename a node, drain it, delete it and join it again
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes plugin/pkg/admission/noderestriction/admission.go (v1.20)
  fires:
  - '"Unable to register node with API server" err="nodes \"w2\" is forbidden: node \"worker-2\" is not allowed to modify node \"w2\""'
  quiet:
  - '"Successfully registered node" node="w2"'

- code: kubelet.not-registered
  match: 'Unable to register node.*(?:connection refused|i/o timeout|no route to host|no such host|network is unreachable)'
  subject: node
  summary: The kubelet cannot reach the API server to register its node
  why: The many "node not found" lines only follow from this. On a control-plane node it is normal for the first minute, until the API server's static pod is up.
  fix: Find why the address in /etc/kubernetes/kubelet.conf does not answer
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  causes:
  - cause: The API server or etcd container exits
    seen: 'CrashLoopBackOff.*(?:kube-apiserver|etcd)'
    check: sudo crictl ps -a --name 'kube-apiserver|etcd'
    fix: Read that container's log with crictl logs
  - cause: The control plane's address has changed, or a firewall or load balancer does not pass port 6443
    seen: 'no route to host'
    check: 'sudo grep server: /etc/kubernetes/kubelet.conf'
    fix: Restore the address and make it static, or open TCP 6443
  source: kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go (v1.20)
  fires:
  - '"Unable to register node with API server" err="Post \"https://10.0.0.10:6443/api/v1/nodes\": dial tcp 10.0.0.10:6443: connect: connection refused" node="cp1"'
  quiet:
  - '"Attempting to register node" node="cp1"'

- code: kubelet.unauthorized
  match: 'Unable to register node.*(?:Unauthorized|system:anonymous)'
  subject: node
  severity: critical
  summary: The API server does not accept the kubelet's credentials
  why: The node reaches the API server, but is nobody that the cluster knows.
  fix: Give the node an identity of this cluster
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  causes:
  - cause: On EKS, the node's IAM role is not mapped
    seen: '\.compute\.internal|\.ec2\.internal'
    check: aws eks list-access-entries --cluster-name FILL_IN_CLUSTER
    fix: Create an access entry of type EC2_LINUX for the role, or add it to mapRoles in aws-auth. Use the role's ARN without a path, not the instance profile's
  - cause: Its certificate has expired, or is from an earlier cluster
    check: sudo openssl x509 -noout -enddate -issuer -in /var/lib/kubelet/pki/kubelet-client-current.pem
    fix: Join the node again with a new token
  source: kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go (v1.20)
  fires:
  - '"Unable to register node with API server" err="Unauthorized" node="ip-10-0-1-5.ec2.internal"'
  quiet:
  - '"Node was previously registered" node="w1"'

- code: kubelet.reserved-label
  match: 'unknown ''kubernetes\.io'' or ''k8s\.io'' labels specified with --node-labels'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet may not give its node a label in kubernetes.io
  why: A node must not choose its own role, so labels such as node-role.kubernetes.io/worker are refused in --node-labels.
  fix: Remove the label from --node-labels. Set it afterwards with kubectl label node, or use the prefix node.kubernetes.io/
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes cmd/kubelet/app/options/options.go (v1.20)
  fires:
  - 'failed to validate kubelet flags: unknown ''kubernetes.io'' or ''k8s.io'' labels specified with --node-labels: [node-role.kubernetes.io/worker]'
  quiet:
  - 'FLAG: --node-labels="node.kubernetes.io/pool=web"'

- code: kubelet.cpu-manager-checkpoint
  match: '(?i)please drain this node and delete the (?P<manager>CPU|memory) manager checkpoint file'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet's saved {{ captures.manager }} manager state does not fit its settings
  why: The manager's policy, the reserved resources or the machine's CPUs or memory changed since the checkpoint was written.
  fix: Drain the node, delete the file that the message names (cpu_manager_state or memory_manager_state in /var/lib/kubelet), and restart the kubelet
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/cm/cpumanager/state/state_checkpoint.go (v1.20)
  fires:
  - 'could not restore state from checkpoint: configured policy "static" differs from state checkpoint policy "none", please drain this node and delete the CPU manager checkpoint file "/var/lib/kubelet/cpu_manager_state" before restarting Kubelet'
  quiet:
  - '"Starting CPU manager" policy="none"'

- code: kubelet.kernel-defaults
  match: '(?i)invalid kernel flag: (?P<flag>[\w/]+), expected value: (?P<want>\d+)'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet needs the kernel setting {{ captures.flag }} to be {{ captures.want }}
  why: With protectKernelDefaults, as hardening profiles set it, the kubelet checks kernel settings and does not change them.
  fix: Set vm.overcommit_memory=1, vm.panic_on_oom=0, kernel.panic=10, kernel.panic_on_oops=1 and any other that the message names in /etc/sysctl.d, then run sysctl --system
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/cm/container_manager_linux.go (v1.20)
  fires:
  - '"Failed to start ContainerManager" err="invalid kernel flag: vm/overcommit_memory, expected value: 1, actual value: 0"'
  quiet:
  - 'Updating kernel flag: vm/overcommit_memory, expected value: 1, actual value: 0'

- code: kubelet.inside-container
  match: 'open /dev/kmsg: (?:no such file|operation not permitted|permission denied)|Failed to start ContainerManager.{0,60}open /proc/sys/'
  unless: 'disabling OOM events|running in UserNS'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet runs in a container that hides the kernel from it
  why: An LXC or rootless container has no /dev/kmsg and a read-only /proc/sys.
  fix: Use a virtual machine, or turn on the feature gate KubeletInUserNamespace. Giving the container /dev/kmsg and a writable /proc/sys works too, but weakens its isolation from the host
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: https://github.com/k0sproject/k0s/issues/744
  fires:
  - 'failed to run Kubelet: failed to create kubelet: open /dev/kmsg: no such file or directory'
  quiet:
  - 'Could not configure a source for OOM detection, disabling OOM events: open /dev/kmsg: no such file or directory'
  - 'Started reading /dev/kmsg'

- code: kubelet.cgroup-v1
  match: 'kubelet is configured to not run on a host using cgroup v1|ERROR SystemVerification\]: cgroups v1 support is deprecated'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet refuses a host that uses cgroup v1
  why: failCgroupV1 is true by default from Kubernetes 1.35 on.
  fix: Boot with systemd.unified_cgroup_hierarchy=1, or move to a newer operating system. Until then, set failCgroupV1 to false in the kubelet's configuration
  verify: stat -fc %T /sys/fs/cgroup
  source: kubernetes/kubernetes cmd/kubelet (as built for v1.34.3)
  fires:
  - 'failed to validate kubelet configuration, error: kubelet is configured to not run on a host using cgroup v1. cgroup v1 support is unsupported'
  quiet:
  - 'CgroupV1: cgroup v1 support is in maintenance mode, please migrate to cgroup v2'

- code: kubelet.cgroup-controller-missing
  match: '(?i)failed to find memory cgroup|missing required cgroups: \w+|Following Cgroup subsystem not mounted|failed to find cpuset cgroup'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kernel does not offer a cgroup controller that the kubelet needs
  why: Raspberry Pi OS and some other small systems boot with the memory controller off. In a container or without root, the controller may not be delegated.
  fix: Add cgroup_enable=cpuset cgroup_enable=memory cgroup_memory=1 to the one line of /boot/firmware/cmdline.txt (/boot/cmdline.txt on older systems, GRUB_CMDLINE_LINUX elsewhere), and reboot
  verify: cat /sys/fs/cgroup/cgroup.controllers
  source: kubernetes/kubernetes pkg/kubelet/cm/container_manager_linux.go (v1.20)
  fires:
  - 'level=fatal msg="failed to find memory cgroup (v2)"'
  - '[ERROR SystemVerification]: missing required cgroups: memory'
  quiet:
  - '[WARNING SystemVerification]: missing optional cgroups: hugetlb'

- code: kubelet.rootfs-info
  match: 'failed to get rootfs info: (?:failed to get (?:device|mount point) for dir|cannot find filesystem info)'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet cannot tell which device holds its directory
  why: /var/lib/kubelet is on btrfs, ZFS, an overlay or a RAM disk whose device the kubelet cannot see, often because the node is itself a container.
  fix: Put /var/lib/kubelet on ext4 or XFS. With kind, pass the device into the node with extraMounts
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes-sigs/kind site/content/docs/user/known-issues.md
  fires:
  - '"Failed to start ContainerManager" err="failed to get rootfs info: failed to get device for dir \"/var/lib/kubelet\": could not find device with major: 0, minor: 40 in cached partitions map"'
  quiet:
  - 'Unable to update rootfs info: unable to find data in memory cache'

- code: kubelet.image-gc-failed
  match: '(?i)failed to garbage collect required amount of images'
  reason: node-pressure
  subject: node
  summary: The node's disk is filling, and deleting unused images does not free enough
  why: Use is above imageGCHighThresholdPercent (85 by default), and the space is held by images in use, logs, emptyDir volumes or files outside Kubernetes. Evictions come next.
  fix: Find what is large under /var/lib/containerd, /var/lib/kubelet and /var/log, and remove it or enlarge the disk. Set ephemeral-storage limits on pods that write much
  verify: sleep 120 && found=$(sudo journalctl -u kubelet --since=-1min) && ! printf '%s\n' "$found" | grep -iF -e 'failed to garbage collect required amount of images'
  source: kubernetes/kubernetes pkg/kubelet/images/image_gc_manager.go (v1.20)
  fires:
  - 'FreeDiskSpaceFailed: Failed to garbage collect required amount of images. Attempted to free 4210 bytes, but only found 0 bytes eligible to free.'
  quiet:
  - '"Image garbage collection succeeded"'

- code: kubelet.image-capacity-zero
  match: 'invalid capacity 0 on image filesystem'
  severity: info
  summary: The kubelet had no disk figures yet when it started
  why: It asks once before its first statistics are in. Nearly every kubelet says this at each start, and it does not explain a node that is not ready.
  fix: 'Nothing to do, unless it repeats while the kubelet keeps running. If it comes every few seconds, the kubelet is restarting: read its last lines before each exit'
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/images/image_gc_manager.go (v1.20)
  fires:
  - 'InvalidDiskCapacity: invalid capacity 0 on image filesystem'
  quiet:
  - 'Disk usage on image filesystem is over the high threshold'

- code: kubelet.nameserver-limit
  match: 'Nameserver limits (?:were )?exceeded'
  severity: info
  summary: The node lists more than three name servers, so pods get the first three
  why: The resolver library reads only three. DNS works as long as those answer.
  fix: To silence it, keep three name servers in the node's resolv.conf, or point the kubelet's resolvConf at a shorter file
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/network/dns/dns.go (v1.20)
  fires:
  - 'DNSConfigForming: Nameserver limits were exceeded, some nameservers have been omitted, the applied nameserver line is: 10.0.0.2 1.1.1.1 8.8.8.8'
  quiet:
  - 'nameserver 10.96.0.10'

- code: kubelet.container-already-gone
  match: '(?:ContainerStatus from runtime service failed|DeleteContainer returned error).*(?:NotFound|not found)'
  severity: info
  summary: The kubelet asked about a container that was already removed
  why: Two clean-up steps raced after a pod was deleted. Healthy nodes print this.
  fix: Nothing to do
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/pod_container_deletor.go (v1.20)
  fires:
  - '"ContainerStatus from runtime service failed" err="rpc error: code = NotFound desc = an error occurred when try to find container \"ab12\": not found"'
  quiet:
  - '"ContainerStatus from runtime service failed" err="rpc error: code = DeadlineExceeded desc = context deadline exceeded"'

- code: kubelet.orphaned-pod-directory
  match: '(?i)orphaned pod \S+ found, but'
  subject: node
  severity: info
  summary: The kubelet cannot remove the directory of a pod that is gone
  why: A volume was not cleaned up, usually after a hard reboot. It only fills the log.
  fix: Check with findmnt that nothing is mounted under /var/lib/kubelet/pods/UID, and only then remove that directory. Removing it while a volume is mounted deletes the volume's data
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/kubelet_pods.go (v1.20)
  fires:
  - 'orphaned pod "3f2a" found, but error not a directory occurred when trying to remove the volumes dir'
  quiet:
  - '"Cleaned up orphaned pod volumes dir" podUID="3f2a"'

- code: kubelet.cluster-dns-unset
  match: 'kubelet does not have ClusterDNS IP configured'
  subject: node
  summary: The kubelet does not know the cluster's DNS address, so pods cannot look up Services
  why: clusterDNS is empty in the kubelet's configuration, and pods get the node's resolver instead.
  fix: Set clusterDNS to the address of the kube-dns Service and clusterDomain to cluster.local, restart the kubelet, and recreate the pods. On MicroK8s, run microk8s enable dns
  verify: kubectl exec -n {{ subject.namespace }} {{ pod }} -- cat /etc/resolv.conf
  source: kubernetes/kubernetes pkg/kubelet/network/dns/dns.go (v1.20)
  fires:
  - 'MissingClusterDNS: kubelet does not have ClusterDNS IP configured and cannot create Pod using "ClusterFirst" policy. Falling back to "Default" policy.'
  quiet:
  - 'FLAG: --cluster-dns="[10.96.0.10]"'

- code: kubelet.resolv-conf-missing
  match: 'open (?P<file>/run/systemd/resolve/resolv\.conf|/etc/resolv\.conf): no such file'
  needs: '(?i)sandbox|kubelet'
  subject: node
  severity: critical
  summary: The kubelet's resolvConf names {{ captures.file }}, which this node lacks
  why: systemd-resolved is stopped or not installed here. kubeadm may have copied the setting from a node that has it.
  fix: Start systemd-resolved, or set resolvConf to a file that exists in /var/lib/kubelet/config.yaml and restart the kubelet
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: https://github.com/labring/sealos/issues/1620
  fires:
  - 'Failed to create pod sandbox: open /run/systemd/resolve/resolv.conf: no such file or directory'
  quiet:
  - 'FLAG: --resolv-conf="/run/systemd/resolve/resolv.conf"'

- code: kubelet.serving-certificate-pending
  match: 'no serving certificate available for the kubelet|:10250\S* remote error: tls: internal error|error dialing backend: remote error: tls: internal error'
  reason: certificate
  subject: node
  summary: The kubelet has no serving certificate, so logs, exec and metrics fail
  why: With serverTLSBootstrap, the kubelet waits for its kubernetes.io/kubelet-serving request to be approved, and Kubernetes does not approve those by itself.
  fix: Check that the pending requests come from your nodes, and approve them with kubectl certificate approve. Run an approver for later renewals. On EKS, check that the node's role is mapped once, to system:node:EC2PrivateDNSName
  verify: found=$(kubectl get csr --no-headers) && ! printf '%s\n' "$found" | grep Pending
  source: kubernetes/kubernetes pkg/kubelet/kubelet.go (v1.20)
  fires:
  - 'http: TLS handshake error from 10.0.0.5:41122: no serving certificate available for the kubelet'
  - 'Error from server: Get "https://10.0.0.7:10250/containerLogs/a/b/c": remote error: tls: internal error'
  quiet:
  - 'http: TLS handshake error from 10.0.0.5:41122: EOF'

- code: kubelet.run-as-root
  match: 'container has runAsNonRoot and image will run as root|container''s runAsUser breaks non-root policy'
  severity: critical
  summary: must not run as root, and its user is root
  why: runAsNonRoot is true, while runAsUser is 0 or the image has no USER other than root.
  fix: Set securityContext.runAsUser to a number other than 0 that the image can run as, or use the image's unprivileged variant
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kuberuntime/security_context_others.go (v1.20)
  fires:
  - 'Error: container has runAsNonRoot and image will run as root (pod: "web_shop", container: web)'
  quiet:
  - 'must set securityContext.runAsNonRoot=true'

- code: kubelet.non-numeric-user
  match: 'image has non-numeric user \((?P<user>[^)]+)\)'
  severity: critical
  summary: has runAsNonRoot, and its image gives the user {{ captures.user }} by name
  why: The kubelet can prove that a user is not root only from a number.
  fix: Set securityContext.runAsUser to that user's numeric ID, or write USER with a number in the Dockerfile
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kuberuntime/security_context_others.go (v1.20)
  fires:
  - 'container has runAsNonRoot and image has non-numeric user (node), cannot verify user is non-root'
  quiet:
  - 'running as user node (1000)'

- code: kubelet.sysctl-forbidden
  match: 'forbidden sysctl: \\*"(?P<name>[\w./-]+)\\*" not (?:allowlisted|whitelisted)'
  severity: critical
  summary: sets the sysctl {{ captures.name }}, which the kubelet does not allow
  why: Only a few sysctls count as safe. The kubelet turns away a pod with any other, and its controller keeps making new ones.
  fix: Remove it from securityContext.sysctls, or add it to allowedUnsafeSysctls on the nodes that should run the pod and keep the pod on those
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/sysctl/whitelist.go (v1.20)
  fires:
  - 'SysctlForbidden: forbidden sysctl: "net.core.somaxconn" not allowlisted'
  quiet:
  - 'Set sysctl ''net/netfilter/nf_conntrack_max'' to 131072'

- code: kubelet.host-path-type
  match: 'hostPath type check failed: (?P<path>\S+) is not a (?P<kind>\w+)'
  severity: critical
  summary: mounts {{ captures.path }} from the node, where it is not a {{ captures.kind }}
  why: The path is missing on this node, or is of another type. With minikube, kind and Docker Desktop the node is a VM or a container, not your computer. A Docker socket does not exist on containerd nodes.
  fix: Create the path on the node, correct hostPath.path, or use the type DirectoryOrCreate. Keep the pod on nodes that have the path
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/volume/hostpath/host_path.go (v1.20)
  fires:
  - 'MountVolume.SetUp failed for volume "sock" : hostPath type check failed: /var/run/docker.sock is not a socket file'
  quiet:
  - 'MountVolume.SetUp succeeded for volume "hostpath"'

- code: kubelet.local-path-missing
  match: 'MountVolume\.NewMounter initialization failed for volume \S+ : path \\*"(?P<path>[^"\\]+)\\*" does not exist'
  severity: critical
  summary: uses a local volume whose path {{ captures.path }} is not on the node
  why: Kubernetes does not create the directory of a local PersistentVolume.
  fix: Create or mount the path on the node that the volume's nodeAffinity names. If the kubelet runs in a container, as on RKE or Talos, add the path to its extra mounts
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/volume/util/operationexecutor/operation_generator.go (v1.20)
  fires:
  - 'MountVolume.NewMounter initialization failed for volume "pv1" : path "/mnt/disks/a" does not exist'
  quiet:
  - 'MountVolume.MountDevice succeeded for volume "pv1"'

- code: kubelet.subpath-failed
  match: 'failed to (?:prepare subPath|create subPath directory) for volumeMount'
  severity: critical
  summary: cannot mount a subPath of its volume
  why: 'The kubelet could not create or bind the subPath: the volume is read-only or squashes root, its mount has gone stale, or the ConfigMap behind it changed under a restarting container.'
  fix: Delete the pod so that its mounts are made anew. If it fails again, create the directory on the volume, and read the kubelet's journal for the exact error
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kubelet_pods.go (v1.20)
  fires:
  - 'Error: failed to prepare subPath for volumeMount "data" of container "app"'
  quiet:
  - 'Cleaning up subpath mounts for volume data'

- code: kubelet.slow-ownership-change
  match: 'Setting volume ownership for \S+ (?:and fsGroup set|is taking longer than expected)'
  summary: waits while the kubelet changes the owner of every file on its volume
  why: With fsGroup, the kubelet walks the whole volume at each mount. With many files that takes longer than the mount's time limit.
  fix: Set securityContext.fsGroupChangePolicy to OnRootMismatch, and let the first pass finish
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/volume/volume_linux.go (v1.20)
  fires:
  - 'Setting volume ownership for /var/lib/kubelet/pods/a/volumes/x/mount is taking longer than expected, consider using OnRootMismatch'
  quiet:
  - 'Skipping permission and ownership change for volume'

- code: kubelet.object-not-registered
  match: 'object \\*"[^"\\]+\\*"/\\*"[^"\\]+\\*" not registered'
  severity: info
  summary: The kubelet tried a mount for a pod that it was not tracking at that moment
  why: This happens as a pod ends, or while the node's network is not ready. The ConfigMap or Secret is not missing.
  fix: Nothing to do if the pod ran. If it stays in ContainerCreating, look at the node's network plugin
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/util/manager/cache_based_manager.go (v1.20)
  fires:
  - 'MountVolume.SetUp failed for volume "kube-api-access-x" : object "shop"/"kube-root-ca.crt" not registered'
  quiet:
  - 'MountVolume.SetUp failed for volume "c" : configmap "app" not found'

- code: kubelet.cache-sync-timeout
  match: 'failed to sync (?:configmap|secret) cache: timed out waiting for the condition'
  severity: info
  summary: The kubelet did not get a ConfigMap or Secret from the API server within a second
  why: This is common when many pods start at once, and the kubelet tries again.
  fix: Nothing to do if the pod started. If it goes on for minutes, check the node's connection to the API server, and the API server's load
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/util/manager/watch_based_manager.go (v1.20)
  fires:
  - 'MountVolume.SetUp failed for volume "c" : failed to sync configmap cache: timed out waiting for the condition'
  quiet:
  - 'Caches are synced for service config'

- code: kubelet.post-start-hook
  match: 'FailedPostStartHook|PostStartHookError'
  severity: critical
  summary: is killed because its postStart hook fails
  why: The hook starts at the same moment as the main process, so it often runs before the server is up. Any exit status but 0 kills the container.
  fix: Make lifecycle.postStart wait and retry, or move the work to an init container or the entry point. Send its output to /proc/1/fd/1 to see it in the log
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/events/event.go (v1.20)
  fires:
  - 'FailedPostStartHook: PostStartHook failed'
  quiet:
  - '[+]poststarthook/start-informers ok'

- code: kubelet.invalid-image-name
  match: 'couldn''t parse image (?:reference|name) \\*"(?P<image>[^"]*?)\\*": invalid (?:reference format|checksum)'
  severity: critical
  summary: names an image that is not a valid reference
  why: The name has capitals, a space, https://, an empty tag, or a variable that nothing replaced. Kubernetes expands no variables in image.
  fix: Write the image as registry/name:tag, with the name in lower case. Check what the template or pipeline put there
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/dockershim/libdocker/helpers.go (v1.20)
  fires:
  - 'InspectFailed: Failed to apply default image tag "app:${TAG}": couldn''t parse image reference "app:${TAG}": invalid reference format'
  quiet:
  - 'Successfully pulled image "app:1"'

- code: kubelet.pull-qps
  match: 'pull QPS exceeded'
  summary: The kubelet holds back image pulls because too many began at once
  why: It allows registryPullQPS pulls a second (5) with a burst of registryBurst (10). The registry is not at fault, and the pull is tried again.
  fix: Raise registryPullQPS and registryBurst in the kubelet's configuration, or use imagePullPolicy IfNotPresent
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/images/helpers.go (v1.20)
  fires:
  - 'Failed to pull image "app:1": pull QPS exceeded'
  quiet:
  - 'FLAG: --registry-qps="5"'

- code: kubelet.device-not-healthy
  match: 'Allocate failed due to (?:no healthy devices present|requested number of devices unavailable)'
  summary: was turned away because its device was not available on the node
  why: After a reboot or a kubelet restart, the pod was admitted before the device plugin had registered, or a device has failed. Such a pod is never tried again.
  fix: Check that the device plugin runs on the node and reports its devices, then delete the failed pod
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes cmd/kubelet (as built for v1.34.3)
  fires:
  - 'UnexpectedAdmissionError: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices nvidia.com/gpu, which is unexpected'
  quiet:
  - '"Got registration request from device plugin with resource" resourceName="nvidia.com/gpu"'

- code: kubelet.topology-affinity
  match: 'Resources cannot be allocated with Topology locality'
  summary: does not fit on one NUMA node, as the kubelet's topology policy demands
  why: The scheduler counts the whole machine and does not know the policy, so it can keep choosing a node that refuses the pod.
  fix: Ask for no more CPUs, memory and devices than one NUMA node has free, or set topologyManagerPolicy to best-effort
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/cm/topologymanager/scope.go (v1.20)
  fires:
  - 'TopologyAffinityError: Resources cannot be allocated with Topology locality'
  quiet:
  - '"Topology Admit Handler" podName="web"'

- code: kubelet.static-pod-invalid
  match: 'Could not process manifest file|Can''t process manifest file'
  subject: node
  summary: The kubelet cannot read a static pod's manifest, so that pod does not run
  why: A file in /etc/kubernetes/manifests is not a valid Pod, usually after an edit by hand. If it is the API server's, kubectl stops working and no container is left to show a log.
  fix: Correct the line or field that the message names. Keep backup copies outside that directory, since the kubelet reads every file in it
  verify: sudo crictl ps
  source: kubernetes/kubernetes cmd/kubelet (as built for v1.34.3)
  fires:
  - '"Could not process manifest file" err="/etc/kubernetes/manifests/kube-apiserver.yaml: couldn''t parse as pod(yaml: line 18: did not find expected key), please check config file"'
  quiet:
  - '"Adding static pod path" path="/etc/kubernetes/manifests"'

- code: kubelet.node-ip-not-local
  match: 'node IP: \\*"(?P<ip>[^"\\]+)\\*" not found in the host''s network interfaces'
  subject: node
  summary: The kubelet's --node-ip {{ captures.ip }} is not an address of this machine
  why: The machine's address changed, often by DHCP, or the flag names a NAT address.
  fix: Give the machine that address for good, or correct --node-ip in /etc/default/kubelet or /var/lib/kubelet/kubeadm-flags.env
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go (v1.20)
  fires:
  - 'failed to validate nodeIP: node IP: "10.0.0.9" not found in the host''s network interfaces'
  quiet:
  - '"Successfully retrieved node IP(s)" IPs=["10.0.0.9"]'

- code: kubelet.apparmor-profile
  match: 'Cannot enforce AppArmor: |apparmor profile not found'
  severity: critical
  summary: asks for an AppArmor profile that the node cannot apply
  why: Kubernetes does not load profiles. The named one is not loaded on this node, or AppArmor is off there.
  fix: Load the profile with apparmor_parser on every node that may run the pod, or set appArmorProfile.type to RuntimeDefault
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/lifecycle/handlers.go (v1.20)
  fires:
  - 'Cannot enforce AppArmor: profile "k8s-nginx" is not loaded'
  quiet:
  - 'kubelet is posting ready status. AppArmor enabled'

- code: kubelet.system-oom
  match: 'System OOM encountered'
  reason: node-pressure
  subject: node
  summary: The node ran out of memory, and the kernel killed a process
  why: Memory ran out faster than the kubelet could evict pods. Pods use far more than they request, or too little is reserved for the system.
  fix: Give the large pods memory requests near their real use, and limits. Set systemReserved, kubeReserved and a higher evictionHard memory.available
  verify: kubectl top node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/oom/oom_watcher_linux.go (v1.20)
  fires:
  - 'SystemOOM: System OOM encountered, victim process: java, pid: 4121'
  quiet:
  - '"Starting OOM watcher"'

- code: kubelet.node-not-found
  match: '\\*"Error getting node\\*" err=\\*"node \\*"[^"\\]+\\*" not found|kubelet\.go:\d+\] node \\*"[^"\\]+\\*" not found|failed to get node info: node \\*"[^"\\]+\\*" not found'
  subject: node
  summary: The kubelet has not been able to register its node
  why: This line only says that the Node is not in the kubelet's cache. It is normal for the first moments, and hides the real error when it goes on.
  fix: 'Read the journal without it, and look for "Unable to register node" or a failing sandbox: journalctl -u kubelet | grep -v ''not found'''
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  causes:
  - cause: The API server is not up or cannot be reached
    seen: ':6443: (?:connect|i/o)'
    check: sudo crictl ps -a --name 'kube-apiserver|etcd'
    fix: On a control-plane node, read the log of the container that exits, and check the advertised address. Elsewhere, open TCP 6443
  - cause: Its credentials have expired or are refused
    seen: 'Unauthorized|certificate has expired|system:anonymous'
    check: sudo kubeadm certs check-expiration
    fix: Renew the certificates and kubelet.conf
  - cause: The host name has changed, or the Node was deleted
    seen: 'is not allowed to modify node'
    check: hostname; kubectl get nodes
    fix: Restore the name, and restart the kubelet so that it registers again
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/listers/core/v1/node.go (v1.20)
  fires:
  - 'E0301 kubelet.go:2448] "Error getting node" err="node \"cp1\" not found"'
  quiet:
  - 'Error from server (NotFound): nodes "cp1" not found'

- code: kubelet.ca-of-other-cluster
  match: '(?:Unable to register node|cannot create certificate signing request|Failed to ensure lease exists).*x509: certificate signed by unknown authority'
  reason: certificate
  subject: node
  severity: critical
  summary: The kubelet does not trust the API server's certificate
  why: Its kubeconfig has the CA of an earlier cluster, or HTTPS_PROXY sends its requests through a proxy that inspects TLS.
  fix: Put the API server in NO_PROXY. If the control plane was made again, run kubeadm reset on this worker and join it again
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes staging/src/k8s.io/client-go/util/certificate/csr/csr.go (v1.20)
  fires:
  - '"Unable to register node with API server" err="Post \"https://10.0.0.10:6443/api/v1/nodes\": x509: certificate signed by unknown authority"'
  quiet:
  - '"Starting certificate rotation controller"'

- code: kubelet.lease-not-renewed
  match: '(?:Failed to update lease|failed to update node lease|Error updating node status, will retry).*(?:Client\.Timeout exceeded|context deadline exceeded|use of closed network connection|client connection lost)'
  subject: node
  summary: The kubelet's heartbeats do not reach the API server in time
  why: After about 40 seconds without one, the node is marked NotReady. If many nodes say this, the control plane is slow; if one does, its network or its load is at fault.
  fix: Check the node's CPU, memory and route to the API server, and any load balancer in between. If the line says "closed network connection" and never clears, restart the kubelet and upgrade it
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go (v1.20)
  fires:
  - '"Failed to update lease" err="Put \"https://api:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/w1?timeout=10s\": context deadline exceeded"'
  quiet:
  - '"Failed to update lease" err="Operation cannot be fulfilled on leases.coordination.k8s.io \"w1\""'

- code: kubelet.reservation-too-large
  match: '(?i)invalid Node Allocatable configuration'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: The kubelet reserves more than the machine has
  why: kubeReserved, systemReserved and the hard eviction threshold together are above the node's capacity for the resource in the message.
  fix: Lower them in the kubelet's configuration, or use a larger machine
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/cm/node_container_manager_linux.go (v1.20)
  fires:
  - '"Failed to start ContainerManager" err="invalid Node Allocatable configuration. Resource \"memory\" has a reservation of 4Gi but capacity of 2Gi. Expected capacity >= reservation."'
  quiet:
  - 'NodeAllocatableEnforced: Updated Node Allocatable limit across pods'

- code: kubelet.checkpoint-corrupt
  match: 'checkpoint is corrupted'
  unless: 'checkpoint file'
  reason: kubelet-down
  subject: node
  severity: critical
  summary: A checkpoint file of the kubelet is damaged
  why: It was cut short by a power loss or a full disk, or was written by another version.
  fix: Drain the node, move the file aside (under /var/lib/kubelet, often device-plugins/kubelet_internal_checkpoint), and restart the kubelet
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/checkpointmanager/errors/errors.go (v1.20)
  fires:
  - '"Failed to start ContainerManager" err="checkpoint is corrupted"'
  quiet:
  - '"Restored checkpoint"'

- code: kubelet.too-many-containers
  match: '(?:ListPodSandbox|ListContainers|GenericPLEG).*received message larger than max'
  subject: node
  severity: critical
  summary: The node has so many dead containers that the runtime's list no longer fits in one reply
  why: The kubelet cannot list them, so it cannot clean them up either. Jobs that run very often are the usual source.
  fix: Remove exited containers and sandboxes with the runtime's own tool (ctr -n k8s.io, or docker container prune), or replace the node. Limit the history of CronJobs
  verify: systemctl is-active kubelet && kubectl wait node {{ node }} --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/cri/remote/remote_runtime.go (v1.20)
  fires:
  - '"ListPodSandbox with filter from runtime service failed" err="rpc error: code = ResourceExhausted desc = grpc: received message larger than max (16794825 vs. 16777216)"'
  quiet:
  - 'grpc: received message larger than max (5000000 vs. 4194304)'

- code: kubelet.statistics-missing
  match: 'Failed to get system container stats|unable to find data in memory cache'
  severity: info
  summary: The kubelet lacks statistics for a cgroup
  why: This is usual just after a start, or when the kubelet's and the runtime's units have no accounting. Pods are not affected.
  fix: If it repeats, set CPUAccounting=true and MemoryAccounting=true in the kubelet's systemd unit
  verify: systemctl is-active kubelet && kubectl get node {{ node }}
  source: kubernetes/kubernetes pkg/kubelet/server/stats/summary_sys_containers.go (v1.20)
  fires:
  - 'Failed to get system container stats for "/system.slice/kubelet.service": failed to get cgroup stats'
  quiet:
  - 'Failed to start ContainerManager'

- code: kubelet.node-shutdown
  match: 'Pod was terminated in response to imminent node shutdown|Pod was rejected(?::| as) the node is shutting down'
  severity: info
  summary: The pod was stopped because its node shut down
  why: This is how a reboot or the loss of a Spot machine looks. Its controller has made a new pod, and this one stays listed as failed.
  fix: Delete the failed pods if they are in the way. Keep workloads that must not be interrupted off Spot nodes
  verify: kubectl get pods -n {{ subject.namespace }}
  source: kubernetes/kubernetes cmd/kubelet (as built for v1.34.3)
  fires:
  - 'Terminated: Pod was terminated in response to imminent node shutdown.'
  quiet:
  - '"Shutdown manager detected new shutdown event"'

- code: kubelet.pre-stop-hook
  match: 'FailedPreStopHook'
  summary: has a preStop hook that fails, so it is stopped without its pause
  why: The hook's program is not in the image, as sleep and sh are not in distroless ones, or it outlasts terminationGracePeriodSeconds. Requests may be cut off during rollouts.
  fix: Use a program that the image has, or the built-in action lifecycle.preStop.sleep (1.30 and later), and make the grace period longer than the hook
  verify: kubectl get events -n {{ subject.namespace }} --field-selector reason=FailedPreStopHook
  source: kubernetes/kubernetes pkg/kubelet/events/event.go (v1.20)
  fires:
  - 'FailedPreStopHook: PreStopHook failed'
  quiet:
  - 'Killing: Stopping container web'

- code: kubelet.host-name-too-long
  match: '[Ff]ailed to construct FQDN from pod hostname and cluster domain'
  severity: critical
  summary: has a full host name of more than 64 characters
  why: With setHostnameAsFQDN, the whole name must fit the kernel's limit.
  fix: Shorten the pod's, subdomain's or namespace's name, or turn setHostnameAsFQDN off
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/kubelet/util/util.go (v1.20)
  fires:
  - 'Failed to create pod sandbox: failed to construct FQDN from pod hostname and cluster domain, FQDN a.b.c is too long (64 characters is the max, 70 characters requested)'
  quiet:
  - 'hostname: web-0.web.shop.svc.cluster.local'

- code: kubelet.credential-provider
  match: 'error execing credential provider plugin|plugin binary (?:directory|executable) \S+ did not exist'
  subject: node
  severity: critical
  summary: The kubelet's image credential provider does not work
  why: This program gets the node's login for ECR, ACR or Artifact Registry. From 1.27 on the kubelet has no built-in one for ECR.
  fix: Install the program in --image-credential-provider-bin-dir under the name that --image-credential-provider-config gives, and check that the node's identity may read the registry
  verify: kubectl -n {{ subject.namespace }} wait pods --field-selector status.phase!=Succeeded,status.phase!=Failed --for=condition=Ready --timeout=3m
  source: kubernetes/kubernetes pkg/credentialprovider/plugin/plugin.go (v1.20)
  fires:
  - 'Failed getting credential from external registry credential provider: error execing credential provider plugin ecr-credential-provider for image a: exit status 1'
  quiet:
  - 'FLAG: --image-credential-provider-bin-dir="/etc/eks/image-credential-provider"'

- code: kubelet.evicted-for-shortage
  match: 'Message: +The node was low on resource: (?P<resource>ephemeral-storage|memory|inodes|pids)'
  reason: node-pressure
  summary: A pod was evicted, because its node was low on {{ captures.resource }}
  why: The kubelet first evicts the pods that use more than they request. The message names the containers that did, and how much they used.
  fix: Find why those containers use so much. For memory and ephemeral-storage, give them a request and a limit that fit their use. Logs, emptyDir volumes and files written in the container all count as ephemeral-storage
  verify: found=$(kubectl get events -A --field-selector reason=Evicted -o name) && test -z "$found"
  source: kubernetes/kubernetes pkg/kubelet/eviction/helpers.go
  fires: ['Message:  The node was low on resource: ephemeral-storage. Container web was using 14328116Ki, request is 0, has larger consumption of ephemeral-storage.']
  quiet: ['Warning  Evicted  5m  kubelet  The node was low on resource: memory.']

- code: kubelet.must-evict
  match: '[Ee]viction manager: must evict pod\(s\) to reclaim'
  subject: node
  summary: evicts pods, because it is short of disk, memory or process IDs
  why: The node is past an eviction threshold, and removing unused images and containers did not free enough. For disk, the default is under 10% free, or 15% for images, however much that is.
  fix: For ephemeral-storage, find what fills /var/lib/kubelet, /var/lib/containerd and /var/log, or enlarge the disk. For memory, give the largest pods requests and limits that match their use
  verify: sleep 120 && found=$(sudo journalctl -u kubelet --since=-1min) && ! printf '%s\n' "$found" | grep -F 'must evict pod'
  source: https://github.com/kubernetes/minikube/issues/4084
  fires: ['"Eviction manager: must evict pod(s) to reclaim" resourceName="ephemeral-storage"']
  quiet: ['"Eviction manager: able to reduce resource pressure without evicting pods."']
