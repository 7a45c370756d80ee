package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/service/inspect"
)

// diagnosisTimeout keeps a slow Argo CD from holding up what Argosy already knows.
const diagnosisTimeout = 8 * time.Second

// An analysis gathers the findings about one service, the more basic ones first.
type analysis struct {
	*inspect.Subject
	store    Store
	cache    *cache.Cache
	logs     bool
	run      *fleet.Run // the latest that was no dry run
	before   *fleet.Run // the deployment before it
	tree     []fleet.Resource
	findings []fleet.Finding
	unseen   []string
}

func (d *Diagnoser) analyze(ctx context.Context, s *inspect.Subject, logs bool) (a *analysis, err error) {
	a = &analysis{Subject: s, store: d.store, cache: &d.cache, logs: logs}
	a.run, a.before, err = a.lastRuns(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, diagnosisTimeout)
	defer cancel()
	a.applyRules(ctx)
	return a, nil
}

func noProblem(s *fleet.Service) fleet.Finding {
	if s.Gone {
		return fleet.Finding{Cause: fleet.CauseNone, Summary: "The application no longer exists in Argo CD."}
	}
	return fleet.Finding{Cause: fleet.CauseNone, Summary: "The service is healthy and in sync."}
}

func (a *analysis) applyRules(ctx context.Context) {
	if finding, found := conditionFinding(&a.Service); found {
		a.add(finding)
		if a.Health == fleet.Healthy || a.Health == fleet.Unknown {
			return
		}
	}
	var err error
	if a.Stale {
		a.unseen = append(a.unseen, "Argosy cannot see this instance now, so its resources were not looked at.")
	} else if a.tree, err = a.Tree(ctx); err != nil {
		a.noteUnreadable("The resources could not be read", err)
	}
	a.checkOperation(ctx)
	if a.Health != fleet.Healthy || a.Status == fleet.Running {
		a.checkWorkloads(ctx)
	}
	if len(a.findings) == 0 {
		a.checkHookWait(ctx)
	}
	if len(a.findings) == 0 {
		a.add(a.fallbackFinding(ctx))
	}
}

// add keeps one finding for each cause.
func (a *analysis) add(finding fleet.Finding) {
	if !slices.ContainsFunc(a.findings, func(f fleet.Finding) bool { return f.Cause == finding.Cause }) {
		finding.Evidence = slices.DeleteFunc(finding.Evidence, func(e fleet.Evidence) bool { return e.Text == "" })
		a.findings = append(a.findings, finding)
	}
}

func (a *analysis) noteUnreadable(what string, err error) {
	if note := what + ". " + inspect.ErrorText(err); !slices.Contains(a.unseen, note) {
		a.unseen = append(a.unseen, note)
	}
}

func messageEvidence(source, words string) fleet.Evidence {
	return fleet.Evidence{Source: source, Text: text.Shorten(words, 2000)}
}

func logEvidence(source string, lines []string) fleet.Evidence {
	return fleet.Evidence{Source: source, Text: strings.Join(lines, "\n"), Log: true}
}

// fallbackFinding is for a service in which no fault was found.
func (a *analysis) fallbackFinding(ctx context.Context) fleet.Finding {
	switch {
	case a.Status == fleet.Running && a.LastOperation != nil && a.LastOperation.Status == fleet.Running:
		return fleet.Finding{
			Cause: fleet.CauseProgressing, Summary: "A sync is under way.",
			Evidence: []fleet.Evidence{messageEvidence("Argo CD", a.LastOperation.Message)},
		}
	case a.Status == fleet.Running:
		return fleet.Finding{
			Cause: fleet.CauseProgressing, Summary: "A rollout is under way, and no fault shows so far.", Evidence: a.unhealthy(),
		}
	case a.Health == fleet.Missing:
		return a.notDeployed(ctx)
	case a.Health == fleet.Healthy && a.Sync == fleet.OutOfSync:
		return a.drift(ctx)
	}
	finding := fleet.Finding{Cause: fleet.CauseUnknown, Evidence: a.unhealthy(),
		Summary:  fmt.Sprintf("The cause is unknown: Argo CD reports health %s and sync %s, and no rule explains it.", a.Health, a.Sync),
		NextStep: "Read the events and the live state of the unhealthy resources."}
	if i := slices.IndexFunc(a.tree, func(r fleet.Resource) bool { return r.Unhealthy() }); i >= 0 {
		finding.Resource = &a.tree[i].ResourceRef
	} else if a.Problem != nil {
		finding.Evidence = append(finding.Evidence, messageEvidence("Argo CD", a.Problem.Message))
	}
	return finding
}

const maxListed = 8

func (a *analysis) unhealthy() (evidence []fleet.Evidence) {
	for _, r := range a.tree {
		if r.Unhealthy() && len(evidence) < maxListed {
			evidence = append(evidence, messageEvidence(r.Title(), strings.TrimSuffix(r.Health+": "+r.Message, ": ")))
		}
	}
	return evidence
}
