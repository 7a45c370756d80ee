apiVersion: v1
kind: Cluster
metadata:
  name: production
  region: eu-west-1
spec:
  provider: aws
  awsAccount: platform
  awsVpcId: vpc-0123456789abcdef0
  awsEksRoleName: eks-control-plane
  awsNodeRoleName: eks-nodes
  kubernetesVersion: "1.33"
  nodeGroups:
    - {name: general, instanceType: m6i.large, count: 2, maxCount: 6}
  production: true
  protect: true
  argocd:
    server: https://argocd.example.com
    tokenEnv: ARGOCD_AUTH_TOKEN
    labels: {environment: production}
