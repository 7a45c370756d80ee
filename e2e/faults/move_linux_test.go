package faults

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/api/handler"
	"argosy.example/argosy/internal/auth/oidctest"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func (p *process) download() *bytes.Buffer {
	body, err := p.Open(p.t.Context(), http.MethodGet, "/backup", nil, nil)
	check(p.t, err)
	defer body.Close()
	file := new(bytes.Buffer)
	_, err = store.CopyBackup(file, body)
	check(p.t, err)
	return file
}

func TestPeopleStaySignedInOnTheWayToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	issuer, url, dir := StartIssuer(t), storetest.PostgresURL(t), t.TempDir()
	serve := func(args ...string) *process {
		p := newProcess(t, append(args, "--oidc-issuer", issuer.Web.URL, "--oidc-ca-file", issuer.CAFile, "--oidc-client-id", oidctest.ClientID)...)
		p.env = append(p.env, "ARGOSY_OIDC_CLIENT_SECRET="+oidctest.ClientSecret)
		return p.start()
	}
	server := serve("--data-dir", t.TempDir())
	synced := newSyncs(server.connect())
	synced.begin(server)
	synced.awaitRecorded(server)
	check(t, server.post("/grants", map[string]any{"name": "dev", "groups": []string{"dev"}, "role": "viewer"}))
	issuer.AllowRedirect(server.URL + handler.CallbackPath)
	person := &client.Client{HTTP: issuer.Browser()}
	_ = issuer.Visit(person.HTTP, server.URL+"/auth/login", "ann", "dev").Body.Close()
	access := func() (replies []string) {
		for _, path := range []string{"/grants", "/people"} {
			replies = append(replies, string(get[json.RawMessage](server, path)))
		}
		return replies
	}
	want := access()

	for _, next := range []struct {
		where store.Options
		args  []string
	}{{store.Options{DatabaseURL: url}, []string{"--database", url, "--data-dir", t.TempDir()}}, {store.Options{Dir: dir}, []string{"--data-dir", dir}}} {
		_, err := store.Restore(t.Context(), next.where, server.download(), false)
		check(t, err)
		server = serve(next.args...)
		if diff := cmp.Diff(want, access()); diff != "" {
			t.Error(diff)
		}
		person.URL = server.URL // a cookie is for every port
		if services, err := client.Items[fleet.Service](t.Context(), person, "/services", nil); err != nil || len(services) != len(apps) {
			t.Errorf("her session gives %d services, %v", len(services), err)
		}
		Refused(t, person.Do(t.Context(), http.MethodGet, "/backup", nil, nil, nil), fleet.Forbidden)
		server.awaitCurrent()
		synced.begin(server)
		synced.awaitRecorded(server)
	}
}

func TestReplicasStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	url, file := storetest.PostgresURL(t), filepath.Join(t.TempDir(), "argosy.toml")
	check(t, os.WriteFile(file, []byte(`
providers.eu = {type = "argocd", server_url = "http://argocd.test", token = "t", via_agent = true, mappings = {far = "eu"}}
clusters.eu = {production = true}
alerts.broken = {when = "degraded"}
grants = [{groups = ["dev"], role = "viewer"}]
`), 0o600))
	var all []*process
	for range 3 {
		p := newProcess(t, "--database", url, "--data-dir", "/dev/null/none", "--config", file)
		p.launch()
		all = append(all, p)
	}
	for _, p := range all {
		p.awaitServing(0)
		for _, path := range []string{"/instances", "/grants"} {
			Eventually(t, "one of "+path, func() (int, bool) {
				total := get[api.List[map[string]any]](p, path).Total
				return total, total == 1
			})
		}
	}
}
