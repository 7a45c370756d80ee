{{/* 41 characters leave room for "-reconciler" in a CronJob's 52. */}}
{{- define "argosy.name" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-argosy") (contains "argosy" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 41 | trimSuffix "-" -}}
{{- end -}}

{{- define "argosy.scheme" -}}
{{ if .Values.server.tlsSecret }}https{{ else }}http{{ end }}
{{- end -}}

{{- define "argosy.serviceURL" -}}
{{- if .Values.server.enabled -}}
{{ include "argosy.scheme" . }}://{{ include "argosy.name" . }}-server.{{ .Release.Namespace }}.svc:{{ .Values.server.service.port }}
{{- end -}}
{{- end -}}

{{- define "argosy.publicURL" -}}
{{- $ingress := .Values.server.ingress -}}
{{- if .Values.server.publicURL -}}
{{ .Values.server.publicURL }}
{{- else if $ingress.enabled -}}
{{ ternary "https" "http" $ingress.tls }}://{{ $ingress.host }}{{ trimSuffix "/" $ingress.path }}
{{- end -}}
{{- end -}}

{{/* Each of the rest takes a list: the root context, and "server", "agent" or "reconciler". */}}

{{- define "argosy.selector" -}}
app.kubernetes.io/name: argosy
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "argosy.labels" -}}
{{- $root := first . -}}
{{ include "argosy.selector" . }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ print "argosy-" $root.Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end -}}

{{- define "argosy.metadata" -}}
name: {{ include "argosy.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "argosy.labels" . | nindent 2 }}
{{- end -}}

{{- define "argosy.podLabels" -}}
{{ merge (include "argosy.selector" . | fromYaml) (get (first .).Values (last .)).podLabels | toYaml }}
{{- end -}}

{{- define "argosy.pod" -}}
{{- $root := first . -}}
{{- $workload := get $root.Values (last .) -}}
serviceAccountName: {{ include "argosy.name" $root }}-{{ last . }}
automountServiceAccountToken: {{ eq (last .) "agent" }}
enableServiceLinks: false
securityContext: {{- toYaml $root.Values.podSecurityContext | nindent 2 }}
{{- with $root.Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- if $workload.hostNetwork }}
hostNetwork: true
dnsPolicy: ClusterFirstWithHostNet
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{- with get $workload $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "argosy.container" -}}
{{- $root := first . -}}
{{- $workload := get $root.Values (last .) -}}
{{- $image := ternary "argosy-reconciler" "argosy" (eq (last .) "reconciler") -}}
{{- $tag := $root.Values.image.tag | default $root.Chart.AppVersion -}}
name: {{ last . }}
image: {{ $workload.image | default (printf "%s/%s:%s" (trimSuffix "/" $root.Values.image.registry) $image $tag) | quote }}
imagePullPolicy: {{ $workload.imagePullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext: {{- toYaml $root.Values.securityContext | nindent 2 }}
resources: {{- toYaml $workload.resources | nindent 2 }}
{{- end -}}
