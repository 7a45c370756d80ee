package sim

import (
	"slices"
	"strconv"
	"strings"
)

type helmParameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (source Source) parameters() []helmParameter {
	return convert[[]helmParameter](source.Helm["parameters"])
}

// WithParameter is the source with a Helm parameter set. Three reach the workload: image.tag,
// replicaCount, and cause, which takes a Cause. So do the images of Kustomize.
func (source Source) WithParameter(name, value string) Source {
	source = clone(source)
	parameters := source.parameters()
	if i := slices.IndexFunc(parameters, func(p helmParameter) bool { return p.Name == name }); i >= 0 {
		parameters[i].Value = value
	} else {
		parameters = append(parameters, helmParameter{name, value})
	}
	if source.Helm == nil {
		source.Helm = object{}
	}
	source.Helm["parameters"] = convert[[]any](parameters)
	return source
}

// SetParameter sets a Helm parameter of an application's first source, as `argocd app set` does.
func (s *Server) SetParameter(app, name, value string) {
	defer s.lock()()
	e := s.find(app)
	e.app.Spec = clone(e.app.Spec)
	source := e.app.Spec.Source
	if len(e.app.Spec.Sources) > 0 {
		source = &e.app.Spec.Sources[0]
	}
	*source = source.WithParameter(name, value)
	s.reconcile(e)
}

// configured is the workload as a source's settings render it.
func (w Workload) configured(source Source) Workload {
	for _, p := range source.parameters() {
		switch p.Name {
		case "image.tag":
			w.Image = retag(w.Image, p.Value)
		case "replicaCount":
			w.Replicas, _ = strconv.Atoi(p.Value)
		case "cause":
			w.Cause = Cause(p.Value)
		}
	}
	for _, override := range convert[[]string](source.Kustomize["images"]) {
		name, image, renamed := strings.Cut(override, "=")
		if !renamed {
			image = name
		}
		if retag(name, "") == retag(w.Image, "") {
			w.Image = image
		}
	}
	return w
}
