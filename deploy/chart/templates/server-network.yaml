{{- if .Values.server.enabled }}
{{- $this := list . "server" }}
{{- $service := .Values.server.service }}
{{- $ingress := .Values.server.ingress }}
apiVersion: v1
kind: Service
metadata:
  {{- include "argosy.metadata" $this | nindent 2 }}
  {{- with $service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  selector: {{- include "argosy.selector" $this | nindent 4 }}
  ports:
    - {name: http, port: {{ $service.port }}, targetPort: http}
{{- if $ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "argosy.metadata" $this | nindent 2 }}
  {{- with $ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if $ingress.tls }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      {{- with $ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ required "An ingress needs server.ingress.host." $ingress.host | quote }}
      http:
        paths:
          - path: {{ trimSuffix "/" $ingress.path | default "/" | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "argosy.name" . }}-server
                port: {name: http}
{{- end }}
{{- end }}
