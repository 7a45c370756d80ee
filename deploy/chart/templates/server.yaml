{{- if .Values.server.enabled }}
{{- $server := .Values.server }}
{{- $this := list . "server" }}
{{- $name := print (include "argosy.name" .) "-server" }}
{{- $scheme := include "argosy.scheme" . }}
{{- $postgresql := eq $server.database "postgresql" }}
{{- if and (not $postgresql) (gt (int $server.replicas) 1) }}
{{- fail "SQLite serves one replica. Set server.replicas to 1, or server.database to postgresql." }}
{{- end }}
{{- if and $postgresql (not $server.existingSecret) }}
{{- fail "With PostgreSQL, server.existingSecret must name a Secret with ARGOSY_ADMIN_TOKEN and ARGOSY_ENCRYPTION_KEY, which all replicas share." }}
{{- end }}
{{- if and $server.sqlite.emptyDir $server.sqlite.existingClaim }}
{{- fail "Set server.sqlite.emptyDir or server.sqlite.existingClaim, not both." }}
{{- end }}
{{- $oidc := $server.oidc }}
{{- if and (or $oidc.issuer $oidc.clientID $oidc.existingSecret) (not (and $oidc.issuer $oidc.clientID (include "argosy.publicURL" .))) }}
{{- fail "Sign-in needs server.oidc.issuer, server.oidc.clientID, and server.publicURL or an ingress for the way back." }}
{{- end }}
{{- $config := $server.config }}
{{- with $server.grants }}
{{- $config = print $config "\n" (toToml (dict "grants" .)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "argosy.metadata" $this | nindent 2 }}
spec:
  replicas: {{ $server.replicas }}
  strategy:
    type: {{ ternary "RollingUpdate" "Recreate" $postgresql }}
  selector:
    matchLabels: {{- include "argosy.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "argosy.podLabels" $this | nindent 8 }}
      annotations: {{- merge (dict "checksum/config" (sha256sum $config)) $server.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "argosy.pod" $this | nindent 6 }}
      containers:
        - {{- include "argosy.container" $this | nindent 10 }}
          args:
            - serve
            - --listen=:{{ $server.port }}
            - --data-dir=/data
            - --config=/etc/argosy/argosy.toml
            {{- with include "argosy.publicURL" . }}
            - {{ print "--public-url=" . | quote }}
            {{- end }}
            - --log-format={{ $server.logFormat }}
            {{- if $postgresql }}
            {{- /* Until the Service has stopped sending it requests. */}}
            - --shutdown-delay=5s
            {{- end }}
            {{- with $server.trustedProxies }}
            - {{ print "--trusted-proxies=" (join "," .) | quote }}
            {{- end }}
            {{- range $flag, $value := dict "issuer" $oidc.issuer "client-id" $oidc.clientID "scopes" (join " " $oidc.scopes) "groups-claim" $oidc.groupsClaim "username-claim" $oidc.usernameClaim "title" $oidc.title }}
            {{- if $value }}
            - {{ print "--oidc-" $flag "=" $value | quote }}
            {{- end }}
            {{- end }}
            {{- if $server.tlsSecret }}
            - --tls-cert-file=/var/run/secrets/tls/tls.crt
            - --tls-key-file=/var/run/secrets/tls/tls.key
            {{- end }}
            {{- range $server.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $server.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          {{- if or $postgresql $oidc.existingSecret $server.extraEnv }}
          env:
            {{- with $oidc.existingSecret }}
            - name: ARGOSY_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: {{ quote $oidc.key }}}
            {{- end }}
            {{- if $postgresql }}
            - name: ARGOSY_DATABASE
              valueFrom:
                secretKeyRef:
                  name: {{ $server.postgresql.existingSecret | default $server.existingSecret | quote }}
                  key: {{ quote $server.postgresql.key }}
            {{- /* Named one by one so that the pod waits for them, where it would make up its own. */}}
            {{- range list "ARGOSY_ADMIN_TOKEN" "ARGOSY_ENCRYPTION_KEY" }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: {name: {{ quote $server.existingSecret }}, key: {{ . }}}
            {{- end }}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: ARGOSY_REPLICA_URL
              value: "{{ $scheme }}://{{ ternary "[$(POD_IP)]" "$(POD_IP)" $server.postgresql.ipv6 }}:{{ $server.port }}"
            {{- end }}
            {{- range $server.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- end }}
          ports:
            - {name: http, containerPort: {{ $server.port }}}
          {{- /* A migration may copy a large database first. */}}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ upper $scheme }}}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ upper $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ upper $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/argosy, readOnly: true}
            {{- if $server.existingSecret }}
            - {name: secret, mountPath: /var/run/secrets/argosy, readOnly: true}
            {{- end }}
            {{- if $server.tlsSecret }}
            - {name: tls, mountPath: /var/run/secrets/tls, readOnly: true}
            {{- end }}
            {{- range $server.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- if or $postgresql $server.sqlite.emptyDir }}
        - {name: data, emptyDir: {}}
        {{- else }}
        - {name: data, persistentVolumeClaim: {claimName: {{ $server.sqlite.existingClaim | default $name | quote }}}}
        {{- end }}
        - {name: tmp, emptyDir: {}}
        - {name: config, configMap: {name: {{ $name }}}}
        {{- with $server.existingSecret }}
        - {name: secret, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with $server.tlsSecret }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- range $server.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "argosy.metadata" $this | nindent 2 }}
data: {{- dict "argosy.toml" $config | toYaml | nindent 2 }}
{{- if not (or $postgresql $server.sqlite.emptyDir $server.sqlite.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "argosy.metadata" $this | nindent 2 }}
  {{- /* The history outlives the release. */}}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with $server.sqlite.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $server.sqlite.size }}}
{{- end }}
{{- if and $server.podDisruptionBudget.enabled (gt (int $server.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "argosy.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: {{ $server.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- include "argosy.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
