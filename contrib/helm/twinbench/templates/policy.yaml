{{- /* A role cannot name a field or a pod's own node, so this narrows it to the marks. */}}
{{- if .Values.admissionPolicy }}
{{- $name := include "twinbench.clusterName" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "twinbench.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status]}
  matchConditions:
    - name: twinbench
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}-test"
  variables:
    - {name: now, expression: dyn(object)}
    - {name: was, expression: dyn(oldObject)}
  validations:
    - message: twinbench may mark only its pod's own node
      expression: >-
        "authentication.kubernetes.io/node-name" in request.userInfo.extra &&
        request.userInfo.extra["authentication.kubernetes.io/node-name"] == [object.metadata.name]
    {{- range $part, $free := dict "metadata" "managedFields" "spec" "taints" "status" "conditions" }}
    {{- $now := printf "variables.now.%s" $part }}
    {{- $was := printf "variables.was.%s" $part }}
    - message: twinbench may not change a node's {{ $part }}, but for its own marks
      expression: >-
        {{ $was }}.all(key, key == "{{ $free }}" || key in {{ $now }}) &&
        {{ $now }}.all(key, key == "{{ $free }}" || key in {{ $was }} && {{ $now }}[key] == {{ $was }}[key])
    {{- end }}
    - message: twinbench may change only the taint twinbench/rejected:NoSchedule
      expression: >-
        variables.now.spec.?taints.orValue([]).filter(t, t.key != "twinbench/rejected" || t.effect != "NoSchedule") ==
        variables.was.spec.?taints.orValue([]).filter(t, t.key != "twinbench/rejected" || t.effect != "NoSchedule")
    - message: twinbench may change only the condition TwinbenchRejected
      expression: >-
        variables.now.status.?conditions.orValue([]).filter(c, c.type != "TwinbenchRejected") ==
        variables.was.status.?conditions.orValue([]).filter(c, c.type != "TwinbenchRejected")
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "twinbench.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
