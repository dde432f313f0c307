rules:
- code: acme.restarts
  kind: Pod
  when: object.status.containerStatuses.exists(it, it.restartCount > 3) && object.metadata.name.matches('^w.+')
  severity: warning
  summary: restarted {{ object.status.containerStatuses[0].restartCount * 1 }} times on {{ object.spec.nodeName }}
  fix: Read its log
