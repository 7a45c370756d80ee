# Runs Terraform on this cluster's own remote state. Only the command's own output goes to stdout.
set -eu
cd "$(dirname "$0")/gke"
export TF_INPUT=0 TF_DATA_DIR=".terraform/$HYVE_CLUSTER_NAME"
export TF_VAR_name="$HYVE_CLUSTER_NAME" TF_VAR_region="$HYVE_CLUSTER_REGION" TF_VAR_kubernetes="$HYVE_CLUSTER_K8S_VERSION"
[ -e "$TF_DATA_DIR/terraform.tfstate" ] ||
  terraform init -backend-config="bucket=$STATE_BUCKET" -backend-config="prefix=clusters/$HYVE_CLUSTER_NAME" >&2
exec terraform "$@"
