apiVersion: v1
kind: Cluster
metadata:
  name: shop
  region: europe-west4
spec:
  provider: command
  kubernetesVersion: "1.33"
  commands:
    # If Terraform itself fails, so does this: an error must never read as "false".
    exists: |
      state=$(sh terraform/run.sh show -json) || exit
      case $state in *'"google_container_cluster.this"'*) echo true ;; *) echo false ;; esac
    create: sh terraform/run.sh apply -auto-approve
    update: sh terraform/run.sh apply -auto-approve
    kubeconfig: sh terraform/run.sh output -raw kubeconfig
    delete: sh terraform/run.sh destroy -auto-approve
