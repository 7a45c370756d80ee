terraform {
  backend "s3" {
    use_lockfile = true
  }
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "cluster" {
  type = string
}

# Argosy adds two public subnets to a VPC that has none, and removes them with the cluster.
resource "aws_vpc" "this" {
  cidr_block           = "10.40.0.0/16"
  enable_dns_hostnames = true
  tags                 = { Name = var.cluster }
}

resource "aws_security_group" "this" {
  for_each = toset(["control-plane", "nodes"])
  name     = "${var.cluster}-${each.key}"
  vpc_id   = aws_vpc.this.id
}

resource "aws_iam_role" "this" {
  for_each = { control-plane = "eks.amazonaws.com", nodes = "ec2.amazonaws.com" }
  name     = "${var.cluster}-${each.key}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = each.value } }]
  })
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each = {
    AmazonEKSClusterPolicy             = "control-plane"
    AmazonEKSWorkerNodePolicy          = "nodes"
    AmazonEKS_CNI_Policy               = "nodes"
    AmazonEC2ContainerRegistryReadOnly = "nodes"
  }
  role       = aws_iam_role.this[each.value].name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}

output "hyve" {
  value = <<-END
    HYVE_VPC_ID=${aws_vpc.this.id}
    HYVE_EKS_ROLE_NAME=${aws_iam_role.this["control-plane"].name}
    HYVE_NODE_ROLE_NAME=${aws_iam_role.this["nodes"].name}
    HYVE_CLUSTER_SG_ID=${aws_security_group.this["control-plane"].id}
    HYVE_WORKER_SG_ID=${aws_security_group.this["nodes"].id}
  END
}
