# Apply this once. Argo CD then keeps the reconciler running on its host cluster.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cluster-reconciler
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/infra.git
    targetRevision: main
    path: reconciler
  destination:
    name: in-cluster
    namespace: argosy-reconciler
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
