// Package servertest runs the whole server, and simulated Argo CD servers for it, inside a test.
package servertest

import (
	"context"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server"
	"argosy.example/argosy/internal/store/storetest"
)

// AdminToken is the admin token of every test's server.
const AdminToken = "test-admin-token"

// patience is generous, since a loaded machine is no failure.
const patience = 60 * time.Second

// Argosy is a running server, and an admin's client of it.
type Argosy struct {
	*client.Client
	// Options and Env take effect at the next Restart.
	Options server.Options
	Env     map[string]string
	// Stop ends the server; the test's end does too.
	Stop func()

	tb testing.TB
}

// Start runs a server on SQLite, unless a change to its options says otherwise.
func Start(tb testing.TB, changes ...func(*Argosy)) *Argosy {
	tb.Helper()
	a := &Argosy{
		tb: tb, Stop: func() {}, Options: server.Options{Listen: "127.0.0.1:0", DataDir: tb.TempDir()},
		Env: map[string]string{"ARGOSY_ADMIN_TOKEN": AdminToken, "ARGOSY_ENCRYPTION_KEY": hex.EncodeToString(storetest.Key)},
	}
	for _, change := range changes {
		change(a)
	}
	tb.Cleanup(func() { a.Stop() })
	a.Restart()
	return a
}

// Restart stops the server if it runs, and starts it on the same data.
func (a *Argosy) Restart() {
	a.tb.Helper()
	if err := a.TryRestart(); err != nil {
		a.tb.Fatal(err)
	}
}

// TryRestart is Restart for a start that may fail.
func (a *Argosy) TryRestart() error {
	a.Stop()
	a.Options.LookupEnv = func(name string) (string, bool) {
		value, ok := a.Env[name]
		return value, ok
	}
	ctx, cancel := context.WithCancel(context.Background())
	running, err := server.Open(ctx, a.Options)
	if err != nil {
		cancel()
		return err
	}
	served := make(chan error, 1)
	go func() { served <- running.Serve(ctx) }()
	c, err := client.New(running.URL, AdminToken)
	a.Client, a.Stop = c, sync.OnceFunc(func() {
		c.HTTP.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			a.tb.Error(err)
		}
	})
	return err
}

// Argo is a simulated Argo CD on a port.
type Argo struct {
	*sim.Server
	URL string
}

// StartArgo serves an empty simulator until the test ends.
func StartArgo(tb testing.TB, options sim.Options) *Argo {
	tb.Helper()
	simulator := sim.New(options)
	web := httptest.NewServer(simulator)
	tb.Cleanup(func() {
		simulator.Close()
		web.Close()
	})
	return &Argo{Server: simulator, URL: web.URL + options.RootPath}
}

// Add connects an Argo CD with an account's token, and returns the API's answer.
func (a *Argosy) Add(name, url, token string, changes ...func(*api.InstanceChange)) error {
	instance := api.NewInstance{Name: name, InstanceChange: api.InstanceChange{URL: &url, Token: &token}}
	for _, change := range changes {
		change(&instance.InstanceChange)
	}
	return a.Do(a.tb.Context(), http.MethodPost, "/instances", nil, instance, nil)
}

// Connect adds a simulator as an instance on a staging cluster, and waits until it is imported and watched.
func (a *Argosy) Connect(name string, argo *Argo, account string, changes ...func(*api.InstanceChange)) {
	a.tb.Helper()
	if err := a.Add(name, argo.URL, argo.Token(account), changes...); err != nil {
		a.tb.Fatal(err)
	}
	instance := a.AwaitInstance(name, fleet.Connected)
	Must[fleet.Cluster](a, http.MethodPatch, "/clusters/"+instance.Cluster, map[string]bool{"production": false})
	Eventually(a.tb, "a watch", func() (any, bool) { return argo.Watches(), argo.Watches() > 0 })
}

// Must calls the API, and fails the test on an error. The path may have a query.
func Must[T any](a *Argosy, method, path string, in any) T {
	a.tb.Helper()
	out, err := client.Send[T](a.tb.Context(), a.Client, method, path, in)
	if err != nil {
		a.tb.Fatalf("%s %s: %v", method, path, err)
	}
	return out
}

// Get is Must for a read.
func Get[T any](a *Argosy, path string) T {
	a.tb.Helper()
	return Must[T](a, http.MethodGet, path, nil)
}

// Eventually waits until look reports true. Otherwise it fails the test, with what look last saw.
func Eventually[T any](tb testing.TB, what string, look func() (T, bool)) T {
	tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		seen, ok := look()
		if ok {
			return seen
		}
		if time.Now().After(deadline) {
			tb.Fatalf("waited in vain for %s; last saw %+v", what, seen)
		}
	}
}

// AwaitInstance waits for an instance's state; connected must also be current.
func (a *Argosy) AwaitInstance(name string, state fleet.InstanceState) fleet.Instance {
	a.tb.Helper()
	return Eventually(a.tb, name+" to be "+string(state), func() (fleet.Instance, bool) {
		instance := Get[fleet.Instance](a, "/instances/"+name)
		return instance, instance.State == state && (state != fleet.Connected || !instance.Stale)
	})
}

// AwaitService waits for a service to exist and to pass a check.
func (a *Argosy) AwaitService(ref string, check func(*fleet.Service) bool) fleet.Service {
	a.tb.Helper()
	return Eventually(a.tb, "a state of "+ref, func() (fleet.Service, bool) {
		service, err := a.FindService(a.tb.Context(), ref)
		return service, err == nil && check(&service)
	})
}

// Path gives the path of a live service.
func (a *Argosy) Path(ref string) string {
	a.tb.Helper()
	return client.ServicePath(a.AwaitService(ref, func(*fleet.Service) bool { return true }).ServiceKey)
}

// Runs gives a service's runs, newest first.
func (a *Argosy) Runs(ref string) []api.ServiceRun {
	a.tb.Helper()
	return Get[api.RunPage](a, "/runs?limit=1000&service="+ref).Items
}

// Names gives the services that a query matches, as APP-NAMESPACE/NAME with spaces between.
func (a *Argosy) Names(query string) string {
	a.tb.Helper()
	var names []string
	for _, service := range Get[struct {
		Items []fleet.ServiceKey `json:"items"`
	}](a, "/services?limit=10000&"+query).Items {
		names = append(names, strings.TrimPrefix(service.AppNamespace+"/"+service.Name, "argocd/"))
	}
	return strings.Join(names, " ")
}

// AwaitNames waits until Names gives exactly want.
func (a *Argosy) AwaitNames(query, want string) {
	a.tb.Helper()
	Eventually(a.tb, "the services "+want, func() (string, bool) {
		names := a.Names(query)
		return names, names == want
	})
}

// Refresh has an instance listed, and gives it as it then is.
func (a *Argosy) Refresh(name string) fleet.Instance {
	a.tb.Helper()
	return Must[fleet.Instance](a, http.MethodPost, "/instances/"+name+"/refresh", nil)
}

// Refused fails the test unless err has the code and says each of the words.
func Refused(tb testing.TB, err error, code fleet.Code, words ...string) {
	tb.Helper()
	if fleet.CodeOf(err) != code {
		tb.Fatalf("want the code %q, got %q: %v", code, fleet.CodeOf(err), err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			tb.Errorf("the error does not say %q: %v", word, err)
		}
	}
}
