apiVersion: v1
kind: Workflow
metadata:
  name: withdraw
  description: Take the cluster out of the central Argo CD
spec:
  requirements:
    tools:
      - name: argocd
    secrets:
      - name: ARGOCD_AUTH_TOKEN
        description: of an account that may manage clusters
  inputs:
    - name: ARGOCD_SERVER
      default: argocd.example.com
  jobs:
    - name: remove
      steps:
        - name: remove
          # Removing an unknown cluster fails just as a missing right does, so look first.
          script: |
            set -eu
            clusters=$(argocd cluster list -o json)
            case $clusters in
              *"\"name\": \"$HYVE_CLUSTER_NAME\""*) argocd cluster rm "$HYVE_CLUSTER_NAME" --yes ;;
              *) echo "not registered" ;;
            esac
