# All that collect.sh needs. It grants no write and no Secrets.
#
#   kubectl apply -f rbac.yaml
#   kubectl create clusterrolebinding inquest-collector --clusterrole=inquest-collector --user=NAME
#
# Remove a rule to withhold that kind: the bundle records it as denied.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-collector
rules:
- apiGroups: [""]
  resources:
  - configmaps
  - endpoints
  - events
  - namespaces
  - nodes
  - persistentvolumeclaims
  - pods
  - replicationcontrollers
  - resourcequotas
  - serviceaccounts
  - services
  verbs: [list]
# `kubectl logs` gets the pod first. With --no-logs this rule can go.
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list]
- apiGroups: [apps]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [list]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list]
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [list]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list]
- apiGroups: [networking.k8s.io]
  resources: [ingresses, networkpolicies]
  verbs: [list]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [list]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways, grpcroutes, httproutes, tcproutes, tlsroutes, udproutes]
  verbs: [list]
- apiGroups: [metallb.io]
  resources: [addresspools, bgpadvertisements, bgppeers, ipaddresspools, l2advertisements]
  verbs: [list]
- apiGroups: [cilium.io]
  resources: [ciliumbgpadvertisements, ciliumbgppeeringpolicies, ciliuml2announcementpolicies, ciliumloadbalancerippools]
  verbs: [list]
