package spec

import (
	"cmp"
	"encoding/json"
	"reflect"
)

// DefaultProvider is what Hyve's format means when spec.provider is missing.
const DefaultProvider = "civo"

// Provider is one provider's part of the file format. Only Name and Fields are required.
type Provider struct {
	// Name is the value of spec.provider.
	Name string
	// Planned marks a provider whose keys are known, but which makes no clusters yet.
	Planned bool
	// Fields makes a struct whose keys stand under spec. Every definition may set them; see FieldsOf.
	Fields func() any
	// Config makes the struct that provider-configs/NAME.yaml is read into; see ConfigOf.
	Config  func() Config
	Outputs []Output
	// Check looks at a definition of this provider, and CheckForeign at one of another.
	Check, CheckForeign func(*Document, *Cluster)
	// CheckReferences looks at a definition of this provider once the whole repository has been read.
	CheckReferences func(*Document, *Cluster, *Repository)
}

// Config is a provider's own file.
type Config interface{ Check(*Document) }

// Format reads the files of a repository, with the keys and checks of these providers.
type Format []Provider

func (f Format) newFields() (structs []reflect.Value) {
	for _, p := range f {
		structs = append(structs, reflect.ValueOf(p.Fields()).Elem())
	}
	return structs
}

// provider is zero for an unknown name.
func (f Format) provider(name string) Provider {
	for _, p := range f {
		if p.Name == cmp.Or(name, DefaultProvider) {
			return p
		}
	}
	return Provider{}
}

// FieldsOf gives what a definition says in the keys of the provider whose Fields make a T.
func FieldsOf[T any](c *Cluster) *T {
	for _, fields := range c.providerFields {
		if typed, ok := fields.Addr().Interface().(*T); ok {
			return typed
		}
	}
	return new(T)
}

// ProviderText is everything in the providers' keys, where a script could mention a variable.
func (c *Cluster) ProviderText() string {
	var all []byte
	for _, fields := range c.providerFields {
		encoded, _ := json.Marshal(fields.Interface()) // only text and numbers
		all = append(all, encoded...)
	}
	return string(all)
}

// ConfigOf gives the file of the provider whose Config makes a T. It is empty if there is no such file.
func ConfigOf[T any](r *Repository) *T {
	for _, config := range r.configs {
		if typed, ok := any(config).(*T); ok {
			return typed
		}
	}
	return new(T)
}

func (d *Document) checkProvider(c *Cluster) {
	own := c.format.provider(c.Spec.Provider)
	switch {
	case own.Name == "":
		var supported []string
		for _, p := range c.format {
			if !p.Planned {
				supported = append(supported, p.Name)
			}
		}
		d.Errorf("spec.provider", Suggest(c.Spec.Provider, supported), "unknown provider %q", c.Spec.Provider)
	case own.Planned:
		report := d.Errorf
		if c.Spec.Pause {
			report = d.Warnf
		}
		name := cmp.Or(c.Spec.Provider, DefaultProvider+" (the default when spec.provider is missing)")
		report("spec.provider", "use the command provider", "provider %s is not supported yet", name)
	case own.Check != nil:
		own.Check(d, c)
	}
	for _, p := range c.format {
		if p.Name != own.Name && p.CheckForeign != nil {
			p.CheckForeign(d, c)
		}
	}
}
