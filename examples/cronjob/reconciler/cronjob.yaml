# The reconciler never calls its host cluster, so its account has no Role and no API token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reconciler
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/argosy-reconciler
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: reconciler-home
data:
  repositories.yaml: |
    infra: https://git.example.com/platform/infra.git
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: reconciler
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # the next run goes on from Git
      template:
        spec:
          serviceAccountName: reconciler
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: reconciler
              image: registry.example.com/platform/argosy-reconciler:1 # built from ../Dockerfile
              args: [reconcile]
              env:
                - {name: HYVE_HOME, value: /etc/hyve}
                - {name: HYVE_REPO, value: infra}
                - {name: HOME, value: /tmp} # helm and argocd write there
                - {name: PLATFORM_ACCOUNT_ID, value: "111122223333"}
              envFrom:
                # Holds HYVE_GIT_TOKEN and ARGOCD_AUTH_TOKEN. Make it outside Git.
                - secretRef: {name: reconciler}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 1Gi}
              volumeMounts:
                - {name: home, mountPath: /etc/hyve, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: home, configMap: {name: reconciler-home}}
            - {name: tmp, emptyDir: {}}
