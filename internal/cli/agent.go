package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/kube"
	"argosy.example/argosy/internal/lib/text"
)

type agentFlags struct {
	server, tokenFile, caFile, headerFile, kubeconfig string
	allow, headers                                    []string
}

func (a *App) agentCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "agent", Short: "Join a cluster to Argosy from inside, with no port opened",
		Long: "Dial out to Argosy, and carry its requests to the addresses of --allow and to this cluster's API.\n" +
			"All else is refused. HTTPS_PROXY is honoured. 'argosy cluster install' prints a manifest that runs it.",
		Example: "  argosy agent --server https://argosy.example.com --token-file token --allow http://argocd-server.argocd/",
		Args:    cobra.NoArgs,
	}
	var f agentFlags
	flags := command.Flags()
	flags.StringVar(&f.server, "server", "", "Argosy's `URL`")
	flags.StringVar(&f.tokenFile, "token-file", "", "the `FILE` that holds the output of 'argosy cluster token', or - for standard input")
	flags.StringArrayVar(&f.allow, "allow", nil, "the `URL` of an Argo CD to carry; repeatable")
	flags.StringArrayVar(&f.headers, "header", nil, "'NAME: VALUE' for a gateway in front of Argosy; repeatable")
	flags.StringVar(&f.headerFile, "header-file", "", "a `FILE` of such headers, one a line, for secret ones")
	flags.StringVar(&f.caFile, "ca-file", "", "a `FILE` with the CA of Argosy's certificate")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "reach Kubernetes with this `FILE`, in place of the pod's service account")
	_ = command.MarkFlagRequired("server")
	_ = command.MarkFlagRequired("token-file")
	command.RunE = func(command *cobra.Command, _ []string) error {
		running, err := a.newAgent(&f)
		if err == nil {
			running.Run(command.Context())
		}
		return err
	}
	a.logFormatFlag(command)
	return command
}

func (a *App) newAgent(f *agentFlags) (*agent.Agent, error) {
	made := &agent.Agent{Server: strings.TrimSpace(f.server), Log: slog.Default()}
	if err := agent.CheckServer(made.Server); err != nil {
		return nil, usagef("--server: %s", err)
	}
	var err error
	if made.Allow, err = agent.Allowed(text.List(f.allow...)); err != nil {
		return nil, usagef("--allow: %s", err)
	}
	if made.Header, err = agentHeaders(f); err != nil {
		return nil, err
	}
	made.Token = func() (string, error) {
		content, err := a.readInput(f.tokenFile)
		if token := text.Token(content); err != nil || (token != "" && httpguts.ValidHeaderFieldValue(token)) {
			return token, err
		}
		return "", fmt.Errorf("%s holds no token; make one with 'argosy cluster token NAME'", f.tokenFile)
	}
	first, err := made.Token()
	if err != nil {
		return nil, err
	}
	if f.tokenFile == "-" {
		made.Token = func() (string, error) { return first, nil }
	}
	var ca []byte
	if f.caFile != "" {
		if ca, err = text.ReadFile(f.caFile); err != nil {
			return nil, err
		}
	}
	if made.Transport, err = agent.NewTransport(made.Server, ca, http.ProxyFromEnvironment); err != nil {
		return nil, err
	}
	made.Kubernetes, err = kubernetesProxy(f.kubeconfig)
	if err != nil && f.kubeconfig != "" {
		return nil, fmt.Errorf("--kubeconfig: %w", err)
	} else if err != nil && !errors.Is(err, rest.ErrNotInCluster) {
		made.Log.Warn("The service account cannot be used", "error", err)
	}
	return made, nil
}

func agentHeaders(f *agentFlags) (http.Header, error) {
	lines := f.headers
	if f.headerFile != "" {
		content, err := text.ReadFile(f.headerFile)
		if err != nil {
			return nil, err
		}
		lines = append(lines, strings.Split(string(content), "\n")...)
	}
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case name == "" && !found:
		case !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, usagef("Write each header as 'NAME: VALUE'.")
		default:
			header.Add(name, value)
		}
	}
	return header, nil
}

// kubernetesProxy never takes KUBECONFIG or ~/.kube/config: a person's own rights are lent to the
// server only when they name the file.
func kubernetesProxy(kubeconfig string) (http.Handler, error) {
	load, transportOf := rest.InClusterConfig, kube.DirectTransport
	if kubeconfig != "" {
		transportOf = kube.Transport
		load = func() (*rest.Config, error) { return clientcmd.BuildConfigFromFlags("", kubeconfig) }
	}
	settings, err := load()
	if err != nil {
		return nil, err
	}
	address, transport, err := transportOf(settings)
	if err != nil {
		return nil, err
	}
	return agent.KubernetesProxy(address, transport), nil
}
