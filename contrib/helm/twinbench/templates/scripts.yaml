apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-scripts
  labels: {{- include "twinbench.labels" . | nindent 4 }}
data:
  {{- (.Files.Glob "scripts/*").AsConfig | nindent 2 }}
  rules.json: {{ toJson .Values.rules | quote }}
  nodes.json: {{ include "twinbench.nodes" . | quote }}
