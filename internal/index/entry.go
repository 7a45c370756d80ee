package index

import (
	"net/url"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

// entry is a service with what makes it quick to find. The service is replaced, never changed, so
// readers may keep it.
type entry struct {
	service *fleet.Service
	terms   []term
	search  string // its name and repositories, in lower case
}

func (x *Index) fill(e *entry, service *fleet.Service) {
	service.Placement = x.topology.Place(service.Instance, service.Destination)
	if pause := service.Pause; pause != nil {
		pause.Overridden = pause.Applied && service.AutoSync
	}
	x.terms.share(service)
	search := service.Name
	for _, source := range service.Sources {
		search += "\n" + source.RepoURL
	}
	*e = entry{service: service, terms: x.terms.of(service), search: strings.ToLower(search)}
}

// share keeps one copy of the strings that many services have in common.
func (d *dictionary) share(s *fleet.Service) {
	share := func(values ...*string) {
		for _, value := range values {
			if kept, ok := d.strings[*value]; ok {
				*value = kept
			} else {
				d.strings[*value] = *value
			}
		}
	}
	share(&s.Instance, &s.AppNamespace, &s.ArgoProject, &s.Health, &s.Sync, &s.TargetVersion, &s.EnvironmentID,
		&s.Destination.Name, &s.Destination.Server, &s.Destination.Namespace)
	for i := range s.Sources {
		source := &s.Sources[i]
		share(&source.RepoURL, &source.Revision, &source.CommitURL)
	}
	if s.LastOperation != nil {
		share(&s.LastOperation.Revision)
	}
}

// present copies a service for a caller, with what depends on its instance.
func (x *Index) present(service *fleet.Service) fleet.Service {
	shown := *service
	instance := x.instanceRow(service.Instance)
	if instance == nil || service.Gone {
		return shown
	}
	if shown.Stale = isStale(instance); shown.Stale && !instance.Status.SeenAt.IsZero() {
		shown.SeenAt = new(instance.Status.SeenAt)
	}
	if !instance.Settings.ViaAgent {
		shown.ArgoURL = instance.Settings.URL + "/applications/" + url.PathEscape(service.AppNamespace) + "/" + url.PathEscape(service.Name)
	}
	return shown
}
