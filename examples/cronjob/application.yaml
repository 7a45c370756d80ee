# Apply this once. Argo CD then keeps the reconciler running on its host cluster.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cluster-reconciler
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/argosy.git # your copy of Argosy's source
    targetRevision: main
    path: deploy/chart
    helm:
      valuesObject:
        server: {enabled: false}
        reconciler:
          enabled: true
          repository: https://git.example.com/platform/infra.git
          image: registry.example.com/platform/argosy-reconciler-tools:1 # from deploy/reconciler.Dockerfile
          existingSecret: reconciler # holds HYVE_GIT_TOKEN and ARGOCD_AUTH_TOKEN; make it outside Git
          serviceAccountAnnotations:
            eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/argosy-reconciler
          extraEnv:
            - {name: PLATFORM_ACCOUNT_ID, value: "111122223333"}
  destination:
    name: in-cluster
    namespace: argosy-reconciler
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
