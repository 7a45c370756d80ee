package discovery

import (
	"fmt"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

func (w *world) check() (faults []string) {
	services := w.services()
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
	ids := w.index.MatchingIDs(fleet.Everything, &fleet.Filter{Instance: []string{w.instance.Name}})
	runs, err := w.store.Runs(w.t.Context(), store.RunQuery{Services: ids, Limit: 1000})
	w.must(err)
	runsOf := map[string][]*fleet.Run{}
	for _, run := range runs {
		runsOf[run.Revision] = append(runsOf[run.Revision], run.Run)
		if (run.Status == fleet.Running) != running[run.Revision] {
			faults = append(faults, fmt.Sprintf("%s is %s", run.Revision, run.Status))
		}
	}
	for revision := range w.started {
		if n := len(runsOf[revision]); n > 1 || (n == 0 && w.seen[revision] && !w.readsAsRetried(revision, runsOf)) {
			faults = append(faults, fmt.Sprintf("%s has %d runs", revision, n))
		}
	}
	return append(faults, w.checkActions(runsOf)...)
}

// readsAsRetried excuses what Argo CD's data cannot tell apart: an operation known only from the
// history, which began in the same second as one whose end was missed, is that one retried at a newer commit.
func (w *world) readsAsRetried(revision string, runsOf map[string][]*fleet.Run) bool {
	for later, began := range w.started {
		if later > revision && began == w.started[revision] && !w.seen[later] && len(runsOf[later]) == 1 {
			return true
		}
	}
	return false
}

func (w *world) checkActions(runsOf map[string][]*fleet.Run) (faults []string) {
	if len(w.received) != len(w.answers) {
		faults = append(faults, fmt.Sprintf("Argo CD got %d actions for %d", len(w.received), len(w.answers)))
	}
	for id, answer := range w.answers {
		action, err := w.store.Action(w.t.Context(), id)
		w.must(err)
		revision, ran := w.caused[id]
		runs := runsOf[revision]
		switch {
		case w.received[id] != 1:
			faults = append(faults, fmt.Sprintf("an action was sent %d times", w.received[id]))
		case answer != fleet.ActionUnknown && ran != (answer == fleet.ActionAccepted):
			faults = append(faults, fmt.Sprintf("an action was called %s, and it ran: %t", answer, ran))
		case !ran && action.RunNumber != 0:
			faults = append(faults, "an action that did not run has a run")
		case w.seen[revision] && len(runs) == 1 &&
			(action.RunNumber != runs[0].Number || action.State != fleet.ActionAccepted || runs[0].Actor != actor):
			faults = append(faults, fmt.Sprintf("the action %+v has the run %+v", action, runs[0]))
		}
	}
	return faults
}
