package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/handler"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/server"
)

func (a *App) accessCommands() []*cobra.Command {
	return []*cobra.Command{a.loginCommand(), a.logoutCommand(), a.whoamiCommand(), a.grantCommand(), a.userCommand(), a.sessionCommand(), a.tokenCommand(), a.auditCommand()}
}

func accessFlags(command *cobra.Command, options *server.Options) {
	flags, access := command.Flags(), &options.Access
	flags.StringVar(&options.PublicURL, "public-url", "", "where people find the console, for links and OIDC; a sub-path in it is served too")
	access.OIDC = map[string]string{}
	for key, usage := range map[string]string{
		"issuer":             "the `URL` of an OpenID Connect provider to sign in with",
		"client_id":          "Argosy's `id` at the provider",
		"client_secret_file": "a `file` with its secret, in place of ARGOSY_OIDC_CLIENT_SECRET",
		"ca_file":            "a `file` of PEM certificates to trust for the provider",
		"scopes":             "the `scopes` to ask for (default profile, email, and groups if it is offered)",
		"groups_claim":       "the `claim` that lists groups (default groups)",
		"username_claim":     "the `claim` that names a user (default email)",
		"title":              "the provider's `name` on the sign-in page",
	} {
		flags.Func("oidc-"+strings.ReplaceAll(key, "_", "-"), usage, func(value string) error {
			access.OIDC[key] = value
			return nil
		})
	}
	flags.Var((*duration)(&access.SessionLife), "session-life", "how long a session lasts (default 12h)")
	flags.Var((*duration)(&access.AuditRetention), "audit-retention", "delete audit entries older than this, such as 52w (default: keep them for good)")
	flags.BoolVar(&access.LogAudit, "log-audit", false, "copy each audit entry to the server's log")
	flags.BoolVar(&access.RequireReason, "require-reason", false, "refuse a change to production that has no reason")
	flags.Func("max-streams", fmt.Sprintf("the `number` of streams and shells that one user may have open (default %d)", handler.DefaultMaxStreams), func(value string) (err error) {
		access.MaxStreams, err = strconv.Atoi(strings.TrimSpace(value))
		if err != nil || access.MaxStreams < 1 {
			return errors.New("write a number from 1 up")
		}
		return nil
	})
	flags.Func("trusted-proxies", "`addresses` or networks whose X-Forwarded-For names the caller, as 10.0.0.0/8", func(value string) error {
		for _, item := range text.List(value) {
			network, err := netip.ParsePrefix(item)
			if address, notBare := netip.ParseAddr(item); notBare == nil {
				network, err = address.Prefix(address.BitLen())
			}
			if err != nil {
				return errors.New("write addresses or networks, such as 10.0.0.0/8,127.0.0.1")
			}
			access.TrustedProxies = append(access.TrustedProxies, network)
		}
		return nil
	})
}
