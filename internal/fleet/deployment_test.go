package fleet

import (
	"fmt"
	"testing"
	"time"
)

// history plays operations that each take a second, a minute apart, and gives what became of their runs.
func history(t *testing.T, changes ...func(*Application)) (flags string) {
	var r recorder
	var entries []HistoryEntry
	bad := map[int]bool{}
	for i, change := range changes {
		app := state(op("Succeeded", "a", 60*i+1, 60*i+2))
		change(app)
		if o := app.Operation; makesEntry(o) {
			entries = append(entries, HistoryEntry{ID: int64(i), Sources: o.Sources, Settings: o.Settings, StartedAt: o.StartedAt, DeployedAt: o.FinishedAt})
		}
		app.History, app.ReconciledAt = entries, at(60*i+3)
		for _, second := range []int{3, 40} {
			r.see(t, app, at(60*i+second))
			for _, mark := range r.last.Bad {
				bad[mark.Number] = true
			}
		}
	}
	for number := 1; number <= len(changes); number++ {
		flags += map[[2]bool]string{{true, false}: "D", {true, true}: "B", {false, false}: "-"}[[2]bool{r.runs[number].Deployment, bad[number]}]
	}
	return flags
}

func TestWhichRunsAreDeploymentsAndWhichWereBad(t *testing.T) {
	to := func(revision string, more ...func(*Application)) func(*Application) {
		return func(app *Application) {
			app.Operation.Sources = sources(revision)
			for _, change := range more {
				change(app)
			}
		}
	}
	tag := func(value string) func(*Application) {
		return func(app *Application) {
			app.Operation.Settings = RawSettings{`{"helm":{"parameters":[{"name":"password","value":"` + value + `"}]}}`}
		}
	}
	failing := func(hook string) func(*Application) {
		return func(app *Application) {
			app.Operation.Phase, app.Operation.Failures = "Failed", []Failure{{Hook: hook}}
		}
	}
	dry := func(app *Application) { app.Operation.DryRun = true }
	healing := func(app *Application) { app.Operation.SelfHeal = true }
	partial := func(app *Application) {
		app.Operation.Options.Resources = []ResourceRef{{Kind: "Service", Name: "web"}}
	}
	degraded := func(app *Application) { app.Summary.Health = Degraded }
	for name, test := range map[string]struct {
		runs []func(*Application)
		want string
	}{
		"the same again":                {[]func(*Application){to("a"), to("a"), to("b"), to("a")}, "D-DD"},
		"only a secret setting changes": {[]func(*Application){to("a", tag("x")), to("a", tag("y")), to("a", tag("y"))}, "DD-"},
		"runs that deploy nothing":      {[]func(*Application){to("a"), to("b", dry), to("c", healing), to("a", partial), to("a")}, "D----"},
		"back from a failed PreSync":    {[]func(*Application){to("a"), to("b", failing("PreSync")), to("a")}, "D--"},
		"back from a failed PostSync":   {[]func(*Application){to("a"), to("b", failing("PostSync")), to("a")}, "D-D"},
		"two bad ones, then a good one": {[]func(*Application){to("a"), to("b", degraded), to("c", degraded), to("d")}, "DBBD"},
	} {
		if got := history(t, test.runs...); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestPassingThroughDegradedOnTheWayBackIsNoFailure(t *testing.T) {
	var r recorder
	see := func(operation *Operation, health string, now int) Verdict {
		app := state(operation)
		app.Summary.Health, app.Summary.HealthSince, app.ReconciledAt = health, at(now), at(now)
		r.see(t, app, at(now))
		run := r.runs[r.last.Cursor.LastNumber]
		if len(r.last.Bad) > 0 && r.last.Bad[0].Number == 2 {
			t.Errorf("at %d s the rollback was marked bad", now)
		}
		return (&Action{}).Judge(&run, &Service{Summary: r.last.Summary}, Wait{Now: at(now)})
	}
	see(op("Succeeded", "bad", 1, 2), Degraded, 30)
	for i, health := range []string{Progressing, Degraded, Healthy} {
		if got, want := see(op("Succeeded", "good", 30, 31), health, 32+i), []string{VerdictWaiting, VerdictWaiting, VerdictSucceeded}[i]; got.State != want {
			t.Errorf("%s: %+v", health, got)
		}
	}
}

func TestARunThatIsReplacedBeforeItSettlesHasNotSucceeded(t *testing.T) {
	run := &Run{Number: 1, Status: Success, FinishedAt: new(at(0)), HealthAfter: Healthy, SecondsToHealthy: new(int64(2))}
	for _, test := range []struct {
		next Run
		want string
	}{
		{Run{StartedAt: at(5)}, VerdictFailed}, {Run{StartedAt: at(12)}, VerdictSucceeded}, {Run{StartedAt: at(60), Kind: KindRollback}, VerdictFailed},
	} {
		if got := (&Action{Kind: KindSync}).Judge(run, &Service{}, Wait{Settle: 10 * time.Second, Successor: &test.next}); got.State != test.want {
			t.Errorf("replaced at %s by %q: %+v", test.next.StartedAt, test.next.Kind, got)
		}
	}
}

func TestSettingsShowOnlyWhatIsNoSecret(t *testing.T) {
	got := fmt.Sprint(RawSettings{`{"helm":{"valueFiles":["prod.yaml"],"values":"password: planted","valuesObject":{"image":{"tag":"v8"},
		"env":[{"name":"DSN","value":"planted"}],"replicas":3,"pin":1234,"auth":{"version":"planted"},"registry":"https://u:planted@r.example"},
		"parameters":[{"name":"env[0].value","value":"planted"},{"name":"backupStage","value":"planted"}]},"kustomize":{"images":["shop=shop:2"]}}`}.List())
	want := "[{0 helm.parameters.env[0].value REDACTED} {0 helm.parameters.backupStage REDACTED} {0 helm.valueFiles prod.yaml} {0 helm.values REDACTED} " +
		"{0 helm.valuesObject.auth.version REDACTED} {0 helm.valuesObject.env.DSN REDACTED} {0 helm.valuesObject.image.tag v8} " +
		"{0 helm.valuesObject.pin REDACTED} {0 helm.valuesObject.registry https://r.example} {0 helm.valuesObject.replicas 3} {0 kustomize.images shop=shop:2}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestResumeUndoesOnlyThePause(t *testing.T) {
	saved := Policy(`{"prune":true,"enabled":true}`)
	pause, legacy := Pause{Policy: string(saved), Written: string(saved.Paused())}, Pause{Policy: string(saved)}
	for _, test := range []struct {
		pause         Pause
		present, want Policy
		changed       bool
	}{
		{pause, `{"enabled":false,"selfHeal":false,"prune":true}`, saved, false},
		{pause, `{"enabled":false,"selfHeal":true}`, `{"enabled":true,"selfHeal":true}`, true},
		{pause, `{"selfHeal":true}`, `{"selfHeal":true}`, true},
		{pause, ``, ``, true},
		{legacy, ``, saved, false},
		{legacy, `{"enabled":false}`, `{"enabled":false}`, true},
	} {
		if got, changed := test.pause.Resumed(test.present); got != test.want || changed != test.changed {
			t.Errorf("from %q: got %q, %t", test.present, got, changed)
		}
	}
}
