package command

import (
	"cmp"
	"strings"
	"time"

	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/spec"
)

// Driver is all that the reconciler knows of the command provider.
var Driver = provider.Driver{
	Provider: spec.Provider{
		Name:         "command",
		Fields:       func() any { return new(fields) },
		Check:        check,
		CheckForeign: warnIfIgnored,
	},
	Open: open,
}

// fields are the keys that this provider adds to a cluster's spec.
type fields struct {
	Commands *scripts `key:"commands" doc:"Shell text for the command provider."`
}

// scripts is spec.commands.
type scripts struct {
	Exists      spec.Text     `key:"exists" required:"true" doc:"Prints true or false. Anything else is an error."`
	Create      spec.Text     `key:"create" required:"true"`
	Kubeconfig  spec.Text     `key:"kubeconfig" required:"true" doc:"Prints a kubeconfig."`
	Delete      spec.Text     `key:"delete" required:"true"`
	Update      spec.Text     `key:"update" doc:"Runs when the definition has changed."`
	Timeout     time.Duration `key:"timeout" doc:"The longest that one command may run; 2h by default, 5m for exists and kubeconfig."`
	WaitTimeout time.Duration `key:"waitTimeout" doc:"How long exists may take to agree after create or delete; 2m by default."`
}

func check(d *spec.Document, c *spec.Cluster) {
	s := cmp.Or(spec.FieldsOf[fields](c).Commands, new(scripts))
	require := func(key string, script spec.Text) {
		if strings.TrimSpace(string(script)) == "" {
			d.Errorf("spec.commands."+key, "the command provider needs exists, create, kubeconfig and delete", "spec.commands.%s is missing", key)
		}
	}
	require("exists", s.Exists)
	require("create", s.Create)
	require("kubeconfig", s.Kubeconfig)
	require("delete", s.Delete)
}

func warnIfIgnored(d *spec.Document, c *spec.Cluster) {
	if spec.FieldsOf[fields](c).Commands != nil {
		d.Warnf("spec.commands", `write "provider: command" to use it`, "spec.commands is ignored")
	}
}
