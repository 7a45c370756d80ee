package server

import (
	"net"
	"strings"

	"argosy.example/argosy/internal/cluster/access"
	"argosy.example/argosy/internal/store"
)

func (o *Options) replica() store.Replica {
	self := store.Replica{URL: o.replicaURL()}
	if o.certificate != nil {
		self.Certificate = access.Fingerprint(o.certificate.current().Certificate[0])
	}
	return self
}

// replicaURL is where other replicas reach this one: ARGOSY_REPLICA_URL, else the address that it
// listens on, with the machine's own in place of a wildcard.
func (o *Options) replicaURL() string {
	if url := o.getenv("ARGOSY_REPLICA_URL"); url != "" {
		// A replica that serves TLS serves nothing else.
		return strings.Replace(strings.TrimRight(url, "/"), "http://", o.scheme(), 1)
	}
	host, port, _ := net.SplitHostPort(o.Listen)
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
		addresses, _ := net.InterfaceAddrs() // without them, loopback is the best guess
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
				host = network.IP.String()
				break
			}
		}
	}
	return o.scheme() + net.JoinHostPort(host, port)
}
