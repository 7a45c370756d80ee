package kube

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// MaxKubeconfig is the largest that is read, in bytes.
const MaxKubeconfig = 512 << 10

// Kubeconfig is an uploaded kubeconfig that runs no program and reads no file.
type Kubeconfig struct {
	// Text holds the current context alone.
	Text      string
	Address   *url.URL
	Transport http.RoundTripper
}

// LoadKubeconfig reads a kubeconfig however it was saved, and makes a sole context the current one.
// It trusts the content, and its errors quote none of it.
func LoadKubeconfig(data []byte) (*api.Config, error) {
	data = text.Normalize(data)
	if err := text.CheckYAML(data); err != nil {
		return nil, err
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		return nil, errors.New("it is not a kubeconfig")
	}
	if config.CurrentContext == "" && len(config.Contexts) == 1 {
		config.CurrentContext = slices.Collect(maps.Keys(config.Contexts))[0]
	}
	return config, nil
}

// ParseKubeconfig checks a kubeconfig from a user. Its errors quote no credential.
func ParseKubeconfig(content string) (*Kubeconfig, error) {
	if len(content) > MaxKubeconfig {
		return nil, fleet.Errorf(fleet.Invalid, "The kubeconfig is larger than %d KiB. Keep one context: kubectl config view --minify --flatten", MaxKubeconfig>>10)
	}
	config, err := LoadKubeconfig([]byte(content))
	if errors.Is(err, text.ErrYAMLTooLarge) {
		return nil, fleet.Errorf(fleet.Invalid, "The kubeconfig is refused: %s. Write it anew with: kubectl config view --minify --flatten", err)
	}
	if unseen := text.NoBreakSpace(text.Normalize([]byte(content)), 0); err != nil && unseen != "" {
		return nil, fleet.Errorf(fleet.Invalid, "The kubeconfig is not valid YAML: %s.", unseen)
	} else if err != nil || len(config.Clusters) == 0 {
		return nil, fleet.Errorf(fleet.Invalid, "That is not a kubeconfig with a cluster. Make one with: kubectl config view --minify --flatten")
	}
	if entries := unsafeEntries(config); len(entries) > 0 {
		return nil, fleet.Errorf(fleet.Invalid, "A kubeconfig may not run programs or read the server's files, and this one has %s. "+
			"Embed files with 'kubectl config view --minify --flatten'; in place of a program, use a service account's token or the agent.", strings.Join(entries, ", "))
	}
	if api.MinifyConfig(config) != nil {
		return nil, fleet.Errorf(fleet.Invalid, "The kubeconfig has no current context whose cluster and user it defines. Choose one with 'kubectl config use-context'.")
	}
	settings, err := clientcmd.NewNonInteractiveClientConfig(*config, config.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fleet.Errorf(fleet.Invalid, "The kubeconfig's current context is not complete. Check it with 'kubectl version'.")
	}
	address, transport, err := Transport(settings)
	if err != nil || address.User != nil || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fleet.Errorf(fleet.Invalid, "The kubeconfig's server, certificates or key are not valid. Check it with 'kubectl version'.")
	}
	minified, err := clientcmd.Write(*config)
	return &Kubeconfig{Text: string(minified), Address: address, Transport: transport}, err
}

func unsafeEntries(config *api.Config) (entries []string) {
	note := func(kind, name string, fields map[string]bool) {
		for field, present := range fields {
			if present {
				entries = append(entries, fmt.Sprintf("%s in the %s %q", field, kind, text.Shorten(name, 100)))
			}
		}
	}
	for name, cluster := range config.Clusters {
		note("cluster", name, map[string]bool{"certificate-authority": cluster.CertificateAuthority != ""})
	}
	for name, user := range config.AuthInfos {
		note("user", name, map[string]bool{
			"exec": user.Exec != nil, "auth-provider": user.AuthProvider != nil, "tokenFile": user.TokenFile != "",
			"client-certificate": user.ClientCertificate != "", "client-key": user.ClientKey != "",
		})
	}
	slices.Sort(entries)
	return entries[:min(len(entries), 10)]
}

// DirectTransport is Transport for a pod's own cluster. HTTPS_PROXY there is the way out to Argosy,
// and has no route back to the cluster's API.
func DirectTransport(settings *rest.Config) (*url.URL, http.RoundTripper, error) {
	settings.Proxy = http.ProxyURL(nil)
	return Transport(settings)
}

// Transport gives a cluster's address, and a transport that signs in to it and can carry WebSockets.
func Transport(settings *rest.Config) (*url.URL, http.RoundTripper, error) {
	settings.NextProtos = []string{"http/1.1"}
	address, _, err := rest.DefaultServerUrlFor(settings)
	if err != nil {
		return nil, nil, err
	}
	transport, err := rest.TransportFor(settings)
	return address, transport, err
}
