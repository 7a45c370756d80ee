package faults

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cluster/agent/agenttest"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

// writeCertificate makes one that names no replica's address, and gives a transport that trusts it alone.
func writeCertificate(t *testing.T, certFile, keyFile string) *http.Transport {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{DNSNames: []string{"argosy.test"}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	check(t, os.WriteFile(certFile, append([]byte("\ufeff"), chain...), 0o600))
	check(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "argosy.test"}, DisableKeepAlives: true}
}

func TestAnAgentsClusterIsReachedFromBothReplicasOverRenewedTLS(t *testing.T) {
	t.Parallel()
	url, certFile, keyFile := storetest.PostgresURL(t), filepath.Join(t.TempDir(), "tls.crt"), filepath.Join(t.TempDir(), "tls.key")
	transport := writeCertificate(t, certFile, keyFile)
	flags := []string{"--tls-cert-file", certFile, "--tls-key-file", keyFile}
	holder, other := replica(t, url, flags...), replica(t, url, flags...)
	if err := holder.post("/clusters", nil); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("a client that does not trust it gets %v", err)
	}
	holder.HTTP.Transport, other.HTTP.Transport = transport, transport
	argo := StartArgo(t, sim.Options{LogInterval: -1})
	argo.Add(sim.App("web"))
	check(t, holder.post("/clusters", api.NewCluster{Name: "edge"}))
	token, err := client.Send[api.AgentToken](t.Context(), holder.Client, http.MethodPost, "/clusters/edge/token", nil)
	check(t, err)
	agent := agenttest.New(t, holder.URL, token.Token, argo.URL)
	agent.Transport = transport
	agenttest.Run(t, agent)
	change := api.InstanceChange{ViaAgent: new(true), Cluster: new("edge"), URL: &argo.URL, Token: new(argo.Token(sim.Viewer))}
	awaitReach := func() {
		for _, p := range []*process{holder, other} {
			Eventually(t, "a new connection through the agent", func() (any, bool) {
				err := p.post("/instance-tests", api.NewInstance{Name: "eu", InstanceChange: change})
				return err, err == nil
			})
		}
	}
	awaitReach()
	other.add(argo, change)
	if pods := get[api.List[fleet.Pod]](other, "/services/eu/argocd/web/pods"); pods.Total == 0 {
		t.Error("no pods came through the other replica")
	}

	check(t, os.WriteFile(keyFile, []byte("half written"), 0o600))
	Eventually(t, "the broken file to be noticed", func() (any, bool) {
		holder.awaitReadiness(http.StatusOK)
		for _, entry := range holder.logged() {
			if entry["msg"] == "Keeping the last TLS certificate" {
				return nil, true
			}
		}
		return nil, false
	})
	holder.awaitReadiness(http.StatusOK)
	renewed := writeCertificate(t, certFile, keyFile)
	holder.HTTP.Transport, other.HTTP.Transport = renewed, renewed
	awaitReach()
}
