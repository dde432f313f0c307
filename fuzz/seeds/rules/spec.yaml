apiVersion: troubleshoot.sh/v1beta2
kind: SupportBundle
metadata: {name: shop}
spec:
  collectors:
  - logs: {name: web, namespace: shop, selector: [app=web], limits: {maxAge: 24h, maxLines: 100}}
  - data: {name: static/limits.json, data: '{"pods": 3}'}
  analyzers:
  - clusterVersion:
      outcomes: [fail: {when: '< 1.27.0 || >= 2.x'}, pass: {message: good}]
  - nodeResources:
      filters: {cpuCapacity: '2', selector: {matchLabel: {zone: a}}}
      outcomes: [warn: {when: 'sum(memoryCapacity) < 16Gi', message: '{{ .NodeCount }} nodes'}, fail: {when: 'count() = 0'}]
  - clusterPodStatuses:
      namespaces: [shop]
      outcomes: [fail: {when: '!= Healthy', message: '{{ .Name }} is {{ if .Status.Reason }}{{ .Status.Reason }}{{ end }}'}]
  - deploymentStatus: {name: web, namespace: shop, outcomes: [fail: {when: absent}, warn: {when: '< 2'}]}
  - textAnalyze:
      fileName: web/*.log
      regexGroups: 'L-(?P<Number>\d+)'
      outcomes: [fail: {when: 'Number > 10', message: 'licence {{ .Number }}'}]
  - jsonCompare: {fileName: static/limits.json, path: pods, value: '3', outcomes: [fail: {when: 'false'}, pass: {when: 'true'}]}
  - clusterResource: {kind: pod, namespace: shop, name: web, yamlPath: 'spec.containers.[0].name', regex: '^a', outcomes: [fail: {when: 'false'}]}
---
apiVersion: troubleshoot.sh/v1beta2
kind: Redactor
spec:
  redactors:
  - fileSelector: {files: ['web/**']}
    removals: {values: [L-17], regex: [{selector: name, redactor: '(id=)(?P<mask>\w+)'}], yamlPath: [a.*.b]}
