package discovery

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

// world is a model of Argo CD, with a watch that drops, delays and repeats, and a ledger that follows it.
type world struct {
	t        *testing.T
	random   *rand.Rand
	store    *store.Store
	index    *index.Index
	instance store.InstanceRevision
	ledger   *ledger
	now      time.Time
	version  uint64
	apps     map[string]*fleet.Application
	inFlight []event
	// Each operation has a revision of its own. started has them all, and seen those that were delivered in order.
	started, seen map[string]bool
	newest        map[string]uint64
}

type event struct {
	app     *fleet.Application
	deleted bool
}

func (w *world) tick() time.Time {
	w.now = w.now.Add(time.Duration(1+w.random.IntN(400)) * time.Millisecond)
	return w.now
}

// change moves one application on, as its controller or a person would.
func (w *world) change() {
	name, second := fmt.Sprint("app", w.random.IntN(3)), w.tick().Truncate(time.Second)
	w.version++
	app := fleet.Application{Key: fleet.ServiceKey{Instance: w.instance.Name, AppNamespace: "argocd", Name: name}, UID: fmt.Sprint(w.version), CreatedAt: second}
	old := w.apps[name]
	if old != nil {
		app = *old
	}
	app.ResourceVersion, app.ReconciledAt = w.version, second
	app.Summary.Health = []string{fleet.Healthy, fleet.Degraded, fleet.Progressing}[w.random.IntN(3)]
	switch op := app.Operation; {
	case old == nil:
	case w.random.IntN(12) == 0:
		delete(w.apps, name)
		w.inFlight = append(w.inFlight, event{&app, true})
		return
	case op == nil:
		revision := fmt.Sprintf("%040x", w.version)
		app.Operation, w.started[revision] = &fleet.Operation{Phase: "Running", StartedAt: second, Sources: []fleet.Source{{Revision: revision}}}, true
	case op.Phase != "Running":
		app.Operation = nil
	default:
		ended, n := *op, len(app.History)
		switch {
		case n > 0 && app.History[n-1].Sources[0] == op.Sources[0]:
			ended.Phase, ended.FinishedAt = "Succeeded", second
		case w.random.IntN(2) == 0:
			ended.Phase, ended.FinishedAt = "Failed", second
		default:
			app.History = append(slices.Clone(app.History), fleet.Deployment{ID: int64(n), StartedAt: op.StartedAt, DeployedAt: second, Sources: op.Sources})
		}
		app.Operation = &ended
	}
	w.apps[name], w.inFlight = &app, append(w.inFlight, event{app: &app})
}

func (w *world) note(app *fleet.Application) {
	if app.ResourceVersion < w.newest[app.Key.Name] {
		return
	}
	if w.newest[app.Key.Name] = app.ResourceVersion; app.Operation != nil {
		w.seen[app.Operation.Sources[0].Revision] = true
	}
}

// deliver hands over the next event, or drops it, or leaves it to come again.
func (w *world) deliver() {
	if len(w.inFlight) == 0 {
		return
	}
	e, luck := w.inFlight[0], w.random.IntN(10)
	if luck != 0 {
		w.inFlight = w.inFlight[1:]
	}
	if luck != 1 {
		w.note(e.app)
		w.ledger.watched(e.app, e.deleted, w.tick())
	}
}

// list takes its snapshot, and lets the world go on while it is being read.
func (w *world) list(busy, whole bool) {
	start, version := w.tick(), w.version
	var snapshot []*fleet.Application
	for n := range 3 {
		if app := w.apps[fmt.Sprint("app", n)]; app != nil {
			snapshot = append(snapshot, app)
		}
	}
	for _, app := range snapshot {
		for busy && w.random.IntN(2) == 0 {
			w.change()
			w.deliver()
		}
		w.note(app)
		w.ledger.listed(app, start, w.tick())
	}
	if whole {
		w.ledger.swept(start, version, nil)
	}
}

func (w *world) commit() {
	if err := w.store.SaveServices(w.t.Context(), w.instance, w.ledger.take()); err != nil {
		w.t.Fatal(err)
	}
}

// restart loses the ledger and the connection, as a crash or a failover does.
func (w *world) restart() {
	known, err := w.store.KnownServices(w.t.Context(), w.instance.Name)
	if err != nil {
		w.t.Fatal(err)
	}
	w.ledger, w.inFlight = newLedger(fleet.InstanceSettings{}, known, w.tick()), nil
}

func (w *world) play() {
	w.restart()
	for range 120 {
		switch n := w.random.IntN(40); {
		case n < 16:
			w.change()
		case n < 34:
			w.deliver()
		case n < 37:
			w.list(true, n != 34)
		case n < 39:
			w.commit()
		default:
			w.commit()
			w.restart()
		}
	}
	w.inFlight = nil
	w.list(false, true)
	w.commit()
}

func (w *world) check() (faults []string) {
	filter := &index.Filter{Instance: []string{w.instance.Name}}
	services := w.index.Select(fleet.Everything, filter)
	if len(services) != len(w.apps) {
		faults = append(faults, fmt.Sprintf("%d services for %d applications", len(services), len(w.apps)))
	}
	running := map[string]bool{}
	for _, service := range services {
		if app := w.apps[service.Name]; app == nil || app.Summary.Health != service.Health {
			faults = append(faults, service.Name+" differs")
		} else if app.Operation != nil && app.Operation.Phase == "Running" {
			running[app.Operation.Sources[0].Revision] = true
		}
	}
	runs, err := w.store.Runs(w.t.Context(), store.RunQuery{Services: w.index.MatchingIDs(fleet.Everything, filter), Limit: 1000})
	if err != nil {
		w.t.Fatal(err)
	}
	counts := map[string]int{}
	for _, run := range runs {
		if counts[run.Revision]++; (run.Status == fleet.Running) != running[run.Revision] {
			faults = append(faults, fmt.Sprintf("%s is %s", run.Revision, run.Status))
		}
	}
	for revision := range w.started {
		if n := counts[revision]; n > 1 || (n == 0 && w.seen[revision]) {
			faults = append(faults, fmt.Sprintf("%s has %d runs", revision, n))
		}
	}
	return faults
}

// ARGOSY_MODEL_SEEDS sets how many seeds are played.
func TestTheFleetFollowsAnUnreliableArgoCD(t *testing.T) {
	seeds, err := strconv.Atoi(os.Getenv("ARGOSY_MODEL_SEEDS"))
	if err != nil {
		seeds = 30
	}
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		x, err := index.Open(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		for seed := range seeds {
			name := fmt.Sprint("seed", seed)
			if err := s.AddInstance(t.Context(), fleet.InstanceSettings{Name: name, Cluster: name}, fleet.Credentials{}, fleet.ServerIdentity{}); err != nil {
				t.Fatal(err)
			}
			row, _ := x.InstanceRow(name)
			w := &world{
				t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), store: s, index: x, instance: store.InstanceRevision{Name: name, Revision: row.Revision},
				now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), apps: map[string]*fleet.Application{},
				started: map[string]bool{}, seen: map[string]bool{}, newest: map[string]uint64{},
			}
			w.play()
			if faults := w.check(); len(faults) > 0 {
				t.Errorf("seed %d: %v", seed, faults)
			}
			if err := s.RemoveInstance(t.Context(), name); err != nil {
				t.Fatal(err)
			}
		}
	})
}
