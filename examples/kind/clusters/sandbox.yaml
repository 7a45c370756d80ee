apiVersion: v1
kind: Cluster
metadata:
  name: sandbox
spec:
  provider: command
  commands:
    # If kind itself fails, so does this: an error must never read as "false".
    exists: |
      names=$(kind get clusters) || exit
      if echo "$names" | grep -qxF "$HYVE_CLUSTER_NAME"; then echo true; else echo false; fi
    # --kubeconfig keeps kind out of ~/.kube/config.
    create: kind create cluster --name "$HYVE_CLUSTER_NAME" --kubeconfig kind.kubeconfig --wait 5m
    kubeconfig: kind get kubeconfig --name "$HYVE_CLUSTER_NAME"
    delete: kind delete cluster --name "$HYVE_CLUSTER_NAME" --kubeconfig kind.kubeconfig
