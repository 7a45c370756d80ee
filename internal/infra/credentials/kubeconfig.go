// Package credentials prepares a cluster's kubeconfig, and gives Argo CD an account in that cluster.
package credentials

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"argosy.example/argosy/internal/infra/secret"
	"argosy.example/argosy/internal/lib/text"
)

// Config is a kubeconfig with one context, named after its cluster, and no reference to a file.
type Config struct {
	Server *url.URL

	config *api.Config
}

// Parse keeps only the current context of a kubeconfig, so that a hook cannot reach another
// cluster by mistake, and renames it. Files that it names are read from dir.
func Parse(data []byte, name, dir string, secrets *secret.Masker) (*Config, error) {
	data = text.Normalize(data)
	if err := text.CheckYAML(data); err != nil {
		return nil, fmt.Errorf("the provider's kubeconfig: %w", err)
	}
	loaded, err := clientcmd.Load(data)
	if err != nil { // its text may quote credentials
		return nil, errors.New("the provider's kubeconfig is not valid; it must print a kubeconfig and nothing else on stdout")
	}
	current := loaded.Contexts[loaded.CurrentContext]
	if names := slices.Collect(maps.Keys(loaded.Contexts)); loaded.CurrentContext == "" && len(names) == 1 {
		current = loaded.Contexts[names[0]]
	}
	if current == nil || loaded.Clusters[current.Cluster] == nil {
		return nil, errors.New("the provider's kubeconfig has no current context with a cluster; set its current-context")
	}
	config := api.NewConfig()
	config.CurrentContext, config.Contexts[name] = name, current
	cluster, user := loaded.Clusters[current.Cluster], loaded.AuthInfos[current.AuthInfo]
	if user == nil {
		user = api.NewAuthInfo()
	}
	// Unique names let kubeconfigs of several clusters be merged.
	current.Cluster, current.AuthInfo, config.Clusters[name], config.AuthInfos[name] = name, name, cluster, user
	cluster.LocationOfOrigin, user.LocationOfOrigin = filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "kubeconfig")
	if err := errors.Join(clientcmd.ResolveLocalPaths(config), api.FlattenConfig(config)); err != nil {
		return nil, fmt.Errorf("the provider's kubeconfig: %w", err)
	}
	for _, value := range []string{user.Token, user.Password, string(user.ClientKeyData), base64.StdEncoding.EncodeToString(user.ClientKeyData)} {
		secrets.AddLikely(value)
	}
	server, err := url.Parse(cluster.Server)
	if err != nil || server.Host == "" {
		return nil, errors.New("the provider's kubeconfig has no server URL")
	}
	return &Config{Server: server, config: config}, nil
}

// YAML gives the file's content.
func (c *Config) YAML() ([]byte, error) { return clientcmd.Write(*c.config) }

// Trust is how the cluster's certificate is verified.
type Trust struct {
	CAData     []byte `json:"caData,omitempty"`
	ServerName string `json:"serverName,omitempty"`
	Insecure   bool   `json:"insecure"`
}

// Trust gives the kubeconfig's own settings.
func (c *Config) Trust() Trust {
	cluster := c.config.Clusters[c.config.CurrentContext]
	return Trust{cluster.CertificateAuthorityData, cluster.TLSServerName, cluster.InsecureSkipTLSVerify}
}
