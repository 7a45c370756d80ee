package report

import (
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/infra/event"
	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/text"
)

// outputBudget keeps a report within what the server reads. The newest output is kept.
const outputBudget = 256 << 10

// progress builds one cluster's timeline from its events.
type progress struct {
	description reconcile.Description
	timeline    fleet.TimelineReport

	version, sent int
	sentAt        time.Time
}

func plain(s string, limit int) string {
	return text.Shorten(fleet.LogLine{Text: strings.ToValidUTF8(s, "\uFFFD")}.Printable(false), limit)
}

func sentence(s string) string { return plain(strings.ReplaceAll(s, "\n", " "), 1000) }

func (p *progress) observe(e event.Event) {
	t, name := &p.timeline, ""
	if e.Step != "" {
		name = plain(e.Workflow+" / "+e.Job+" / "+e.Step, 200)
	}
	bounds := e.Kind == event.Started || e.Kind == event.Finished
	switch step := p.running(e.Stage, name); {
	case e.Stage == "" && e.Workflow == "" && e.Kind == event.Started:
		t.StartedAt = e.Time
	case e.Stage == "" && e.Workflow == "" && e.Kind == event.Finished:
		t.FinishedAt, t.Error = e.Time, sentence(e.Error)
	case e.Stage == "", bounds && e.Workflow != "" && e.Step == "": // a workflow or a job shows through its steps
	case e.Kind == event.Started:
		p.add(fleet.TimelineStep{Stage: e.Stage, Name: name, Status: fleet.Running, StartedAt: e.Time})
	case e.Kind == event.Skipped:
		name := strings.TrimSuffix(e.Workflow+" / "+e.Job+" / "+e.Step, " / ")
		p.add(fleet.TimelineStep{Stage: e.Stage, Name: plain(name, 200), Status: fleet.Cancelled, Message: sentence(e.Message)})
	case step == nil:
	case e.Kind == event.Finished && e.Error != "":
		step.Status, step.FinishedAt, step.Message = fleet.Failed, e.Time, sentence(e.Error)
	case e.Kind == event.Finished:
		step.Status, step.FinishedAt = fleet.Success, e.Time
	case e.Kind == event.Note && name == "" && step.Message == "":
		step.Message = sentence(strings.TrimPrefix(e.Message, e.Stage+": "))
	default:
		step.Output = append(step.Output, plain(e.Message, fleet.MaxOutputLine))
		if len(step.Output) > fleet.MaxOutputLines {
			step.Output, step.Omitted = step.Output[1:], step.Omitted+1
		}
	}
}

func (p *progress) running(stage, name string) *fleet.TimelineStep {
	for i := range slices.Backward(p.timeline.Steps) {
		if step := &p.timeline.Steps[i]; step.Stage == stage && step.Name == name && step.Status == fleet.Running {
			return step
		}
	}
	return nil
}

// add makes room by dropping the oldest step that went well.
func (p *progress) add(step fleet.TimelineStep) {
	if steps := p.timeline.Steps; len(steps) == fleet.MaxTimelineSteps {
		at := max(0, slices.IndexFunc(steps, func(s fleet.TimelineStep) bool {
			return s.Name != "" && s.Status != fleet.Running && s.Status != fleet.Failed
		}))
		p.timeline.Steps = slices.Delete(steps, at, at+1)
	}
	p.timeline.Steps = append(p.timeline.Steps, step)
}

// hasTimeline leaves out the runs that find nothing to do, which are most.
func (p *progress) hasTimeline() bool {
	return p.timeline.Error != "" || slices.ContainsFunc(p.timeline.Steps, func(s fleet.TimelineStep) bool { return s.Stage != string(spec.PreReconcile) })
}

func (p *progress) isWorthReporting() bool {
	known := []reconcile.Action{reconcile.None, reconcile.Adopt, reconcile.Update}
	return p.description.Name != "" && (p.hasTimeline() || (!p.timeline.FinishedAt.IsZero() && slices.Contains(known, p.description.Action)))
}

// report shares nothing with p.
func (p *progress) report() fleet.ClusterReport {
	d := p.description
	report := fleet.ClusterReport{Production: d.Production, ClusterFacts: fleet.ClusterFacts{
		Provider: plain(d.Provider, 90), Region: plain(d.Region, 90), KubernetesVersion: plain(d.KubernetesVersion, 90), Address: d.Address,
	}}
	if !p.hasTimeline() {
		return report
	}
	t := p.timeline
	t.Action = string(d.Action)
	if d.Action == reconcile.None || d.Action == reconcile.Unknown {
		t.Action = string(reconcile.Update)
	}
	t.Commit, t.CommittedAt = d.Commit.ID, d.Commit.Time
	t.CommitSubject, t.CommitAuthor = plain(d.Commit.Subject, 200), plain(d.Commit.Author, 200)
	t.Steps, report.Timeline = slices.Clone(t.Steps), &t
	budget := outputBudget
	for i := range slices.Backward(t.Steps) {
		step := &t.Steps[i]
		from := len(step.Output)
		for ; from > 0 && budget > 0; from-- {
			budget -= len(step.Output[from-1]) + len(`"",`)
		}
		step.Output, step.Omitted = slices.Clone(step.Output[from:]), step.Omitted+from
	}
	return report
}
