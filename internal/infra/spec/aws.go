package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// AWSConfig is provider-configs/aws.yaml.
type AWSConfig struct {
	Accounts []AWSAccount `key:"accounts"`
}

// AWSAccount is an account under an alias. Its ID and keys may be a whole ${VARIABLE}.
type AWSAccount struct {
	Name            string    `key:"name" required:"true" doc:"The alias that spec.awsAccount names."`
	AccountID       string    `key:"account_id" doc:"The account that the credentials must belong to, or ${VARIABLE}."`
	AccessKeyID     string    `key:"access_key_id" doc:"A key's ID, or ${VARIABLE}."`
	SecretAccessKey string    `key:"secret_access_key" doc:"Write it as ${VARIABLE}."`
	SessionToken    string    `key:"session_token" doc:"Write it as ${VARIABLE}."`
	Regions         []string  `key:"regions" doc:"Where strictDelete looks for clusters."`
	VPCs            []AWSVPC  `key:"vpcs"`
	EKSRoles        []AWSRole `key:"eks_roles"`
	NodeRoles       []AWSRole `key:"node_roles"`
}

// AWSVPC is a VPC under an alias.
type AWSVPC struct {
	Name  string `key:"name"`
	VPCID string `key:"vpc_id"`
}

// AWSRole is a role under an alias.
type AWSRole struct {
	Name    string `key:"name"`
	RoleARN string `key:"role_arn"`
}

// Account gives the entry of that alias, and whether there is one.
func (c AWSConfig) Account(alias string) (AWSAccount, bool) {
	for _, account := range c.Accounts {
		if account.Name == alias {
			return account, true
		}
	}
	return AWSAccount{}, false
}

// VPC gives the ID under that alias, or "".
func (a AWSAccount) VPC(alias string) string {
	for _, vpc := range a.VPCs {
		if vpc.Name == alias {
			return vpc.VPCID
		}
	}
	return ""
}

// RoleARN gives the ARN under that alias, or "".
func RoleARN(roles []AWSRole, alias string) string {
	for _, role := range roles {
		if role.Name == alias {
			return role.RoleARN
		}
	}
	return ""
}

var (
	wholeReference = regexp.MustCompile(`^\$\{([A-Za-z_][A-Za-z0-9_]*)\}$`)
	awsRegion      = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`)
	minorVersion   = regexp.MustCompile(`^[vV]?(\d{1,3}\.\d{1,3})(\.\d+)?$`)
	groupName      = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,62}$`)
	taintEffects   = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
)

// Reference gives the variable that a whole value ${VARIABLE} names, or "" for a literal.
func Reference(value string) string {
	if match := wholeReference.FindStringSubmatch(value); match != nil {
		return match[1]
	}
	return ""
}

// MinorVersion cuts "v1.33.2" to "1.33". It is "" for what is not a version.
func MinorVersion(version string) string {
	if match := minorVersion.FindStringSubmatch(version); match != nil {
		return match[1]
	}
	return ""
}

func (d *document) checkAccounts(config *AWSConfig) {
	seen := map[string]bool{}
	for i, account := range config.Accounts {
		path := index("accounts", i)
		if account.Name == "" || seen[account.Name] {
			d.errorf(path+".name", "give each account a name of its own", "the account's name %q is missing or repeated", account.Name)
		}
		seen[account.Name] = true
		for _, field := range [][2]string{
			{"account_id", account.AccountID}, {"access_key_id", account.AccessKeyID},
			{"secret_access_key", account.SecretAccessKey}, {"session_token", account.SessionToken},
		} {
			if strings.Contains(field[1], "$") && Reference(field[1]) == "" {
				d.errorf(path+"."+field[0], "write exactly ${VARIABLE}, with no default and no other text", "%s is not a whole reference", field[0])
			}
		}
		for j := range account.Regions {
			d.checkRegion(index(path+".regions", j), &account.Regions[j])
		}
	}
}

func (d *document) checkRegion(path string, region *string) {
	if *region = strings.ToLower(*region); !awsRegion.MatchString(*region) {
		d.errorf(path, "write a region such as eu-west-1", "%q is not an AWS region", *region)
	}
}

func (d *document) checkAWS(c *Cluster) {
	switch s := &c.Spec; {
	case c.Metadata.Region != "":
		d.checkRegion("metadata.region", &c.Metadata.Region)
	case s.Region != "":
		d.checkRegion("spec.region", &s.Region)
	default:
		d.errorf("metadata.region", "add one, such as eu-west-1", "metadata.region is missing")
	}
	if strings.Contains(c.Name(), ".") {
		d.errorf("metadata.name", `use "-" instead`, `an EKS cluster's name cannot hold "."`)
	}
	if version := c.Spec.KubernetesVersion; version != "" && MinorVersion(version) == "" {
		d.errorf("spec.kubernetesVersion", `write a minor version, such as "1.33"`, "%q is not a Kubernetes version", version)
	} else if strings.Count(version, ".") > 1 {
		d.warnf("spec.kubernetesVersion", "write "+MinorVersion(version), "EKS picks the patch version itself")
	}
	if alias := c.Spec.AWSKmsKeyAlias; alias != "" && !strings.HasPrefix(alias, "alias/") && !strings.HasPrefix(alias, "arn:") {
		d.errorf("spec.awsKmsKeyAlias", "write alias/"+alias, "%q is not a KMS alias", alias)
	}
	if len(c.Spec.Workflows.BeforeCreate) == 0 {
		for _, key := range c.MissingForEKS() {
			d.warnf("spec."+key, "set it, or have a beforeCreate workflow print it", "spec.%s is needed to create the cluster", key)
		}
	}
	if len(c.Spec.NodeGroups) > 0 {
		d.checkGroups(c)
	} else if nodes := c.Spec.Nodes; len(slices.Compact(slices.Clone(nodes))) > 1 {
		d.warnf("spec.nodes", "use nodeGroups for several sizes", "every node gets the first size, %s", nodes[0])
	}
}

// MissingForEKS lists the fields without which EKS cannot create the cluster.
func (c *Cluster) MissingForEKS() []string {
	var missing []string
	for _, keys := range [][3]string{
		{"awsVpcId", "awsVpcName"},
		{"awsEksRoleName", "awsEksRoleArn", "awsEksRole"},
		{"awsNodeRoleName", "awsNodeRoleArn", "awsNodeRole"},
	} {
		if cmp.Or(c.Field(keys[0]), c.Field(keys[1]), c.Field(keys[2])) == "" {
			missing = append(missing, keys[0])
		}
	}
	return missing
}

func (d *document) checkGroups(c *Cluster) {
	seen := map[string]bool{}
	for i, group := range c.Groups() {
		path := index("spec.nodeGroups", i)
		if seen[group.Name] || !groupName.MatchString(group.Name) {
			d.errorf(path+".name", "give each group its own name, of at most 63 letters, digits, \"-\" and \"_\"", "the node group's name %q is repeated or invalid", group.Name)
		}
		seen[group.Name] = true
		if least, _, most := group.Bounds(); least > most {
			d.errorf(path+".minCount", "lower it, or raise maxCount", "minCount %d is above maxCount %d", least, most)
		} else if group.MaxCount != 0 && group.MaxCount != most {
			d.warnf(path+".maxCount", "raise it to at least count", "maxCount is below count, so it becomes %d", most)
		}
		if group.DiskSize < 0 {
			d.errorf(path+".diskSize", "give a size in GB", "diskSize is negative")
		}
		if group.Mode != "" {
			d.warnf(path+".mode", "remove it", "EKS has no node group mode")
		}
		d.checkLabels(path+".labels", group.Labels)
		for j := range group.Taints {
			d.checkTaint(index(path+".taints", j), &group.Taints[j])
		}
	}
}

func (d *document) checkTaint(path string, taint *Taint) {
	if taint.Key == "" {
		d.errorf(path, "add one", "the taint has no key")
	}
	effect := strings.ReplaceAll(cmp.Or(taint.Effect, "NoSchedule"), "_", "")
	if i := slices.IndexFunc(taintEffects, func(e string) bool { return strings.EqualFold(e, effect) }); i >= 0 {
		taint.Effect = taintEffects[i]
	} else {
		d.errorf(path+".effect", Suggest(effect, taintEffects), "unknown taint effect %q", taint.Effect)
	}
}

// checkAliases finds the names that aws.yaml lacks, which must never fall back to ambient credentials.
func (d *document) checkAliases(c *Cluster, config AWSConfig) {
	account, known := config.Account(c.Spec.AWSAccount)
	if !known && c.Spec.AWSAccount != "" {
		var names []string
		for _, a := range config.Accounts {
			names = append(names, a.Name)
		}
		suggestion := "add it under accounts there"
		if nearest(c.Spec.AWSAccount, names) != "" {
			suggestion = Suggest(c.Spec.AWSAccount, names)
		}
		d.errorf("spec.awsAccount", suggestion, "the account %q is not in provider-configs/aws.yaml", c.Spec.AWSAccount)
		return
	}
	for _, alias := range []struct{ key, list, found, instead string }{
		{"awsVpcName", "vpcs", account.VPC(c.Spec.AWSVpcName), c.Spec.AWSVpcID},
		{"awsEksRole", "eks_roles", RoleARN(account.EKSRoles, c.Spec.AWSEksRole), c.Spec.AWSEksRoleArn + c.Spec.AWSEksRoleName},
		{"awsNodeRole", "node_roles", RoleARN(account.NodeRoles, c.Spec.AWSNodeRole), c.Spec.AWSNodeRoleArn + c.Spec.AWSNodeRoleName},
	} {
		if name := c.Field(alias.key); name != "" && alias.found == "" && alias.instead == "" {
			d.errorf("spec."+alias.key, "add it to the account in provider-configs/aws.yaml", "%q is not among the account's %s", name, alias.list)
		}
	}
}
