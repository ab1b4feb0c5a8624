{{- if .Values.retestSchedule }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "twinbench.clusterName" . }}
  labels: {{- include "twinbench.labels" . | nindent 4 }}
description: A retest waits for free cards, and gives them up to any other pod.
value: -1000
preemptionPolicy: Never
{{- range $node, $cards := include "twinbench.nodes" . | fromJson }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "twinbench.nameFor" (list $ $node) }}
  labels: {{- include "twinbench.labels" $ | nindent 4 }}
spec:
  schedule: {{ quote $.Values.retestSchedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec: {{- include "twinbench.testJob" (dict "chart" $ "node" $node "cards" $cards "run" "retests") | nindent 6 }}
{{- end }}
{{- end }}
