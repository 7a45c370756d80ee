package credentials

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/kube"
)

// The names are those of "argocd cluster add", so that either tool can follow the other.
const (
	account     = "argocd-manager"
	role        = account + "-role"
	tokenSecret = account + "-long-lived-token"
	namespace   = "kube-system"
	core        = "/api/v1/namespaces/" + namespace
	rbacGroup   = "rbac.authorization.k8s.io"
	rbac        = "/apis/" + rbacGroup + "/v1"
)

type object = map[string]any

var accountObjects = []struct {
	collection string
	body       object
}{
	{core + "/serviceaccounts", object{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": object{"name": account}}},
	{rbac + "/clusterroles", object{
		"apiVersion": rbacGroup + "/v1", "kind": "ClusterRole", "metadata": object{"name": role},
		"rules": []object{
			{"apiGroups": []string{"*"}, "resources": []string{"*"}, "verbs": []string{"*"}},
			{"nonResourceURLs": []string{"*"}, "verbs": []string{"*"}},
		},
	}},
	{rbac + "/clusterrolebindings", object{
		"apiVersion": rbacGroup + "/v1", "kind": "ClusterRoleBinding", "metadata": object{"name": role + "-binding"},
		"roleRef":  object{"apiGroup": rbacGroup, "kind": "ClusterRole", "name": role},
		"subjects": []object{{"kind": "ServiceAccount", "name": account, "namespace": namespace}},
	}},
	{core + "/secrets", object{
		"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token",
		"metadata": object{"name": tokenSecret, "annotations": object{"kubernetes.io/service-account.name": account}},
	}},
}

// Client makes Argo CD's account in one cluster.
type Client struct{ api *kube.Client }

// Client connects as the kubeconfig's user. A credential plugin runs with env.
func (c *Config) Client(env shell.Env) (*Client, error) {
	config, err := clientcmd.NewDefaultClientConfig(*c.config.DeepCopy(), nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	if plugin := config.ExecProvider; plugin != nil {
		var inherited []api.ExecEnvVar
		for name := range shell.ProcessEnv().With(env) { // a name that env lacks is blanked
			inherited = append(inherited, api.ExecEnvVar{Name: name, Value: env[name]})
		}
		plugin.Env = append(inherited, plugin.Env...)
	}
	address, transport, err := kube.Transport(config)
	return &Client{kube.New(c.config.CurrentContext, address, transport)}, err
}

// EnsureAccount makes whichever parts of Argo CD's service account are missing.
func (c *Client) EnsureAccount(ctx context.Context) error {
	for _, o := range accountObjects {
		err := c.api.Do(ctx, http.MethodPost, o.collection, o.body, nil)
		if refusal, ok := errors.AsType[*kube.StatusError](err); ok && refusal.Status == http.StatusConflict {
			continue
		}
		if err != nil {
			return fmt.Errorf("cannot create the %s for Argo CD: %w", o.body["kind"], err)
		}
	}
	return nil
}

// AccountToken gives the account's token, or "" until the cluster has issued it.
func (c *Client) AccountToken(ctx context.Context) (string, error) {
	var secret struct {
		Data struct {
			Token []byte `json:"token"`
		} `json:"data"`
	}
	err := c.api.Do(ctx, http.MethodGet, core+"/secrets/"+tokenSecret, nil, &secret)
	return string(secret.Data.Token), err
}
