package fleet_test

import (
	"strconv"
	"testing"

	"argosy.example/argosy/internal/fleet"
)

func TestAPasswordInAnAddressWithNoSchemeIsMasked(t *testing.T) {
	for value, want := range map[string]string{
		"ci:hunter2@registry.example.com/shop":    fleet.Redacted,
		"ci:hun/ter2@tcp(db:3306)/shop":           fleet.Redacted,
		"registry.example.com:5000/shop:1.2":      "registry.example.com:5000/shop:1.2",
		"registry.example.com/shop:1@sha256:ab12": "registry.example.com/shop:1@sha256:ab12",
		"git@example.com:acme/shop.git":           "git@example.com:acme/shop.git",
	} {
		raw := fleet.RawSettings{`{"helm":{"parameters":[{"name":"repository","value":` + strconv.Quote(value) + `}]}}`}
		if got := raw.List()[0].Value; got != want {
			t.Errorf("%s reads %s", value, got)
		}
	}
}
