package agent

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"text/template"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/fleet"
)

//go:embed manifest.yaml.tmpl
var manifestText string

var namespacePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// CheckServer refuses what is not the URL of an Argosy.
func CheckServer(server string) error {
	if parsed, err := url.Parse(server); err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" ||
		(parsed.Scheme != "http" && parsed.Scheme != "https") {
		return fleet.Errorf(fleet.Invalid, "The server must be Argosy's URL with no password, such as https://argosy.example.com.")
	}
	return nil
}

// CheckInstall tidies the settings, and refuses those that cannot work.
func CheckInstall(i *api.Install) error {
	i.Server, i.Image = strings.TrimSpace(i.Server), strings.TrimSpace(i.Image)
	i.Namespace = cmp.Or(strings.TrimSpace(i.Namespace), "argosy")
	if _, err := Allowed(i.Allow); err != nil {
		return fleet.Errorf(fleet.Invalid, "Cannot install the agent: %s.", err)
	}
	switch {
	case i.Image == "" || strings.ContainsAny(i.Image, " \t\r\n"):
		return fleet.Errorf(fleet.Invalid, "Name an image of Argosy that the cluster can pull, such as registry.example.com/argosy:1.0.")
	case !namespacePattern.MatchString(i.Namespace):
		return fleet.Errorf(fleet.Invalid, "%q is not a namespace's name. Use lower-case letters, digits and hyphens.", i.Namespace)
	}
	return CheckServer(i.Server)
}

// Manifest gives the Kubernetes objects that run a checked Install with a token.
func Manifest(i *api.Install, token string) (string, error) {
	quote := func(value string) (string, error) {
		quoted, err := json.Marshal(strings.TrimSpace(value))
		return string(quoted), err
	}
	parsed, err := template.New("").Funcs(template.FuncMap{"quote": quote}).Parse(manifestText)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, struct {
		*api.Install
		Token, TokenID string
	}{i, token, auth.Hash(token)[:8]})
	return out.String(), err
}
