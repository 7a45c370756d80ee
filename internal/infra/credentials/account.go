package credentials

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"argosy.example/argosy/internal/infra/shell"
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

// Client talks to one cluster.
type Client struct {
	http   *http.Client
	config *Config
}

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
	config.Timeout = 30 * time.Second
	client, err := rest.HTTPClientFor(config)
	return &Client{client, c}, err
}

// EnsureAccount makes whichever parts of Argo CD's service account are missing.
func (c *Client) EnsureAccount(ctx context.Context) error {
	for _, o := range accountObjects {
		if status, err := c.do(ctx, http.MethodPost, o.collection, o.body, nil); err != nil && status != http.StatusConflict {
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
	_, err := c.do(ctx, http.MethodGet, core+"/secrets/"+tokenSecret, nil, &secret)
	return string(secret.Data.Token), err
}

func (c *Client) do(ctx context.Context, method, path string, body, reply any) (status int, err error) {
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // only maps, lists and strings
	}
	request, err := http.NewRequestWithContext(ctx, method, c.config.Server.JoinPath(path).String(), bytes.NewReader(payload))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, 1<<20))
	if response.StatusCode >= 300 {
		var problem struct {
			Message string `json:"message"`
		}
		_ = decoder.Decode(&problem) // the status alone will do
		return response.StatusCode, fmt.Errorf("the cluster answered %d: %s", response.StatusCode, cmp.Or(problem.Message, response.Status))
	}
	if reply != nil {
		err = decoder.Decode(reply)
	}
	return response.StatusCode, err
}
