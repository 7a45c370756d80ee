package agent

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Allowed turns the URLs of --allow into the addresses that the agent carries. An http:// one covers
// its redirect to HTTPS: on port 443 if it has the default port, and otherwise on its own.
func Allowed(urls []string) ([]string, error) {
	var addresses []string
	for _, given := range urls {
		parsed, err := url.Parse(strings.TrimSpace(given))
		if err != nil || parsed.Hostname() == "" || parsed.User != nil || strings.Contains(parsed.Host, "*") ||
			(parsed.Scheme != "http" && parsed.Scheme != "https") {
			return nil, fmt.Errorf("an address to allow must be one server's URL with no password, such as http://argocd-server.argocd/")
		}
		ports := []string{cmp.Or(parsed.Port(), "443")}
		if parsed.Scheme == "http" && cmp.Or(parsed.Port(), "80") == "80" {
			ports = []string{"80", "443"}
		}
		for _, port := range ports {
			addresses = append(addresses, net.JoinHostPort(strings.ToLower(parsed.Hostname()), port))
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}
