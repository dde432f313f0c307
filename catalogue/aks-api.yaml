# The error codes of AKS and of the Azure services under it. The rules for the cloud match each error as `AKS NodePool error CODE: MESSAGE`,
# and fill in FILL_IN_CLUSTER, FILL_IN_POOL and the like from the cloud's records. aks.yaml has more of them.
rules:
- code: aks-api.budget-blocks-drain
  match: 'AKS \w+ error .*(?:[Ee]vict.*Too Many Requests|[Dd]isruption ?[Bb]udget|blocked by pdb)'
  reason: budget
  summary: A PodDisruptionBudget does not let a node be drained
  why: AKS tries each eviction until the pool's drain timeout, 30 minutes by default, and then stops with the pool in state Failed.
  fix: Add replicas, repair the pods that are not ready, or loosen the budget that shows 0 allowed disruptions
  verify: kubectl drain {{ node }} --ignore-daemonsets --delete-emptydir-data --dry-run=server --timeout=1m
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/create-upgrade-delete/error-code-poddrainfailure.md
  fires:
  - 'AKS NodePool error UpgradeFailed: Drain node aks-np1-12345678-vmss000000 failed when evicting pod web-1 failed with Too Many Requests error. This is often caused by a restrictive Pod Disruption Budget (PDB) policy.'
  quiet:
  - 'AKS NodePool error UpgradeFailed: pod termination grace period'

- code: aks-api.budget-unsatisfiable
  match: 'UnsatisfiablePDB|has maxunavail\w+ == 0 can''t proceed'
  reason: budget
  summary: A PodDisruptionBudget can never allow an eviction, so AKS does not start the upgrade
  why: AKS looks for budgets with a maxUnavailable of 0 before it drains a node.
  fix: Set maxUnavailable to 1 in the budget that the message names
  verify: kubectl drain {{ node }} --ignore-daemonsets --delete-emptydir-data --dry-run=server --timeout=1m
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/create-upgrade-delete/error-code-unsatisfiablepdb.md
  fires:
  - 'AKS Cluster error UnsatisfiablePDB: 1 error occurred: * PDB shop/web has maxunavailble == 0 can''t proceed with put operation'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.drain-failed
  match: 'PodDrainFailure|AKS \w+ error .*Drain(?:ing)? (?:of )?(?:the )?node \S+ (?:failed|did not complete|timed out)'
  summary: A node could not be drained in time
  why: A pod was not evicted, or did not end, within the pool's drain timeout.
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  causes:
  - cause: A pod's termination grace period is longer than the drain timeout
    seen: 'grace ?[Pp]eriod'
    check: az aks nodepool show -g FILL_IN_GROUP --cluster-name FILL_IN_CLUSTER -n FILL_IN_POOL --query upgradeSettings
    fix: Shorten the grace period, or raise the timeout with az aks nodepool update --drain-timeout
  - cause: A disruption budget allows no eviction
    check: kubectl get pdb -A
    fix: Add replicas, or loosen the budget
  - cause: A finalizer or a webhook holds the pod
    seen: '[Ff]inalizer|webhook'
    check: kubectl get pods -A --field-selector spec.nodeName=FILL_IN_NODE
    fix: Repair its controller
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/create-upgrade-delete/error-code-poddrainfailure.md
  fires:
  - 'AKS NodePool error UpgradeFailed: Drain node aks-np1-12345678-vmss000000 failed: timed out'
  quiet:
  - 'Draining node: aks-np1-12345678-vmss000000'

- code: aks-api.quota
  match: 'AKS \w+ error (?:\w*QuotaExceeded|\w*InsufficientVCPUQuota|OperationNotAllowed: .*quota)|exceeding quota limits of Core'
  unless: '(?i)public ?IP|Cores quota|ErrCode_Insuff|vcpu quota'
  reason: cloud-quota
  severity: critical
  summary: The subscription's quota has no room for the nodes
  why: Quotas count vCPUs for each region and for each VM family. An upgrade needs room for its surge nodes too.
  fix: Ask for more quota for the family and region in the message, or lower the pool's max surge, or use another size
  verify: az vm list-usage -l FILL_IN_REGION -o table
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/create-upgrade-delete/quota-exceeded-during-creation-upgrade.md
  fires:
  - 'AKS NodePool error QuotaExceeded: Operation results in exceeding quota limits of Core. Maximum allowed: 450, Current in use: 449, Additional requested: 8.'
  quiet:
  - 'exceeded quota: compute, requested: cpu=1'

- code: aks-api.allocation-failed
  match: 'AKS \w+ error (?:AllocationFailed|AksCapacity\w+)|do not have sufficient capacity for the requested VM size'
  unless: 'ZonalAllocationFailed'
  reason: stockout
  severity: critical
  summary: Azure has no machines of this size to spare in the region or zone
  why: This is Azure's capacity, and more quota does not help.
  fix: Try later, or add a pool with another size or zone and move the pods to it
  verify: az vm list-skus -l FILL_IN_REGION --size FILL_IN_SIZE --all -o table
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error AllocationFailed: Allocation failed. We do not have sufficient capacity for the requested VM size in this region.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.size-unavailable
  match: 'AvailabilityZoneNotSupported|VMSizeNotSupported|The VM size of \S+ is not allowed in your subscription'
  summary: The VM size is not offered in this zone or region, or not to this subscription
  why: Each zone offers its own set of sizes.
  fix: Choose a size and zones that the command lists without a restriction
  command: az vm list-skus -l FILL_IN_REGION --size FILL_IN_SIZE --all -o table
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error AvailabilityZoneNotSupported: The zone(s) ''3'' for resource ''np1'' is not supported.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.pod-range-full
  match: 'InsufficientPodCidr|AKS \w+ error .*(?i:pod ?CIDR .{0,80}(?:exhausted|not (?:large|big) enough|insufficient))'
  reason: subnet-full
  severity: critical
  summary: The cluster's pod range has no block left for another node
  why: With an overlay or kubenet, each node takes a /24 of it.
  fix: Scale down, or lower the max surge. An overlay's range can be widened to one that contains it
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/create-upgrade-delete/error-code-subnetisfull-upgrade.md
  fires:
  - 'AKS NodePool error InsufficientPodCidr: no room'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.version-unsupported
  match: 'K8sVersionNotSupported|AKS \w+ error .*[Vv]ersion \S+ (?:which )?is not supported in this region'
  summary: AKS does not offer this Kubernetes version in the region
  why: Versions are dropped as they age, and some are kept only for long-term support.
  fix: Choose a version that the command lists
  command: az aks get-upgrades -g FILL_IN_GROUP -n FILL_IN_CLUSTER -o table
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-upgrade-blocked.md
  fires:
  - 'AKS Cluster error K8sVersionNotSupported: prod is on version 1.25.6 which is not supported in this region.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.version-skipped
  match: 'Upgrading Kubernetes version (?P<from>\S+) to (?P<to>\S+) is not allowed'
  summary: AKS cannot go from {{ captures.from }} to {{ captures.to }} in one step
  why: A cluster moves up one minor version at a time, and never down.
  fix: Upgrade to a version that the command lists, and repeat
  command: az aks get-upgrades -g FILL_IN_GROUP -n FILL_IN_CLUSTER -o table
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-upgrade-blocked.md
  fires:
  - 'AKS Cluster error OperationNotAllowed: Upgrading Kubernetes version 1.24.9 to 1.26.6 is not allowed.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.version-skew
  match: 'NodePoolMcVersionIncompatible|Node pool version \S+ and control plane version \S+ (?:is|are) incompatible'
  summary: A node pool's version is too far from the control plane's
  why: A pool may not be newer than the control plane, nor more than three minor versions older.
  fix: Upgrade a pool that is behind to the control plane's present version first. For a pool that would be ahead, upgrade the control plane first
  command: az aks nodepool list -g FILL_IN_GROUP --cluster-name FILL_IN_CLUSTER -o table
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-upgrade-blocked.md
  fires:
  - 'AKS NodePool error NodePoolMcVersionIncompatible: Node pool version 1.24.9 and control plane version 1.29.15 is incompatible.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.deprecated-api
  match: 'UpgradeBlockedOnDeprecatedAPIUsage|AKS \w+ error .*usage of (?:a )?(?:Kubernetes API|deprecated API)'
  summary: A client still calls an API that the next Kubernetes version drops
  why: AKS stops a minor upgrade for 12 hours after the last such call.
  fix: Update the client that calls the API in the message, wait 12 hours, and upgrade again
  command: kubectl get --raw /metrics | grep apiserver_requested_deprecated_apis
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: https://learn.microsoft.com/azure/aks/stop-cluster-upgrade-api-breaking-changes
  fires:
  - 'AKS Cluster error ValidationError: Control Plane upgrade is blocked due to recent usage of a Kubernetes API deprecated in the specified version. UpgradeBlockedOnDeprecatedAPIUsage'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.download-blocked
  match: 'CniDownloadTimeout|K8SDownloadTimeout|OrasPullNetworkTimeout|ERR_(?:CNI|K8S)_DOWNLOAD_TIMEOUT|AKS \w+ error .*exit status=(?:31|41|211)\b'
  severity: critical
  summary: A new node cannot download its Kubernetes or network binaries
  why: A firewall, proxy, route or security group keeps it from Microsoft's package hosts or from the cluster's bootstrap registry.
  fix: Allow AKS's required outbound rules (the FQDN tag AzureKubernetesService in Azure Firewall), or the private endpoint of the bootstrap registry
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error VMExtensionError_CniDownloadTimeout: timed out'
  - 'AKS NodePool error OrasPullNetworkTimeoutVMExtensionError: timed out'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.bootstrap-registry-denied
  match: 'OrasPullUnauthorized|AKS \w+ error .*exit status=212\b'
  reason: cloud-permission
  severity: critical
  summary: A new node may not pull from the cluster's bootstrap registry
  why: In a network-isolated cluster, nodes fetch their parts with the kubelet's identity.
  fix: Give the kubelet's identity the role AcrPull on that registry
  command: az role assignment create --role AcrPull --assignee-object-id FILL_IN_OBJECT_ID --assignee-principal-type ServicePrincipal --scope FILL_IN_REGISTRY_ID
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error OrasPullUnauthorizedVMExtensionError: denied'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.image-file-missing
  match: 'VHDFileNotFound|ERR_VHD_FILE_NOT_FOUND|AKS \w+ error .*exit status=65\b'
  severity: critical
  summary: A new node's setup does not find a file of its image
  why: The node image is faulty, or no longer fits the cluster.
  fix: Move the pool to the newest node image
  command: az aks nodepool upgrade -g FILL_IN_GROUP --cluster-name FILL_IN_CLUSTER -n FILL_IN_POOL --node-image-only
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error VMExtensionError_VHDFileNotFound: not found'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.windows-cannot-reach-api
  match: 'WINDOWS_CSE_ERROR_CHECK_API_SERVER_CONNECTIVITY'
  severity: critical
  summary: A new Windows node cannot reach the API server
  why: A firewall, a security group or custom DNS is in the way.
  fix: Allow TCP 443 from the subnet to the API server, and make its name resolve there
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error VMExtensionProvisioningError: WINDOWS_CSE_ERROR_CHECK_API_SERVER_CONNECTIVITY'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.node-setup-failed
  match: 'VMExtensionProvisioning(?:Error|Timeout)|VMExtensionError_ProvisioningTimeout|VMExtensionHandlerNonTransientError|AKS \w+ error NodesNotReady'
  unless: 'exit status=5[012]\b|VMExtensionError_(?:Out|K8S)|ConnFail|DNSLookupFail'
  severity: critical
  summary: A new node did not finish setting itself up
  why: Its setup script failed or ran out of time. The script's exit status, and /var/log/azure/cluster-provision.log on the node, say where.
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  causes:
  - cause: A firewall, route or DNS server keeps the node from the addresses that it needs
    check: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query networkProfile.outboundType
    fix: Allow AKS's required outbound rules from the nodes' subnet
  - cause: Another extension on the scale set, often added by a policy, fails
    fix: Remove the extension that the message names
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error VMExtensionProvisioningTimeout: timed out'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.locked
  match: 'AKS \w+ error .*\bScopeLocked'
  reason: cloud-policy
  summary: A resource lock keeps AKS from changing the cluster's resources
  why: An upgrade deletes machines, so a lock on the node resource group or on a resource in it stops it.
  fix: Remove the lock that the command lists, and put it back afterwards if it is needed
  command: az lock list -o table
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: The error code of Microsoft.Authorization/locks, as public scripts quote it
  fires:
  - 'AKS Cluster error ScopeLocked: The scope cannot perform delete operation because following scope(s) are locked'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.permission
  match: 'LinkedAuthorizationFailed|CustomPrivateDNSZoneMissingPermission|AKS \w+ error AuthorizationFailed'
  unless: 'perform action'
  reason: cloud-permission
  severity: critical
  summary: An identity lacks a role on a resource that the cluster uses
  why: The cluster's identity has rights only in the node resource group. A subnet, route table, DNS zone or disk key elsewhere needs a role assignment.
  fix: 'Assign the identity in the message a role on the scope in the message: Network Contributor for a network, or Private DNS Zone Contributor for a zone'
  command: az role assignment create --role FILL_IN_ROLE_NAME --assignee-object-id FILL_IN_OBJECT_ID --assignee-principal-type ServicePrincipal --scope FILL_IN_SCOPE
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error LinkedAuthorizationFailed: denied'
  - 'AKS Cluster error CustomPrivateDNSZoneMissingPermissionError: denied'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.service-principal
  match: 'ServicePrincipalValidationClientError|ServicePrincipalNotFound|InvalidClientSecret|AKS \w+ error .*credentials in ServicePrincipalProfile were invalid'
  unless: 'AADSTS7000'
  reason: cloud-permission
  severity: critical
  summary: The cluster's service principal does not exist, or its secret is wrong or has expired
  why: A secret lasts one year by default, and a new principal takes some minutes to be known.
  fix: Give the cluster a valid secret, which reimages its nodes, or move it to a managed identity
  command: az aks update-credentials -g FILL_IN_GROUP -n FILL_IN_CLUSTER --reset-service-principal --service-principal FILL_IN_APP_ID --client-secret FILL_IN_SECRET
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error ServicePrincipalValidationClientError: invalid'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.key-unusable
  match: 'AKS \w+ error .*(?:KeyVaultAccessForbidden|KeyVaultKeyNotEnabled|AzureKeyVaultKms)'
  reason: kms-key
  severity: critical
  summary: A Key Vault key that the cluster or its disks need cannot be used
  why: The key is disabled, expired or deleted, or the identity has lost its access.
  fix: Enable or recover the key, and give the identity of the cluster or of the disk encryption set its key permissions again
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: The error of Microsoft.Compute/diskEncryptionSets, as public reports quote it
  fires:
  - 'AKS NodePool error KeyVaultAccessForbidden: Unable to access key vault resource'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.provider-unregistered
  match: 'MissingSubscriptionRegistration'
  summary: The subscription has not registered a resource provider that the cluster needs
  why: Each provider, such as Microsoft.OperationsManagement, is registered once for a subscription.
  fix: Register the namespace that the message names
  command: az provider register --namespace FILL_IN_PROVIDER
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error MissingSubscriptionRegistration: The subscription is not registered to use namespace'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.throttled
  match: 'TooManyRequestsReceived|AKS \w+ error (?:Throttled|TooManyRequests)\b'
  reason: cloud-rate-limit
  summary: Azure limits how often this subscription or cluster may be called
  why: Scripts, autoscalers and monitors share the limit.
  fix: Wait for the time that the message gives, and slow the busiest caller down
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error Throttled: The PutAgentPoolHandler.PUT request limit has been exceeded'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.preempted
  match: 'AKS \w+ error OperationPreempted'
  summary: A later operation took this one's place
  why: Azure cancels an operation when a deletion or another write arrives.
  fix: Let the later operation end, and run this one again if it is still wanted
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error OperationPreempted: Operation execution has been preempted by a more recent operation.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.reference-missing
  match: 'InvalidResourceReference|AKS \w+ error .*(?:Log Analytics workspace.{0,200}(?:not (?:be )?found|does not exist)|[Uu]nable to get log analytics workspace)'
  summary: A resource that the cluster refers to no longer exists
  why: 'AKS checks all of them on each operation: subnets, addresses, load balancer rules, and the workspace of the monitoring add-on.'
  fix: Restore the resource that the message names, or remove the setting that refers to it. For a workspace, switch the monitoring add-on off and on again
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error InvalidResourceReference: Resource referenced by resource was not found.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.in-use
  match: 'InUse(?:RouteTable|Subnet|NetworkSecurityGroup)CannotBeDeleted|PublicIPAddressCannotBeDeleted|(?:LoadBalancer|NetworkSecurityGroup)InUseByVirtualMachineScaleSet|CannotDeleteLoadBalancerWithPrivateLinkService|PrivateLinkServiceWithPrivateEndpointConnectionsCannotBeDeleted'
  summary: AKS cannot delete a network resource, because something else still uses it
  why: A subnet, scale set or private link from outside the cluster was attached to it.
  fix: Detach the resource that the message names, and run the deletion again
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error InUseRouteTableCannotBeDeleted: in use'
  - 'AKS Cluster error LoadBalancerInUseByVirtualMachineScaleSet: in use'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.subnet-unusable
  match: 'SubnetIsDelegated|SubnetWithExternalResourcesCannotBeUsedByOtherResources'
  summary: The subnet belongs to another Azure service
  why: Nodes cannot share a subnet that is delegated, or that another service has linked.
  fix: Use another subnet, or remove the other service and its delegation
  command: az network vnet subnet show --ids FILL_IN_SUBNET --query '[delegations,serviceAssociationLinks]'
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error SubnetIsDelegated: delegated'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.network-not-ready
  match: 'VirtualNetworkNotInSucceededState'
  summary: The virtual network is being changed, or is in a failed state
  why: AKS does not touch a network whose own last operation has not succeeded.
  fix: Wait for that operation, or write the network again unchanged to clear its state
  command: az network vnet update --ids FILL_IN_NETWORK_ID
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error VirtualNetworkNotInSucceededState: Updating'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.ranges-overlap
  match: 'ServiceCidrOverlapExistingSubnetsCidr|DnsServiceIpOutOfServiceCidr'
  summary: The cluster's Service range does not fit its network
  why: It must overlap no subnet, and must hold the DNS Service's address. It cannot change once the cluster exists.
  fix: For a new cluster, correct --service-cidr or --dns-service-ip. For one that exists, remove or move the subnet that overlaps
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error ServiceCidrOverlapExistingSubnetsCidr: conflict'
  - 'AKS Cluster error DnsServiceIpOutOfServiceCidr: out'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.outbound-ports
  match: 'InvalidLoadBalancerProfileAllocatedOutboundPorts'
  summary: The load balancer has too few outbound ports for the nodes
  why: Each outbound address has 64,000 ports, which all nodes share, surge nodes included.
  fix: Add outbound addresses, or give each node fewer ports
  command: az aks update -g FILL_IN_GROUP -n FILL_IN_CLUSTER --load-balancer-managed-outbound-ip-count FILL_IN_COUNT
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error InvalidLoadBalancerProfileAllocatedOutboundPorts: Load balancer profile allocated ports 8000 is not in an allowable range'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.dns-link
  match: 'CreateOrUpdateVirtualNetworkLinkFailed'
  summary: AKS cannot link the private DNS zone to the virtual network
  why: The network is already linked to another zone of the same name, or the cluster's identity may not make the link.
  fix: Remove the other link, or give the identity Network Contributor on the network
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error CreateOrUpdateVirtualNetworkLinkFailed: failed'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.scale-set-changed
  match: 'Changing property ''?.?imageReference.?''? is not allowed'
  summary: The pool's scale set no longer matches what AKS keeps of it
  why: Its tags or settings were changed outside AKS.
  fix: Add a new pool, move the pods to it, and delete this one
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error PropertyChangeNotAllowed: Changing property ''imageReference'' is not allowed.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.autoscaler-on
  match: '(?i)Cannot scale cluster autoscaler enabled node pool'
  summary: The pool is scaled by the autoscaler, and not by hand
  why: AKS takes a count only for a pool without it.
  fix: Change the autoscaler's limits instead
  command: az aks nodepool update -g FILL_IN_GROUP --cluster-name FILL_IN_CLUSTER -n FILL_IN_POOL --update-cluster-autoscaler --min-count FILL_IN_LEAST --max-count FILL_IN_MOST
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS NodePool error BadRequest: Cannot scale cluster autoscaler enabled node pool.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.request-invalid
  match: 'AKS \w+ error (?:InvalidParameter|BadRequest|Operation(?:Is)?NotAllowed|ReservedResourceName|PropertyChangeNotAllowed|ValidationError):'
  summary: AKS refuses the request
  why: The message says what it objects to.
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  causes:
  - cause: A value does not fit, or the cluster's state does not allow the call
    fix: The message names the setting that Azure refuses. Give it a value that the message allows, and call again
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error InvalidParameter: The value of parameter agentPoolProfile.name is invalid.'
  quiet:
  - '"provisioningState": "Succeeded"'

- code: aks-api.internal
  match: 'AKS \w+ error (?:InternalOperationError|InternalServerError|InternalExecutionError):'
  summary: AKS reports an error of its own
  why: Unless the message names a cause, the fault is usually on Azure's side.
  verify: az aks show -g FILL_IN_GROUP -n FILL_IN_CLUSTER --query provisioningState | grep Succeeded
  causes:
  - cause: A passing fault of the service
    fix: Try again. If it fails again, send the operation's id to Azure Support
  source: MicrosoftDocs/SupportArticles-docs support/azure/azure-kubernetes/error-codes/aks-error-code-page.md
  fires:
  - 'AKS Cluster error InternalOperationError: Internal server error'
  quiet:
  - '"provisioningState": "Succeeded"'
