package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// Access is what the file says of who may do what.
type Access struct {
	// OIDC has the values of [oidc] by their keys. Those of files are absolute paths.
	OIDC   map[string]string
	Grants []fleet.AccessGrant
}

// OIDCKeys are the keys of [oidc]. Each is also a variable, as ARGOSY_OIDC_CLIENT_ID.
var OIDCKeys = []string{
	"issuer", "client_id", "client_secret", "client_secret_file", "ca_file", "scopes", "groups_claim", "username_claim", "title",
}

func (l *loader) access(root value) (access Access) {
	if oidc := root.table().get("oidc").table(); oidc.raw != nil {
		oidc.allowOnly(OIDCKeys)
		access.OIDC = map[string]string{}
		for _, key := range OIDCKeys {
			var setting string
			if key == "scopes" {
				setting = strings.Join(oidc.get(key).list(), " ")
			} else {
				setting = oidc.get(key).text()
			}
			if strings.HasSuffix(key, "_file") && setting != "" && !filepath.IsAbs(setting) {
				setting = filepath.Join(l.directory, setting)
			}
			access.OIDC[key] = setting
		}
	}
	grants := root.table().get("grants")
	tables, ok := grants.raw.([]any)
	if !ok && grants.raw != nil {
		grants.fault("must be written [[grants]], once for each grant.")
	}
	for n, raw := range tables {
		table := grants.child(strconv.Itoa(n+1), raw).table()
		grant := table.grant(n + 1)
		if slices.ContainsFunc(access.Grants, func(other fleet.AccessGrant) bool { return other.Name == grant.Name }) {
			table.fault("has the name of an earlier grant. Rename one.")
		}
		access.Grants = append(access.Grants, grant)
	}
	return access
}

// allowOnly makes a misspelt key a fault: a limit that is passed over would give too much.
func (v value) allowOnly(keys []string) {
	for _, entry := range v.entries() {
		if !slices.Contains(keys, fold(entry.key())) {
			entry.fault("is not known. Use one of %s.", strings.Join(keys, ", "))
		}
	}
}

func (v value) grant(number int) fleet.AccessGrant {
	before := len(v.loader.faults)
	grant := fleet.AccessGrant{
		Name: cmp.Or(v.get("name").text(), fmt.Sprintf("file-%d", number)), Role: v.get("role").text(),
		Logs: v.get("logs").choice(), Shell: v.get("shell").choice(), FromFile: true,
	}
	known := []string{"name", "role", "logs", "shell", "labels"}
	for _, list := range []struct {
		key  string
		into *[]string
	}{
		{"group", &grant.Groups}, {"user", &grant.Users}, {"instance", &grant.Limit.Instances}, {"project", &grant.Limit.Projects},
		{"argo_project", &grant.Limit.ArgoProjects}, {"cluster", &grant.Limit.Clusters}, {"namespace", &grant.Limit.Namespaces},
		{"environment_type", &grant.Limit.Types},
	} {
		known = append(known, list.key, list.key+"s")
		*list.into = append(v.get(list.key).names(), v.get(list.key+"s").names()...)
		if list.key != "group" && *list.into != nil { // a group's name may be a DN, with commas
			*list.into = append([]string{}, text.List(*list.into...)...)
			if len(*list.into) == 0 {
				v.fault("has an empty %s. Name something, or remove the key.", list.key)
			}
		}
	}
	v.allowOnly(known)
	if labels := v.get("labels"); labels.raw != nil {
		grant.Limit.Labels = map[string]string{}
		for _, label := range labels.entries() {
			grant.Limit.Labels[label.key()] = label.text()
		}
		if len(grant.Limit.Labels) == 0 {
			labels.fault(`is empty. Write labels = { team = "payments" }, or remove the key.`)
		}
	}
	if err := grant.Normalize(); err != nil && len(v.loader.faults) == before {
		v.fault("cannot be used: %v", err)
	}
	return grant
}

// names takes one text or an array. An unset variable must not make a grant without its limit.
func (v value) names() (names []string) {
	if v.raw == nil {
		return nil
	}
	items, ok := v.raw.([]any)
	if !ok {
		items = []any{v.raw}
	}
	for _, item := range items {
		names = append(names, value{v.loader, v.path, item}.text())
	}
	if len(names) == 0 || slices.Contains(names, "") {
		v.fault("is empty. Name something, or remove the key.")
	}
	return names
}

// choice is nil for an absent key.
func (v value) choice() *bool {
	if v.raw == nil {
		return nil
	}
	set, understood := v.flag()
	if !understood {
		v.fault("must be true or false.")
	}
	return &set
}
