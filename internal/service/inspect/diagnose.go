package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/lib/text"
)

// diagnosisTimeout keeps a slow Argo CD from holding up what Argosy already knows.
const diagnosisTimeout = 8 * time.Second

// An inquiry gathers the findings about one service, the more basic ones first.
type inquiry struct {
	*Subject
	logs     bool
	run      *fleet.Run // the latest that was no dry run
	before   *fleet.Run // the deployment before it
	tree     []fleet.Resource
	findings []fleet.Finding
	unseen   []string
}

// Diagnose explains a service's state by plain rules. A healthy one costs no request. Lines of logs
// are among the evidence only with logs set.
func (s *Subject) Diagnose(ctx context.Context, logs bool) (fleet.Diagnosis, error) {
	return cache.Share(ctx, s.cache, s.key("diagnosis", fmt.Sprint(logs)), 2*s.life, func(ctx context.Context) (fleet.Diagnosis, error) {
		if s.Gone || (s.Status == fleet.Success && s.Problem == nil) {
			return fleet.Diagnosis{Finding: s.untroubled()}, nil
		}
		q, err := s.inquire(ctx, logs)
		if err != nil {
			return fleet.Diagnosis{}, err
		}
		diagnosis := fleet.Diagnosis{Finding: q.findings[0], Also: q.findings[1:], Unseen: q.unseen}
		if q.run != nil {
			diagnosis.Run = s.describeRun(ctx, q.run, q.before)
		}
		return diagnosis, nil
	})
}

// mainFinding is a diagnosis without the requests for logs and commits.
func (s *Subject) mainFinding(ctx context.Context) (fleet.Finding, error) {
	return cache.Share(ctx, s.cache, s.key("finding"), s.life, func(ctx context.Context) (fleet.Finding, error) {
		q, err := s.inquire(ctx, false)
		if err != nil {
			return fleet.Finding{}, err
		}
		return q.findings[0], nil
	})
}

func (s *Subject) inquire(ctx context.Context, logs bool) (q *inquiry, err error) {
	q = &inquiry{Subject: s, logs: logs}
	if q.run, q.before, err = s.lastRuns(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, diagnosisTimeout)
	defer cancel()
	q.applyRules(ctx)
	return q, nil
}

func (s *Subject) untroubled() fleet.Finding {
	if s.Gone {
		return fleet.Finding{Cause: fleet.CauseNone, Summary: "The application no longer exists in Argo CD."}
	}
	return fleet.Finding{Cause: fleet.CauseNone, Summary: "The service is healthy and in sync."}
}

func (q *inquiry) applyRules(ctx context.Context) {
	if finding, found := conditionFinding(&q.Service); found {
		q.add(finding)
		if q.Health == fleet.Healthy || q.Health == fleet.Unknown {
			return
		}
	}
	var err error
	if q.Stale {
		q.unseen = append(q.unseen, "Argosy cannot see this instance now, so its resources were not looked at.")
	} else if q.tree, err = q.Tree(ctx); err != nil {
		q.missed("The resources could not be read", err)
	}
	q.inquireOperation(ctx)
	if q.Health != fleet.Healthy || q.Status == fleet.Running {
		q.inquireWorkloads(ctx)
	}
	if len(q.findings) == 0 {
		q.inquireHookWait(ctx)
	}
	if len(q.findings) == 0 {
		q.add(q.lastResort(ctx))
	}
}

// add keeps one finding for each cause.
func (q *inquiry) add(finding fleet.Finding) {
	if !slices.ContainsFunc(q.findings, func(f fleet.Finding) bool { return f.Cause == finding.Cause }) {
		finding.Evidence = slices.DeleteFunc(finding.Evidence, func(e fleet.Evidence) bool { return e.Text == "" })
		q.findings = append(q.findings, finding)
	}
}

func (q *inquiry) missed(what string, err error) {
	if note := what + ". " + reason(err); !slices.Contains(q.unseen, note) {
		q.unseen = append(q.unseen, note)
	}
}

func said(source, words string) fleet.Evidence {
	return fleet.Evidence{Source: source, Text: text.Shorten(words, 2000)}
}

func logged(source string, lines []string) fleet.Evidence {
	return fleet.Evidence{Source: source, Text: strings.Join(lines, "\n"), Log: true}
}

// lastResort is for a service in which no fault was found.
func (q *inquiry) lastResort(ctx context.Context) fleet.Finding {
	switch {
	case q.Status == fleet.Running && q.LastOperation != nil && q.LastOperation.Status == fleet.Running:
		return fleet.Finding{Cause: fleet.CauseProgressing, Summary: "A sync is under way.", Evidence: []fleet.Evidence{said("Argo CD", q.LastOperation.Message)}}
	case q.Status == fleet.Running:
		return fleet.Finding{Cause: fleet.CauseProgressing, Summary: "A rollout is under way, and no fault shows so far.", Evidence: q.unhealthy()}
	case q.Health == fleet.Missing:
		return q.notDeployed(ctx)
	case q.Health == fleet.Healthy && q.Sync == fleet.OutOfSync:
		return q.drift(ctx)
	}
	finding := fleet.Finding{Cause: fleet.CauseUnknown, Evidence: q.unhealthy(),
		Summary:  fmt.Sprintf("The cause is unknown: Argo CD reports health %s and sync %s, and no rule explains it.", q.Health, q.Sync),
		NextStep: "Read the events and the live state of the unhealthy resources."}
	if i := slices.IndexFunc(q.tree, func(r fleet.Resource) bool { return r.Unhealthy() }); i >= 0 {
		finding.Resource = &q.tree[i].ResourceRef
	} else if q.Problem != nil {
		finding.Evidence = append(finding.Evidence, said("Argo CD", q.Problem.Message))
	}
	return finding
}

const maxListed = 8

func (q *inquiry) unhealthy() (evidence []fleet.Evidence) {
	for _, r := range q.tree {
		if r.Unhealthy() && len(evidence) < maxListed {
			evidence = append(evidence, said(r.Title(), strings.TrimSuffix(r.Health+": "+r.Message, ": ")))
		}
	}
	return evidence
}
