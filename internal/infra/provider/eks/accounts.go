package eks

import (
	"cmp"
	"strings"

	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
)

// accountsFile is provider-configs/aws.yaml.
type accountsFile struct {
	Accounts []account `key:"accounts"`
}

// account is an account under an alias. Its ID and keys may be a whole ${VARIABLE}.
type account struct {
	Name            string      `key:"name" required:"true" doc:"The alias that spec.awsAccount names."`
	AccountID       string      `key:"account_id" doc:"The account that the credentials must belong to, or ${VARIABLE}."`
	AccessKeyID     string      `key:"access_key_id" doc:"A key's ID, or ${VARIABLE}."`
	SecretAccessKey string      `key:"secret_access_key" doc:"Write it as ${VARIABLE}."`
	SessionToken    string      `key:"session_token" doc:"Write it as ${VARIABLE}."`
	Regions         []string    `key:"regions" doc:"Where strictDelete looks for clusters."`
	VPCs            []vpcAlias  `key:"vpcs"`
	EKSRoles        []roleAlias `key:"eks_roles"`
	NodeRoles       []roleAlias `key:"node_roles"`
}

// vpcAlias is a VPC under an alias.
type vpcAlias struct {
	Name  string `key:"name"`
	VPCID string `key:"vpc_id"`
}

// roleAlias is a role under an alias.
type roleAlias struct {
	Name    string `key:"name"`
	RoleARN string `key:"role_arn"`
}

// Account gives the entry of that alias, and whether there is one.
func (c *accountsFile) Account(alias string) (account, bool) {
	for _, entry := range c.Accounts {
		if entry.Name == alias {
			return entry, true
		}
	}
	return account{}, false
}

// VPC gives the ID under that alias, or "".
func (a account) VPC(alias string) string {
	for _, vpc := range a.VPCs {
		if vpc.Name == alias {
			return vpc.VPCID
		}
	}
	return ""
}

// aliasedRole gives the ARN under that alias, or "".
func aliasedRole(roles []roleAlias, alias string) string {
	for _, role := range roles {
		if role.Name == alias {
			return role.RoleARN
		}
	}
	return ""
}

// Check reports the faults of aws.yaml.
func (c *accountsFile) Check(d *spec.Document) {
	seen := map[string]bool{}
	for i, account := range c.Accounts {
		path := spec.Index("accounts", i)
		if account.Name == "" || seen[account.Name] {
			d.Errorf(path+".name", "give each account a name of its own", "the account's name %q is missing or repeated", account.Name)
		}
		seen[account.Name] = true
		for _, field := range [][2]string{
			{"account_id", account.AccountID}, {"access_key_id", account.AccessKeyID},
			{"secret_access_key", account.SecretAccessKey}, {"session_token", account.SessionToken},
		} {
			if strings.Contains(field[1], "$") && spec.Reference(field[1]) == "" {
				d.Errorf(path+"."+field[0], "write exactly ${VARIABLE}, with no default and no other text", "%s is not a whole reference", field[0])
			}
		}
		for j := range account.Regions {
			checkRegion(d, spec.Index(path+".regions", j), &account.Regions[j])
		}
	}
}

// secrets gives every key in aws.yaml, also those of accounts that the run does not use.
func secrets(repo *spec.Repository, env shell.Env) (values []string) {
	for _, entry := range spec.ConfigOf[accountsFile](repo).Accounts {
		for _, value := range []string{entry.AccessKeyID, entry.SecretAccessKey, entry.SessionToken} {
			values = append(values, cmp.Or(env[spec.Reference(value)], value))
		}
	}
	return values
}
