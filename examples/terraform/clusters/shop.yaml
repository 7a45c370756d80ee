apiVersion: v1
kind: Cluster
metadata:
  name: shop
  region: europe-west4
spec:
  provider: command
  kubernetesVersion: "1.33"
  commands:
    # The output appears only once the cluster is whole, so an interrupted apply is run again.
    exists: |
      outputs=$(sh terraform/run.sh output -json) || exit
      case $outputs in *'"kubeconfig"'*) echo true ;; *) echo false ;; esac
    create: sh terraform/run.sh apply -auto-approve
    update: sh terraform/run.sh apply -auto-approve
    kubeconfig: sh terraform/run.sh output -raw kubeconfig
    delete: sh terraform/run.sh destroy -auto-approve
