// Package credentials prepares a cluster's kubeconfig, and gives Argo CD an account in that cluster.
package credentials

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/infra/secret"
	"argosy.example/argosy/internal/kube"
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
	loaded, err := kube.LoadKubeconfig(data)
	if errors.Is(err, text.ErrYAMLTooLarge) {
		return nil, fmt.Errorf("the provider's kubeconfig: %w", err)
	}
	if err != nil {
		return nil, errors.New("the provider's kubeconfig is not valid; it must print a kubeconfig and nothing else on stdout")
	}
	current := loaded.Contexts[loaded.CurrentContext]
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

// TLS says how the kubeconfig verifies the cluster's certificate.
func (c *Config) TLS() argocd.ClusterTLS {
	cluster := c.config.Clusters[c.config.CurrentContext]
	return argocd.ClusterTLS{
		CAData:     cluster.CertificateAuthorityData,
		ServerName: cluster.TLSServerName,
		Insecure:   cluster.InsecureSkipTLSVerify,
	}
}
