{{- range $name := list "server" "agent" "reconciler" }}
{{- $workload := get $.Values $name }}
{{- if $workload.enabled }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "argosy.metadata" (list $ $name) | nindent 2 }}
  {{- with $workload.serviceAccountAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
