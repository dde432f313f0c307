//! This is the list of reasons. A finding's code says what is seen, and its reason says why.

use schemars::JsonSchema;
use serde::Serialize;

macro_rules! reasons {
    ($($area:literal { $($name:ident $id:literal $meaning:literal)+ })+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
        pub enum Reason {
            $($(#[serde(rename = $id)] $name,)+)+
        }

        const ALL: &[Reason] = &[$($(Reason::$name,)+)+];

        /// In the order of [`Reason`].
        pub const REASONS: &[ReasonEntry] = &[$($(ReasonEntry { id: $id, area: $area, meaning: $meaning },)+)+];
    };
}

/// A reason's manual entry.
#[derive(Debug, Serialize)]
pub struct ReasonEntry {
    /// Public and permanent.
    pub id: &'static str,
    pub area: &'static str,
    pub meaning: &'static str,
}

impl Reason {
    pub fn named(id: &str) -> Option<Self> {
        ALL.iter().copied().find(|reason| reason.as_str() == id)
    }

    pub fn as_str(self) -> &'static str {
        REASONS[self as usize].id
    }
}

reasons! {
    "Admission" {
        QuotaCpu "quota-cpu" "A ResourceQuota has too little CPU left for a new pod"
        QuotaMemory "quota-memory" "A ResourceQuota has too little memory left for a new pod"
        QuotaPods "quota-pods" "A ResourceQuota allows no more pods"
        QuotaServices "quota-services" "A Service that is needed does not exist, and a ResourceQuota allows no more Services"
        QuotaStorage "quota-storage" "A claim that is needed does not exist, and a ResourceQuota has no room for it"
        ServiceAccountMissing "service-account-missing" "The pods name a ServiceAccount that does not exist"
        PodSecurity "pod-security" "The namespace's Pod Security level forbids the pods"
        LimitRange "limit-range" "A LimitRange forbids the pods' requests or limits"
        WebhookDown "webhook-down" "An admission webhook does not answer, so the API server refuses the request"
        WebhookDenied "webhook-denied" "An admission webhook or policy refuses the request"
    }
    "Scheduling" {
        NodeSelector "node-selector" "No node has the labels that the pod's nodeSelector asks for"
        NodeAffinity "node-affinity" "No node meets the pod's required node affinity"
        PodAntiAffinity "pod-anti-affinity" "Each node that would do has a pod that this one must stay away from"
        PodAffinity "pod-affinity" "The pod must run near pods that are on no node that it may use"
        TopologySpread "topology-spread" "Each node that would do breaks a topology spread constraint"
        Taint "taint" "The nodes that the pod is meant for have a taint that it does not tolerate"
        NodeCordoned "node-cordoned" "The nodes that the pod is meant for are cordoned"
        InsufficientCpu "insufficient-cpu" "No node that would do has room for the pod's CPU request"
        InsufficientMemory "insufficient-memory" "No node that would do has room for the pod's memory request"
        InsufficientResource "insufficient-resource" "No suitable node has room for another pod, or enough of a GPU, local storage or another resource"
        HostPort "host-port" "The pod's host port is taken on each node that would do"
    }
    "Storage" {
        ClaimClass "claim-class" "The claim's StorageClass is missing or misspelt, or it names none and there is no default"
        ClaimMissing "claim-missing" "The pod names a claim that does not exist"
        ClaimCapacity "claim-capacity" "The claim asks for more space than the volume that would fit it has"
        ClaimAccessMode "claim-access-mode" "The claim asks for an access mode that the volume does not offer"
        ClaimSelector "claim-selector" "The claim's selector matches no volume"
        VolumeTaken "volume-taken" "The volume is bound to another claim, reserved for one, or released by one"
        VolumeZone "volume-zone" "The volume can be used only from nodes where the pod cannot run"
        VolumeAttached "volume-attached" "The volume is still attached to another node, or in use by another pod"
        Provisioner "provisioner" "The storage driver reports an error, or is not running"
        VolumePermission "volume-permission" "The process is not allowed to use its mounted volume"
        DiskFull "disk-full" "The process has no disk space left"
    }
    "Images and configuration" {
        ImageNotFound "image-not-found" "The registry has no such image or tag"
        ImageDenied "image-denied" "The registry refuses the credentials, or needs some"
        ImageRateLimit "image-rate-limit" "The registry refuses more pulls for now"
        ImageFormat "image-format" "The node cannot use the image: its manifest is too old, or it is for another platform"
        RegistryUnreachable "registry-unreachable" "The node cannot find or reach the registry"
        SecretMissing "secret-missing" "The pods need a Secret that does not exist"
        ConfigMissing "config-missing" "The pods need a ConfigMap that does not exist"
        KeyMissing "key-missing" "A Secret or a ConfigMap lacks a key that the pods need"
    }
    "Probes" {
        LivenessPort "liveness-port" "The liveness probe asks a port on which the container does not listen"
        ReadinessPort "readiness-port" "The readiness probe asks a port on which the container does not listen"
        StartupPort "startup-port" "The startup probe asks a port on which the container does not listen"
        LivenessProtocol "liveness-protocol" "The liveness probe speaks another protocol than the port does"
        ReadinessProtocol "readiness-protocol" "The readiness probe speaks another protocol than the port does"
        LivenessPath "liveness-path" "The liveness probe asks for a path that the server does not have"
        ReadinessPath "readiness-path" "The readiness probe asks for a path that the server does not have"
        LivenessTiming "liveness-timing" "The probe is right, and kills the container before it has had time to start"
    }
    "Processes" {
        MemoryLimit "memory-limit" "The memory limit is too low for the container to run, or to start at all"
        PortInUse "port-in-use" "Another container of the pod, or another process, already listens on the port"
        Command "command" "The command cannot be found or run, or it refuses one of its arguments"
        ConfigInvalid "config-invalid" "The process refuses its configuration"
        Forbidden "forbidden" "RBAC denies a request of the pod's service account"
        Certificate "certificate" "A TLS certificate has expired, or is not trusted"
        LoopbackOnly "loopback-only" "The server listens on 127.0.0.1, where a Service cannot reach it"
    }
    "Dependencies" {
        AddressWrong "address-wrong" "The client uses an address that names no Service, or a port that the Service lacks"
        DependencyCredentials "dependency-credentials" "The server is up, and refuses this client's login"
        DependencyRefused "dependency-refused" "The server serves others, and refuses this client's connection"
        DependencyConnections "dependency-connections" "The server has no connections left for its clients"
        DependencyReadOnly "dependency-read-only" "The server has become read-only, and refuses its clients' writes"
        DnsConfig "dns-config" "The pod's dnsPolicy or dnsConfig goes around the cluster's DNS, which it needs"
        DnsLoop "dns-loop" "CoreDNS forwards queries to itself"
        PolicyIngress "policy-ingress" "A NetworkPolicy keeps clients from reaching the pods"
        PolicyEgress "policy-egress" "A NetworkPolicy keeps the pods from reaching something that they need, such as DNS"
    }
    "Services" {
        Selector "selector" "A selector does not match the pods that it is meant for"
        ServicePort "service-port" "The targetPort is not the pods' port, or the port is not the one that clients use"
        ServiceProtocol "service-protocol" "The Service says UDP for a TCP server, or the reverse"
        ScaledToZero "scaled-to-zero" "The workload has been scaled to no replicas"
    }
    "Ingress" {
        IngressClass "ingress-class" "No controller takes the Ingress or the Gateway, because of its class"
        TlsSecret "tls-secret" "The Secret with the TLS certificate is missing"
        HealthCheck "health-check" "The load balancer's own health check cannot pass"
        RouteNotAccepted "route-not-accepted" "A Gateway or its controller does not accept the route"
    }
    "Load balancers" {
        ControllerMissing "controller-missing" "Nothing that would give the Service an address is installed"
        ControllerOff "controller-off" "The controller is installed, and a setting of its own keeps it from serving the Service"
        ControllerDown "controller-down" "The load balancer's controller is installed, and is not running"
        ServiceClass "service-class" "The Service's class or type annotation is not one that a controller takes"
        PoolMissing "pool-missing" "There is no address pool where the controller looks, or none of the name asked for"
        PoolNamespace "pool-namespace" "The address pool is in another namespace than its controller reads"
        PoolInvalid "pool-invalid" "The controller rejects an address pool's ranges"
        PoolFull "pool-full" "Other Services hold every address of the pools"
        PoolClosed "pool-closed" "The pools' own settings leave the Service out"
        AddressTaken "address-taken" "Another Service holds the requested address, and cannot share it"
        AddressOutsidePools "address-outside-pools" "The requested address is in no pool"
        AdvertisementMissing "advertisement-missing" "Nothing announces the pool's addresses to the network"
        NodesExcluded "nodes-excluded" "No node may take the load balancer's traffic"
    }
    "Clouds" {
        CloudQuota "cloud-quota" "A quota of the cloud account is used up"
        CloudRateLimit "cloud-rate-limit" "The cloud limits how often it may be called"
        CloudPermission "cloud-permission" "A cloud identity lacks a permission, is gone, or has credentials that do not work"
        CloudPolicy "cloud-policy" "A policy of the organisation forbids the request, whoever makes it"
        Stockout "stockout" "The zone has no machines of the type to spare"
        SubnetFull "subnet-full" "A subnet or one of its ranges has no addresses left for new nodes"
        KmsKey "kms-key" "A key in the cloud's key service cannot be used"
    }
    "Nodes" {
        NodeUninitialized "node-uninitialized" "No cloud controller has tied the nodes to its machines"
        KubeletDown "kubelet-down" "The node's kubelet has stopped, or no longer reports"
        RuntimeDown "runtime-down" "The node's container runtime has stopped"
        KubeProxyDown "kube-proxy-down" "kube-proxy has stopped, so the node's pods cannot rely on Service addresses"
        NetworkPlugin "network-plugin" "The node's network plugin is missing or failing"
        PodAddresses "pod-addresses" "There is no free address for a new pod"
        NodePressure "node-pressure" "The node is short of memory, disk space or process IDs"
    }
    "Control plane" {
        SchedulerDown "scheduler-down" "No scheduler is placing pods"
        ControllerManagerDown "controller-manager-down" "The controller manager is not running"
        ApiUnavailable "api-unavailable" "An aggregated API, such as the metrics API, does not answer"
        Finalizer "finalizer" "A finalizer keeps a deleted object from going"
    }
    "Rollouts" {
        RolloutStalled "rollout-stalled" "A rollout has made no progress within its deadline"
        RolloutPaused "rollout-paused" "A rollout is paused while a change is waiting"
        CronBlocked "cron-blocked" "A CronJob does not start its Jobs"
        Budget "budget" "A PodDisruptionBudget allows no eviction"
        AutoscalerMetrics "autoscaler-metrics" "An autoscaler cannot get the metrics that it scales on"
        AutoscalerTarget "autoscaler-target" "An autoscaler names a workload that it cannot find or scale"
        AutoscalerAtMax "autoscaler-at-max" "An autoscaler wants more replicas than its maximum"
    }
    "Load" {
        CpuSaturated "cpu-saturated" "Its CPU use rose and stays high, or it is throttled, without more requests to account for it"
        PacketLoss "packet-loss" "The node's TCP retransmissions rose"
        Latency "latency" "The delay arises in this workload, or in something outside the input that it waits for"
    }
    "Other" {
        Condition "condition" "The object reports that it is not ready, not available, not synced, or degraded"
    }
}
