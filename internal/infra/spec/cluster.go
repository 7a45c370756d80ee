package spec

import (
	"cmp"
	"time"
)

// The providers that a definition can use.
const (
	ProviderAWS     = "aws"
	ProviderCommand = "command"
)

// Cluster is a cluster definition. The doc tags are published in the JSON Schemas.
type Cluster struct {
	APIVersion string          `key:"apiVersion" doc:"Always v1."`
	Kind       string          `key:"kind" enum:"Cluster"`
	Metadata   ClusterMetadata `key:"metadata" required:"true"`
	Spec       ClusterSpec     `key:"spec" required:"true"`

	File   string    // from the repository's root
	Digest string    // changes with the definition's meaning, not with its comments or layout
	Expiry time.Time // zero for never
	Doubt  string    // a slip that may have been meant to guard the cluster, so it stops a deletion

	document *document
}

// ClusterMetadata names a cluster.
type ClusterMetadata struct {
	Name        string            `key:"name" required:"true" doc:"The cluster's name at its provider, and its kubeconfig context."`
	Region      string            `key:"region" doc:"The region. Required on AWS."`
	Description string            `key:"description"`
	Labels      map[string]string `key:"labels"`
}

// ClusterSpec is what a cluster should be.
type ClusterSpec struct {
	Provider          string      `key:"provider" doc:"aws or command. gcp, azure and civo are not supported yet."`
	Region            string      `key:"region" doc:"Used when metadata.region is empty."`
	KubernetesVersion string      `key:"kubernetesVersion" doc:"A minor version, such as \"1.33\"."`
	ClusterType       string      `key:"clusterType" doc:"Passed to hooks as HYVE_CLUSTER_TYPE."`
	Nodes             []NodeSize  `key:"nodes" doc:"One node group: as many nodes as entries, of the first entry's size."`
	NodeGroups        []NodeGroup `key:"nodeGroups" doc:"Node groups. Wins over nodes."`
	Workflows         Hooks       `key:"workflows" doc:"The workflows that each hook runs, in order."`
	DynamicFields     []string    `key:"dynamicFields" doc:"Fields that beforeCreate must fill before the cluster is created."`
	Delete            bool        `key:"delete" doc:"Delete the cluster, then remove this file."`
	Pause             bool        `key:"pause" doc:"Leave the cluster alone. Beats delete and expiresAt."`
	Protect           bool        `key:"protect" doc:"Refuse to delete the cluster."`
	Production        bool        `key:"production" doc:"Marks a production cluster."`
	ExpiresAt         string      `key:"expiresAt" doc:"An RFC 3339 time. Once past, the same as delete: true."`
	Commands          *Commands   `key:"commands" doc:"Shell text for the command provider."`
	ArgoCD            *ArgoCD     `key:"argocd" doc:"Register the cluster with Argo CD."`

	AWSAccount      string `key:"awsAccount" doc:"An account's name in provider-configs/aws.yaml."`
	AWSAccountID    string `key:"awsAccountId" doc:"The account number that the credentials must belong to."`
	AWSProfile      string `key:"awsProfile" doc:"A named AWS profile, used instead of the account's keys."`
	AWSVpcID        string `key:"awsVpcId" doc:"An existing VPC."`
	AWSVpcName      string `key:"awsVpcName" doc:"A name in the account's vpcs."`
	AWSEksRole      string `key:"awsEksRole" doc:"A name in the account's eks_roles."`
	AWSEksRoleName  string `key:"awsEksRoleName" doc:"The control plane's IAM role."`
	AWSEksRoleArn   string `key:"awsEksRoleArn" doc:"Wins over awsEksRoleName."`
	AWSNodeRole     string `key:"awsNodeRole" doc:"A name in the account's node_roles."`
	AWSNodeRoleName string `key:"awsNodeRoleName" doc:"The nodes' IAM role."`
	AWSNodeRoleArn  string `key:"awsNodeRoleArn" doc:"Wins over awsNodeRoleName."`
	AWSKmsKeyAlias  string `key:"awsKmsKeyAlias" doc:"The KMS alias (alias/…) that encrypts Secrets. Set at creation."`
	AWSClusterSgID  string `key:"awsClusterSgId" doc:"A security group for the control plane."`
	AWSWorkerSgID   string `key:"awsWorkerSgId" doc:"A security group for the nodes."`

	GCPProject          string `key:"gcpProject"`
	GCPProjectID        string `key:"gcpProjectId"`
	AzureSubscription   string `key:"azureSubscription"`
	AzureSubscriptionID string `key:"azureSubscriptionId"`
	AzureResourceGroup  string `key:"azureResourceGroup"`
	CivoOrganization    string `key:"civoOrganization"`
	CivoOrgID           string `key:"civoOrgId"`

	Ingress           any `key:"ingress" doc:"Accepted; nothing is installed."`
	PendingWorkflows  any `key:"pendingWorkflows" doc:"Accepted; never run."`
	WorkflowSchedules any `key:"workflowSchedules" doc:"Accepted; never run."`
}

// NodeGroup is a set of like nodes.
type NodeGroup struct {
	Name         string            `key:"name" doc:"CLUSTER-nodes by default."`
	InstanceType string            `key:"instanceType" doc:"t3.medium by default."`
	Count        int               `key:"count" doc:"How many nodes; at least 1."`
	MinCount     int               `key:"minCount" doc:"With maxCount, the range within which an autoscaler's count is left alone."`
	MaxCount     int               `key:"maxCount" doc:"count + 2 when unset or below count."`
	DiskSize     int               `key:"diskSize" doc:"The root disk, in GB."`
	Labels       map[string]string `key:"labels"`
	Spot         bool              `key:"spot"`
	Taints       []Taint           `key:"taints"`
	Mode         string            `key:"mode" doc:"For AKS; ignored."`
}

// Taint keeps pods off a node group.
type Taint struct {
	Key    string `key:"key" required:"true"`
	Value  string `key:"value"`
	Effect string `key:"effect" enum:"NoSchedule,PreferNoSchedule,NoExecute"`
}

// Commands drive the command provider.
type Commands struct {
	Exists      Text          `key:"exists" required:"true" doc:"Prints true or false. Anything else is an error."`
	Create      Text          `key:"create" required:"true"`
	Kubeconfig  Text          `key:"kubeconfig" required:"true" doc:"Prints a kubeconfig."`
	Delete      Text          `key:"delete" required:"true"`
	Update      Text          `key:"update" doc:"Runs when the definition has changed."`
	Timeout     time.Duration `key:"timeout" doc:"The longest that one command may run; 2h by default, 5m for exists and kubeconfig."`
	WaitTimeout time.Duration `key:"waitTimeout" doc:"How long exists may take to agree after create or delete; 2m by default."`
}

// ArgoCD says where a cluster is registered.
type ArgoCD struct {
	Server        string            `key:"server" required:"true" doc:"Argo CD's URL."`
	TokenEnv      string            `key:"tokenEnv" doc:"The variable that holds the token; ARGOCD_AUTH_TOKEN by default."`
	Labels        map[string]string `key:"labels" doc:"Labels for ApplicationSets to select on."`
	Insecure      bool              `key:"insecure" doc:"Do not verify Argo CD's certificate."`
	CAFile        string            `key:"caFile" doc:"A PEM file that verifies Argo CD's certificate, from the repository's root."`
	ClusterServer string            `key:"clusterServer" doc:"The cluster's URL as Argo CD reaches it, if not the kubeconfig's."`
	Timeout       time.Duration     `key:"timeout" doc:"How long applications may take to go before a deletion; 10m by default."`
}

// Name is the cluster's identity.
func (c *Cluster) Name() string { return c.Metadata.Name }

// Region is the region, wherever it is written.
func (c *Cluster) Region() string { return cmp.Or(c.Metadata.Region, c.Spec.Region) }

// SaysProduction tells "production: false" from a definition that does not say.
func (c *Cluster) SaysProduction() bool {
	return c.Spec.Production || c.document != nil && c.document.has("spec.production")
}

// DeletionReason says why the definition asks for deletion at that time, or is "".
func (c *Cluster) DeletionReason(now time.Time) string {
	switch {
	case c.Spec.Pause:
		return ""
	case c.Spec.Delete:
		return "delete: true"
	case !c.Expiry.IsZero() && !now.Before(c.Expiry):
		return "expired at " + c.Expiry.Format(time.RFC3339)
	}
	return ""
}

// Bounds gives the group's least, wanted and greatest size, with the format's defaults.
func (g NodeGroup) Bounds() (least, count, most int) {
	least, count, most = max(g.MinCount, 1), max(g.Count, 1), g.MaxCount
	if most < count {
		most = count + 2
	}
	if g.MaxCount == 0 {
		most = max(most, least)
	}
	return least, max(count, least), most
}

// Groups gives the node groups, with nodes and the defaults applied.
func (c *Cluster) Groups() []NodeGroup {
	groups := append([]NodeGroup(nil), c.Spec.NodeGroups...)
	if nodes := c.Spec.Nodes; len(groups) == 0 && len(nodes) > 0 {
		groups = []NodeGroup{{InstanceType: string(nodes[0]), Count: len(nodes)}}
	} else if len(groups) == 0 {
		groups = []NodeGroup{{Count: 2}}
	}
	for i := range groups {
		groups[i].Name = cmp.Or(groups[i].Name, c.Name()+"-nodes")
		groups[i].InstanceType = cmp.Or(groups[i].InstanceType, "t3.medium")
	}
	return groups
}
