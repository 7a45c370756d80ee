package fleet

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Verdict is how a wait stands.
type Verdict struct {
	State   string `json:"state" enum:"waiting,succeeded,failed"`
	Message string `json:"message"`
}

// The states of a verdict.
const (
	VerdictWaiting   = "waiting"
	VerdictSucceeded = "succeeded"
	VerdictFailed    = "failed"
)

func verdict(state, format string, args ...any) Verdict {
	return Verdict{State: state, Message: fmt.Sprintf(format, args...)}
}

// unseenAfter is how long an action's run may stay unseen once there is reason to doubt it.
const unseenAfter = time.Minute

// Judge says whether an action's own run, which is nil until it has been seen, has succeeded and
// left the service healthy. No other run counts.
func (a *Action) Judge(run *Run, s *Service, now time.Time) Verdict {
	overtaken := s.LastOperation != nil && run != nil && s.LastOperation.Number > run.Number && !s.LastOperation.DryRun
	switch {
	case run == nil:
		return a.judgeUnseen(s, now)
	case run.Cancelled:
		return verdict(VerdictFailed, "Run %d was cancelled.", run.Number)
	case run.EndMissed:
		return verdict(VerdictFailed, "The result of run %d is unknown. %s", run.Number, run.Message)
	case run.Status == Failed:
		return verdict(VerdictFailed, "Run %d failed: %s", run.Number,
			(&Operation{Message: run.Message, Failures: run.Failures}).failureMessage())
	case run.Status == Success && run.DryRun:
		return verdict(VerdictSucceeded, "The dry run %d passed. Nothing was changed.", run.Number)
	case run.Status == Success && run.HealthAfter == Healthy && (overtaken || s.Health == Healthy):
		return verdict(VerdictSucceeded, "Run %d succeeded, and the service is healthy.", run.Number)
	case s.Gone:
		return verdict(VerdictFailed, "The service was removed.")
	case s.Stale:
		return verdict(VerdictWaiting, "Argosy cannot see the instance %s.", s.Instance)
	case run.Status != Success:
		return verdict(VerdictWaiting, "Run %d is %s. %s", run.Number, strings.ToLower(run.Phase), run.Message)
	case s.LastOperation == nil || s.LastOperation.Number < run.Number ||
		(s.LastOperation.Number == run.Number && s.LastOperation.Status != Success):
		// The service was read a moment before the run, so its health is from before the run's end.
		return verdict(VerdictWaiting, "Run %d succeeded. Waiting for Argo CD to assess its health.", run.Number)
	case overtaken:
		return verdict(VerdictFailed, "Run %d succeeded, but run %d began before the service was healthy.", run.Number, s.LastOperation.Number)
	}
	health := s.judgeHealth(now)
	health.Message = fmt.Sprintf("Run %d succeeded. %s", run.Number, health.Message)
	return health
}

func (a *Action) judgeUnseen(s *Service, now time.Time) Verdict {
	doubted := now.Sub(a.CreatedAt) > unseenAfter && !s.Stale
	switch {
	case a.State == ActionRefused:
		return verdict(VerdictFailed, "Argo CD refused it.")
	case s.Gone:
		return verdict(VerdictFailed, "The service was removed.")
	case doubted && a.State != ActionAccepted:
		return verdict(VerdictFailed, "Argo CD's reply was lost and no run has appeared. It was not sent again.")
	case doubted && s.LastOperation != nil && s.LastOperation.Number > a.AfterRun:
		return verdict(VerdictFailed, "Argo CD accepted it, but another operation replaced it before Argosy saw its result.")
	}
	return verdict(VerdictWaiting, "Waiting for Argo CD to start it.")
}

func (s *Service) judgeHealth(now time.Time) Verdict {
	op := s.LastOperation
	switch {
	case !s.HealthFresh:
		return verdict(VerdictWaiting, "Waiting for Argo CD to assess its health.")
	case s.Health == Healthy:
		return verdict(VerdictSucceeded, "The service is healthy.")
	case s.Health == Suspended:
		return verdict(VerdictWaiting, "Its rollout is paused (Suspended): it goes on when promoted or resumed.")
	case s.Health != Degraded && s.Health != Missing:
		return verdict(VerdictWaiting, "The service is %s.", s.Health)
	case op != nil && op.FinishedAt != nil && !s.HealthSince.IsZero() && s.HealthSince.Before(op.StartedAt) &&
		now.Sub(*op.FinishedAt).Abs() < recoveryGrace:
		return verdict(VerdictWaiting, "The service is still %s.", s.Health)
	}
	return verdict(VerdictFailed, "The service is %s.", s.Health)
}

// Judge says whether the service runs a revision, or with none given its target, and is healthy.
func (s *Service) Judge(revision string, now time.Time) Verdict {
	op := s.LastOperation
	if op != nil && op.DryRun {
		op = nil
	}
	// A branch or tag is reached when the service is in sync with it.
	follows := revision == "" || slices.ContainsFunc(s.Sources, func(source Source) bool { return source.TargetRevision == revision })
	reached := (follows && s.Sync == Synced) || HasRevision(s.TargetVersion, revision)
	switch {
	case s.Gone:
		return verdict(VerdictFailed, "The service was removed.")
	case s.Stale:
		return verdict(VerdictWaiting, "Argosy cannot see the instance %s.", s.Instance)
	case op != nil && op.Status == Running:
		return verdict(VerdictWaiting, "Run %d is running. %s", op.Number, op.Message)
	case op != nil && op.Status == Failed && (HasRevision(op.Revision, revision) || (follows && op.Revision == s.latestRevision())):
		return verdict(VerdictFailed, "Run %d failed: %s", op.Number, op.Message)
	case !reached && s.Problem != nil && strings.HasSuffix(s.Problem.Kind, "Error"):
		return verdict(VerdictWaiting, "%s: %s", s.Problem.Kind, s.Problem.Message)
	case !reached && follows:
		return verdict(VerdictWaiting, "It is %s.", s.Sync)
	case !reached:
		return verdict(VerdictWaiting, "It is not at %s yet.", revision)
	}
	return s.judgeHealth(now)
}

// latestRevision is what the sources' targets point at.
func (s *Summary) latestRevision() string {
	sources := slices.Clone(s.Sources)
	for i, source := range sources {
		if source.Latest != "" {
			sources[i].Revision = source.Latest
		}
	}
	return JoinRevisions(sources)
}

// HasRevision reports whether comma-joined revisions include one, which may be a commit's short hash.
func HasRevision(joined, wanted string) bool {
	return wanted != "" && (joined == wanted || slices.ContainsFunc(strings.Split(joined, ","), func(revision string) bool {
		return revision == wanted || (IsCommit(revision) && len(wanted) >= 4 && strings.HasPrefix(revision, strings.ToLower(wanted)))
	}))
}
