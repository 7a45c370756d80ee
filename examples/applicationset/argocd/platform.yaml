# Apply this to the central Argo CD. Each cluster with an environment label gets that environment's
# overlay, and loses it when Argosy removes the label before a deletion.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: platform
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - clusters:
        selector:
          matchExpressions:
            - {key: environment, operator: Exists}
  template:
    metadata:
      name: platform-{{.nameNormalized}}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/platform/manifests.git
        targetRevision: main
        path: overlays/{{.metadata.labels.environment}}
      destination:
        server: "{{.server}}"
        namespace: platform
      syncPolicy:
        automated: {prune: true, selfHeal: true}
        syncOptions: [CreateNamespace=true]
