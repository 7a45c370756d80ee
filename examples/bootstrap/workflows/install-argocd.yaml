apiVersion: v1
kind: Workflow
metadata:
  name: install-argocd
  description: Give the new cluster an Argo CD of its own
spec:
  requirements:
    tools:
      - {name: helm, version: "3.14"}
      - {name: argocd}
    secrets:
      - name: LOCAL_ADMIN_PASSWORD
        description: for this cluster's Argo CD; the central one is reached with a token instead
  jobs:
    - name: install
      timeout: 15m
      retry: {maxAttempts: 2, delay: 30s}
      steps:
        - name: chart
          # The chart takes a bcrypt hash. Given the password itself, it installs and nobody can sign in.
          script: |
            set -eu
            hash=$(argocd account bcrypt --password "$LOCAL_ADMIN_PASSWORD")
            printf 'configs: {secret: {argocdServerAdminPassword: "%s"}}\n' "$hash" |
              helm upgrade --install argocd argo-cd --repo https://argoproj.github.io/argo-helm \
                --namespace argocd --create-namespace --values - --wait
