package auth

import (
	"fmt"
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

func (p *Provider) isGoogle() bool {
	return strings.HasPrefix(p.settings.Issuer, "https://accounts.google.com")
}

func (p *Provider) isEntra() bool {
	return strings.HasPrefix(p.settings.Issuer, "https://login.microsoftonline.") || strings.HasPrefix(p.settings.Issuer, "https://sts.windows.net/")
}

// vouchesFor reports whether an address is known to be the person's. Entra ID sends any that an admin
// or the user has typed, and says that its domain is verified only in the optional claim xms_edov.
func (p *Provider) vouchesFor(claims map[string]any) bool {
	if p.isEntra() {
		return slices.Contains([]string{"true", "1"}, strings.ToLower(fmt.Sprint(claims["xms_edov"])))
	}
	return fmt.Sprint(claims["email_verified"]) != "false"
}

// isForeignDomain recognises a private Google account that was opened with a company's address, and outlives the job.
func (p *Provider) isForeignDomain(name string, claims map[string]any) bool {
	_, domain, isAddress := strings.Cut(name, "@")
	hosted, _ := claims["hd"].(string)
	return p.isGoogle() && isAddress && !strings.EqualFold(domain, hosted) && !strings.EqualFold(domain, "gmail.com")
}

// AddressWarning says what a grant to addresses needs of this provider, or gives "". The provider may be nil.
func (p *Provider) AddressWarning(grant *fleet.AccessGrant) string {
	users := strings.Join(grant.Users, " ")
	switch {
	case p == nil || p.settings.UsernameClaim != "email" || !strings.Contains(users, "@"):
	case p.isEntra():
		return "Entra ID does not verify email, so an address matches only with the optional claim xms_edov. Add that claim, or grant to groups."
	case p.isGoogle() && strings.ContainsAny(users, "*{"):
		return "A grant by domain matches only accounts of the Google Workspace of that domain, by the claim hd."
	}
	return ""
}
