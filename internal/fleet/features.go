package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Feature is something that Argosy does with an Argo CD token, and the right that it takes there.
type Feature struct {
	Name     string
	Title    string
	Resource string
	Action   string
}

// The features.
var (
	FeatureRead     = Feature{"read", "Read applications", "applications", "get"}
	FeatureLogs     = Feature{"logs", "Read logs", "logs", "get"}
	FeatureSync     = Feature{"sync", "Sync, cancel and roll back", "applications", "sync"}
	FeaturePause    = Feature{"pause", "Pause auto-sync", "applications", "update"}
	FeatureActions  = Feature{"actions", "Run resource actions", "applications", "action/*"}
	FeatureShell    = Feature{"shell", "Open a shell", "exec", "create"}
	FeatureClusters = Feature{"clusters", "List clusters", "clusters", "get"}

	Features = []Feature{FeatureRead, FeatureLogs, FeatureSync, FeaturePause, FeatureActions, FeatureShell, FeatureClusters}
)

// DefaultAccount is the Argo CD account that the instructions make.
const DefaultAccount = "argosy"

// Everything is the object that covers all of the feature's resources.
func (f Feature) Everything() string {
	if f == FeatureClusters {
		return "*"
	}
	return "*/*"
}

// Policy is the line of argocd-rbac-cm that grants the feature to an account.
func (f Feature) Policy(account string) string {
	return fmt.Sprintf("p, %s, %s, %s, %s, allow", cmp.Or(account, DefaultAccount), f.Resource, f.Action, f.Everything())
}

// TokenRight is whether an instance's token has a feature.
type TokenRight struct {
	Feature      string   `json:"feature" enum:"read,logs,sync,pause,actions,shell,clusters"`
	Title        string   `json:"title"`
	Allowed      bool     `json:"allowed" doc:"For every application."`
	Unknown      bool     `json:"unknown" doc:"Argo CD cannot be asked about this right; only using it tells."`
	ArgoProjects []string `json:"argoProjects,omitzero" doc:"Otherwise, the Argo CD projects in which it is allowed."`
	Policy       string   `json:"policy,omitzero" doc:"The line of argocd-rbac-cm that would allow it everywhere."`
}

// Allows reports whether the token is known to have the feature throughout an Argo CD project.
func (id *ServerIdentity) Allows(feature Feature, argoProject string) bool {
	return slices.ContainsFunc(id.Rights, func(right TokenRight) bool {
		return right.Feature == feature.Name && (right.Allowed || slices.Contains(right.ArgoProjects, argoProject))
	})
}

// AccountSetup tells how to make a dedicated Argo CD account.
type AccountSetup struct {
	ConfigMap     string `json:"configMap" doc:"Lines for argocd-cm."`
	RBACConfigMap string `json:"rbacConfigMap" doc:"Lines for argocd-rbac-cm."`
	Generate      string `json:"generate" doc:"The command that makes the token."`
	Verify        string `json:"verify" doc:"Commands that check its rights."`
}

// SetUpAccount writes the instructions for the named features. Reading is always among them.
func SetUpAccount(account string, features []string) (AccountSetup, error) {
	if err := CheckName("an account", account); err != nil {
		return AccountSetup{}, err
	}
	for _, name := range features {
		if !slices.ContainsFunc(Features, func(f Feature) bool { return f.Name == name }) {
			return AccountSetup{}, Errorf(Invalid, "%q is no feature. Choose from read, logs, sync, pause, actions, shell and clusters.", name)
		}
	}
	setup := AccountSetup{
		ConfigMap:     fmt.Sprintf("data:\n  accounts.%s: apiKey\n", account),
		RBACConfigMap: fmt.Sprintf("data:\n  policy.%s.csv: |\n", account),
		Generate:      fmt.Sprintf("argocd account generate-token --account %s > %[1]s.token\n", account),
	}
	var verify strings.Builder
	canI := func(action, resource, object, answer string) {
		fmt.Fprintf(&verify, "argocd account can-i --auth-token \"$(cat %s.token)\" '%s' %s '%s'  # %s\n",
			account, action, resource, object, answer)
	}
	for _, feature := range Features {
		if feature != FeatureRead && !slices.Contains(features, feature.Name) {
			continue
		}
		setup.RBACConfigMap += "    " + feature.Policy(account) + "\n"
		if feature != FeatureActions { // can-i refuses the question
			canI(feature.Action, feature.Resource, feature.Everything(), "yes")
		}
		if feature == FeatureShell {
			setup.ConfigMap += "  exec.enabled: \"true\"\n"
		}
	}
	canI("delete", "applications", "*/*", "no")
	setup.Verify = verify.String()
	return setup, nil
}
