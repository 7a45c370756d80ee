{{- if .Values.reconciler.enabled }}
{{- $reconciler := .Values.reconciler }}
{{- $this := list . "reconciler" }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "argosy.metadata" $this | nindent 2 }}
spec:
  schedule: {{ quote $reconciler.schedule }}
  suspend: {{ $reconciler.suspend }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      {{- /* The next run goes on from Git. */}}
      backoffLimit: 0
      activeDeadlineSeconds: {{ int $reconciler.activeDeadlineSeconds }}
      template:
        metadata:
          labels: {{- include "argosy.podLabels" $this | nindent 12 }}
          {{- with $reconciler.podAnnotations }}
          annotations: {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          {{- include "argosy.pod" $this | nindent 10 }}
          restartPolicy: Never
          {{- /* Time for a hook to stop, and for progress to be pushed. */}}
          terminationGracePeriodSeconds: 60
          containers:
            - {{- include "argosy.container" $this | nindent 14 }}
              args:
                - reconcile
                {{- with $reconciler.branch }}
                - {{ print "--branch=" . | quote }}
                {{- end }}
                {{- range $reconciler.extraArgs }}
                - {{ quote . }}
                {{- end }}
              {{- with $reconciler.existingSecret }}
              envFrom:
                - secretRef: {name: {{ quote . }}}
              {{- end }}
              env:
                - name: HYVE_REPO
                  value: {{ required "reconciler.repository must be the infrastructure repository's Git URL." $reconciler.repository | quote }}
                {{- with $reconciler.serverURL | default (include "argosy.serviceURL" .) }}
                - {name: ARGOSY_URL, value: {{ quote . }}}
                {{- end }}
                {{- if $reconciler.sshSecret }}
                - name: GIT_SSH_COMMAND
                  value: >-
                    ssh -i /var/run/secrets/ssh/ssh-privatekey -o IdentitiesOnly=yes -o BatchMode=yes
                    -o UserKnownHostsFile=/var/run/secrets/ssh/known_hosts -o StrictHostKeyChecking=yes -o UpdateHostKeys=no
                {{- end }}
                {{- range $reconciler.extraEnv }}
                - {{ toJson . }}
                {{- end }}
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
                {{- if $reconciler.sshSecret }}
                - {name: ssh, mountPath: /var/run/secrets/ssh, readOnly: true}
                {{- end }}
                {{- range $reconciler.extraVolumeMounts }}
                - {{ toJson . }}
                {{- end }}
          volumes:
            - {name: tmp, emptyDir: {}}
            {{- with $reconciler.sshSecret }}
            - {name: ssh, secret: {secretName: {{ quote . }}, defaultMode: 288}} # 0440
            {{- end }}
            {{- range $reconciler.extraVolumes }}
            - {{ toJson . }}
            {{- end }}
{{- end }}
