package inspect

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// slowHook is how long a sync may wait for a hook before that is worth saying.
const slowHook = time.Minute

var hookWait = regexp.MustCompile(`waiting for completion of hook ([^/ ]*)/([^/ ]+)/([^ ]+)`)

// inquireOperation explains a sync that failed, or that is failing and being retried.
func (q *inquiry) inquireOperation(ctx context.Context) {
	run := q.run
	if last := q.LastOperation; last != nil && last.DryRun && last.Status == fleet.Failed {
		q.add(fleet.Finding{Cause: fleet.CauseSyncFailed, Summary: "The last dry run failed: " + gist(last.Message),
			Evidence: []fleet.Evidence{said("Argo CD", last.Message)}, NextStep: "Nothing was changed. Fix this before a real sync."})
	}
	failing := q.LastOperation != nil && !q.LastOperation.DryRun && (q.LastOperation.Status == fleet.Failed || q.LastOperation.Status == fleet.Running)
	if run == nil || !failing || (run.Status != fleet.Failed && len(run.Failures) == 0) {
		return
	}
	outcome := said(fmt.Sprint("Run #", run.Number), run.Message)
	hook := slices.IndexFunc(run.Failures, func(f fleet.Failure) bool { return f.Hook != "" })
	switch {
	case run.Cancelled:
		q.add(fleet.Finding{Cause: fleet.CauseSyncCancelled, Summary: "The last sync was cancelled before it finished.",
			Evidence: []fleet.Evidence{outcome}, NextStep: "Sync again when whatever held it up is mended."})
	case hook >= 0:
		failure := run.Failures[hook]
		q.add(fleet.Finding{Cause: fleet.CauseHookFailed, Resource: &failure.ResourceRef,
			Summary:  fmt.Sprintf("The %s hook %s failed: %s", failure.Hook, failure.Title(), gist(cmp.Or(failure.Message, run.Message))),
			Evidence: []fleet.Evidence{logged("The hook's last lines", q.hookLines(ctx, failure.ResourceRef)), said(failure.Title(), failure.Message), outcome},
			NextStep: "Fix what the hook reports, and sync again. An apply-only sync skips hooks."})
	case len(run.Failures) > 0:
		failure := run.Failures[0]
		finding := fleet.Finding{Cause: fleet.CauseRejected, Resource: &failure.ResourceRef,
			Summary:  fmt.Sprintf("The cluster rejected %s: %s", failure.Title(), gist(failure.Message)),
			NextStep: "Correct the resource in Git, and sync again."}
		if immutable.MatchString(failure.Message) {
			finding.NextStep = "That field cannot be changed in place. Revert it in Git, or sync with force, which deletes and recreates the resource."
		}
		for _, f := range run.Failures[:min(len(run.Failures), maxListed)] {
			finding.Evidence = append(finding.Evidence, said(f.Title(), f.Message))
		}
		q.add(finding)
	default:
		q.add(q.unattributedFailure(run, outcome))
	}
}

var (
	immutable  = regexp.MustCompile(`immutable|updates to statefulset spec`)
	notApplied = regexp.MustCompile(`failed to apply|tasks are not valid|admission webhook`)
	comparison = regexp.MustCompile(`ComparisonError|generate manifest|load (target|live) state`)
)

// unattributedFailure is for a run that names no resource.
func (q *inquiry) unattributedFailure(run *fleet.Run, outcome fleet.Evidence) fleet.Finding {
	finding := fleet.Finding{Cause: fleet.CauseSyncFailed, Summary: "The last sync failed: " + gist(run.Message), NextStep: "Mend what Argo CD reports, and sync again."}
	switch {
	case notApplied.MatchString(run.Message):
		finding.Cause, finding.Summary = fleet.CauseRejected, "The cluster rejected a resource: "+gist(run.Message)
	case comparison.MatchString(run.Message) && q.Sync == fleet.Unknown:
		finding = classify(&q.Service, "ComparisonError", run.Message)
	}
	finding.Evidence = []fleet.Evidence{outcome}
	return finding
}

// hookLines prefers what was kept with the run, since the pod may be gone or belong to a retry.
func (q *inquiry) hookLines(ctx context.Context, hook fleet.ResourceRef) []string {
	if !q.logs {
		return nil
	}
	kept, _ := q.store.HookLogs(ctx, q.ID, q.run.Number) // the pod may still have them
	if i := slices.IndexFunc(kept, func(log fleet.HookLog) bool { return log.Hook == hook }); i >= 0 {
		return kept[i].Lines
	}
	lines, err := q.readHook(ctx, q.tree, hook)
	if err != nil {
		q.missed("The hook's log could not be read", err)
	}
	return lines
}

// awaitedHook gives the hook that a running sync waits for. Argo CD's message has no namespace.
func awaitedHook(service *fleet.Service) (fleet.ResourceRef, bool) {
	if last := service.LastOperation; last != nil && last.Status == fleet.Running {
		if match := hookWait.FindStringSubmatch(last.Message); match != nil {
			return fleet.ResourceRef{Group: match[1], Kind: match[2], Namespace: service.Destination.Namespace, Name: match[3]}, true
		}
	}
	return fleet.ResourceRef{}, false
}

func (q *inquiry) inquireHookWait(ctx context.Context) {
	hook, waiting := awaitedHook(&q.Service)
	if !waiting {
		return
	}
	finding := fleet.Finding{Cause: fleet.CauseProgressing, Resource: &hook, Summary: fmt.Sprintf("The sync is waiting for the hook %s to finish.", hook.Title()),
		Evidence: []fleet.Evidence{logged("The hook's last lines", q.hookLines(ctx, hook)), said("Argo CD", q.LastOperation.Message)}}
	if time.Since(q.LastOperation.StartedAt) > slowHook {
		finding.Cause, finding.NextStep = fleet.CauseHookWaiting, "Follow the hook's log. If it hangs, cancel the sync."
	}
	q.add(finding)
}
