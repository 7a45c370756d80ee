apiVersion: v1
kind: Workflow
metadata:
  name: network-teardown
  description: Remove what the network workflow made
spec:
  requirements:
    tools:
      - {name: tofu, version: "1.10"}
  inputs:
    - name: STATE_BUCKET
      description: the S3 bucket for OpenTofu's state, which must outlive this checkout
  env:
    TF_IN_AUTOMATION: 1
    TF_VAR_cluster: ${HYVE_CLUSTER_NAME}
  jobs:
    # One job: a later run has a fresh checkout, so whatever follows init must repeat it.
    - name: destroy
      timeout: 30m
      steps:
        - name: init
          workingDir: terraform/network
          command: tofu init -input=false -backend-config="bucket=$STATE_BUCKET" -backend-config="key=network/$HYVE_CLUSTER_NAME.tfstate"
        - name: destroy
          workingDir: terraform/network
          command: tofu destroy -input=false -auto-approve
