{{/* The chosen nodes, as JSON: {"name": cards}. With `gpus` and no selector, the cluster is not asked. */}}
{{- define "twinbench.nodes" -}}
{{- $chosen := dict -}}
{{- $gpus := int .Values.gpus -}}
{{- range .Values.nodes -}}
  {{- $_ := set $chosen . $gpus -}}
{{- end -}}
{{- if or .Values.nodeSelector (and $chosen (not $gpus)) -}}
  {{- range $node := (lookup "v1" "Node" "" "").items -}}
    {{- $selected := not (empty $.Values.nodeSelector) -}}
    {{- range $label, $value := $.Values.nodeSelector -}}
      {{- $selected = and $selected (eq (dig "metadata" "labels" $label "?" $node) (toString $value)) -}}
    {{- end -}}
    {{- if or $selected (hasKey $chosen $node.metadata.name) -}}
      {{- $capacity := int (dig "status" "capacity" $.Values.gpuResource 0 $node) -}}
      {{- $_ := set $chosen $node.metadata.name (default $capacity $gpus) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- /* A role with no resourceNames would reach every node. */ -}}
{{- if not $chosen -}}
  {{- fail "no node is chosen: set nodes, or a nodeSelector that matches some" -}}
{{- end -}}
{{- range $name, $cards := $chosen -}}
  {{- if not $cards -}}
    {{- fail (printf "node %s is not there, or has no %s: check its name and its device plugin, or set gpus" $name $.Values.gpuResource) -}}
  {{- end -}}
{{- end -}}
{{- toJson $chosen -}}
{{- end -}}

{{/* (list $ node): a name of at most 46 characters, where a node's may have 253 and dots. */}}
{{- define "twinbench.nameFor" -}}
{{- $release := (first .).Release.Name -}}
{{- $node := last . -}}
{{- printf "%s-%s-%s" (trunc 14 $release) (trunc 22 $node) (printf "%s/%s" $release $node | sha256sum | trunc 8) | replace "." "-" -}}
{{- end -}}

{{/* For what belongs to no namespace. */}}
{{- define "twinbench.clusterName" -}}
twinbench.{{ .Release.Namespace }}.{{ .Release.Name }}
{{- end -}}

{{- define "twinbench.labels" -}}
app.kubernetes.io/name: twinbench
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}
