apiVersion: v1
kind: Cluster
metadata:
  name: analytics
  region: eu-west-1
spec:
  provider: aws
  awsAccount: platform
  kubernetesVersion: "1.33"
  # The network workflow prints these, and Argosy writes them into this file before it creates the cluster.
  dynamicFields: [awsVpcId, awsEksRoleName, awsNodeRoleName, awsClusterSgId, awsWorkerSgId]
  nodeGroups:
    - {name: general, instanceType: m6i.large, count: 2}
    - name: batch
      instanceType: c7g.xlarge
      count: 1
      maxCount: 20
      diskSize: 100
      spot: true
      labels: {workload: batch}
      taints: [{key: workload, value: batch}]
  workflows:
    beforeCreate: [network]
    afterDelete: [network-teardown]
