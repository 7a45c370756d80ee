terraform {
  backend "gcs" {}
}

variable "name" {}
variable "region" {}
variable "kubernetes" {}

# The project comes from GOOGLE_PROJECT.
resource "google_container_cluster" "this" {
  name                = var.name
  location            = var.region
  min_master_version  = var.kubernetes
  enable_autopilot    = true
  deletion_protection = false # spec.protect does that job
}

output "kubeconfig" {
  value = yamlencode({
    apiVersion      = "v1"
    kind            = "Config"
    current-context = "gke"
    contexts        = [{ name = "gke", context = { cluster = "gke", user = "gke" } }]
    clusters = [{ name = "gke", cluster = {
      server                     = "https://${google_container_cluster.this.endpoint}"
      certificate-authority-data = google_container_cluster.this.master_auth[0].cluster_ca_certificate
    } }]
    users = [{ name = "gke", user = {
      exec = { apiVersion = "client.authentication.k8s.io/v1beta1", command = "gke-gcloud-auth-plugin" }
    } }]
  })
}
