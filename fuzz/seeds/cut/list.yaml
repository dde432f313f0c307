$ kubectl get pods -o yaml
apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-09-03T12:00:00Z"
    name: a
  status:
    phase: Running
- kind: Pod
kind: PodList
--- # next
```
output:
  apiVersion: v1
  items: []
