apiVersion: v1
kind: Workflow
metadata:
  name: network
  description: Make the cluster's VPC, roles and security groups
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
    - name: apply
      timeout: 30m
      steps:
        - name: init
          workingDir: terraform/network
          command: tofu init -input=false -backend-config="bucket=$STATE_BUCKET" -backend-config="key=network/$HYVE_CLUSTER_NAME.tfstate"
        - name: apply
          workingDir: terraform/network
          command: tofu apply -input=false -auto-approve
        - name: outputs
          workingDir: terraform/network
          command: tofu output -raw hyve
