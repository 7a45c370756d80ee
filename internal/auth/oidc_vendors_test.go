package auth

import (
	"testing"

	"argosy.example/argosy/internal/fleet"
)

func TestAnAddressCountsOnlyWhereItsProviderVouchesForIt(t *testing.T) {
	const google, entra = "https://accounts.google.com", "https://login.microsoftonline.com/tenant/v2.0"
	grant := fleet.AccessGrant{Role: "viewer", Users: []string{"*@example.com"}}
	for _, c := range []struct {
		issuer, claim string
		value         any
		want          int
	}{
		{google, "hd", "example.com", 1}, {google, "hd", "other.example", 0}, {google, "email_verified", true, 0},
		{entra, "xms_edov", true, 1}, {entra, "tid", "tenant", 0}, {"https://login.example.com", "email_verified", true, 1},
	} {
		p := &Provider{settings: OIDC{Issuer: c.issuer, UsernameClaim: "email", GroupsClaim: "groups"}}
		person := p.read("id", map[string]any{"email": "ann@example.com", c.claim: c.value}).Person
		if got := len(grant.For(&person)); got != c.want {
			t.Errorf("%+v: %d grants", c, got)
		}
	}
}
