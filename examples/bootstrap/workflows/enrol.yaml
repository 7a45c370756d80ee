apiVersion: v1
kind: Workflow
metadata:
  name: enrol
  description: Register the cluster with the central Argo CD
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
  env:
    # The label follows the cluster, so production never receives staging's applications.
    ENVIRONMENT: ${ENVIRONMENT:-$HYVE_CLUSTER_NAME}
  jobs:
    - name: add
      steps:
        - name: add
          command: argocd cluster add "$HYVE_CLUSTER_NAME" --label "environment=$ENVIRONMENT" --upsert --yes
