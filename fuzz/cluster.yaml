apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop, uid: p1, creationTimestamp: "2026-09-04T11:00:00Z", labels: {app: web}}
spec:
  nodeName: node-1
  containers: [{name: app, image: "web:2", resources: {limits: {cpu: 500m, memory: 256Mi}}}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status:
  phase: Running
  conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-09-04T11:55:00Z"}]
  containerStatuses:
  - {name: app, ready: false, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, finishedAt: "2026-09-04T11:59:00Z"}}}
---
apiVersion: v1
kind: Node
metadata: {name: node-1, uid: n1, labels: {zone: a}}
status:
  capacity: {cpu: "2", memory: 4Gi}
  allocatable: {cpu: "2", memory: 4Gi}
  nodeInfo: {kubeletVersion: v1.32.6}
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-09-04T12:00:00Z"}]
