{{- $nodes := include "twinbench.nodes" . | fromJson | keys | sortAlpha | toJson }}
{{- $cluster := include "twinbench.clusterName" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-test
  labels: {{- include "twinbench.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $cluster }}
  labels: {{- include "twinbench.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes/status], resourceNames: {{ $nodes }}, verbs: [get, patch]}
  {{- if .Values.taint }}
  - {apiGroups: [""], resources: [nodes], resourceNames: {{ $nodes }}, verbs: [patch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $cluster }}
  labels: {{- include "twinbench.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $cluster }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-test, namespace: {{ quote .Release.Namespace }}}
{{- if .Values.testNow }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-verdicts
  labels: {{- include "twinbench.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-verdicts
  labels: {{- include "twinbench.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-verdicts
  labels: {{- include "twinbench.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-verdicts}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-verdicts, namespace: {{ quote .Release.Namespace }}}
{{- end }}
