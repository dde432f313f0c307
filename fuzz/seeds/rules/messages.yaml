rules:
- code: acme.licence-expired
  match: 'licence (?P<id>\S+) has (?:expired|ended){1,2}'
  unless: 'in \d+ days'
  needs: '(?i)web'
  kind: Pod
  when: object.metadata.name != ''
  subject: node
  severity: critical
  summary: cannot start, because licence {{ captures.id }} has expired
  why: A licence lasts a year.
  fix: Renew it
  command: kubectl -n {{ subject.namespace }} rollout restart {{ subject.ref }}
  verify: kubectl get {{ subject.ref }}
  fires: ['FATAL licence L-17 has expired']
  quiet: ['licence L-17 expires in 30 days']
