{{- if .Values.agent.enabled }}
{{- $agent := .Values.agent }}
{{- $this := list . "agent" }}
{{- $name := print (include "argosy.name" .) "-agent" }}
{{- $server := $agent.serverURL | default (include "argosy.serviceURL" .) | required "With no server in this release, agent.serverURL must be Argosy's URL." }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "argosy.metadata" $this | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "argosy.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "argosy.podLabels" $this | nindent 8 }}
      {{- with $agent.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "argosy.pod" $this | nindent 6 }}
      containers:
        {{- /* It opens no port, so it has no probe; it dials again by itself. */}}
        - {{- include "argosy.container" $this | nindent 10 }}
          args:
            - agent
            - {{ print "--server=" $server | quote }}
            - --token-file=/var/run/argosy/token
            {{- range $agent.allow }}
            - {{ print "--allow=" . | quote }}
            {{- end }}
            {{- range $agent.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $agent.extraEnv }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: token, mountPath: /var/run/argosy, readOnly: true}
            {{- range $agent.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: token
          secret:
            secretName: {{ required "agent.existingSecret must name the Secret that holds the agent's token." $agent.existingSecret | quote }}
            items: [{key: {{ quote $agent.tokenKey }}, path: token}]
        {{- range $agent.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-{{ .Release.Namespace }}
  labels: {{- include "argosy.labels" $this | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events, nodes], verbs: [list]}
  - {apiGroups: [metrics.k8s.io], resources: [pods], verbs: [list]}
  {{- if $agent.kubelet }}
  - {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
  {{- end }}
  {{- if $agent.shell }}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-{{ .Release.Namespace }}
  labels: {{- include "argosy.labels" $this | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-{{ .Release.Namespace }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
