package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// drifted asks for the manifests, which cost far more, only when the tree has no sync states to tell by.
func (q *inquiry) drifted(ctx context.Context) []fleet.Manifest {
	var drifted []fleet.Manifest
	for _, r := range q.tree {
		if r.Change.Drifted() {
			drifted = append(drifted, fleet.Manifest{ResourceRef: r.ResourceRef, Change: r.Change})
		}
	}
	if drifted != nil || q.Stale {
		return drifted
	}
	drifted, err := q.Manifests(ctx, ManifestQuery{Drifted: true})
	if err != nil {
		q.missed("The manifests could not be read", err)
	}
	return drifted
}

// differing names the resources that a sync would change.
func (q *inquiry) differing(ctx context.Context) (titles []string, evidence []fleet.Evidence, where *fleet.ResourceRef) {
	words := map[fleet.Change]string{fleet.ChangeModified: "Differs from Git", fleet.ChangeMissing: "In Git, but not in the cluster", fleet.ChangePrune: "No longer in Git, and waits to be pruned"}
	for _, r := range q.drifted(ctx) {
		if titles = append(titles, r.Title()); where == nil {
			where = &r.ResourceRef
		}
		if len(evidence) < maxListed {
			evidence = append(evidence, said(r.Title(), words[r.Change]))
		}
	}
	return titles, evidence, where
}

func (q *inquiry) notDeployed(ctx context.Context) fleet.Finding {
	finding := fleet.Finding{Cause: fleet.CauseNotDeployed, Summary: "Resources that Git defines are missing from the cluster.", NextStep: "Sync the service to create them."}
	_, finding.Evidence, finding.Resource = q.differing(ctx)
	if q.run == nil {
		finding.Summary = "The service has never been synced, so its resources are missing from the cluster."
	}
	if q.AutoSync {
		finding.NextStep = "Auto-sync should create them. If it does not, look for a sync window, or sync by hand."
	}
	return finding
}

func (q *inquiry) drift(ctx context.Context) fleet.Finding {
	finding := fleet.Finding{Cause: fleet.CauseDrift, Summary: "The service is out of sync: the cluster has drifted from Git.",
		NextStep: "Read the diff. Sync to restore what Git says, or commit the change to keep it."}
	var titles []string
	if titles, finding.Evidence, finding.Resource = q.differing(ctx); len(titles) > 0 {
		finding.Summary = fmt.Sprintf("The service is out of sync: %s drifted from Git.", some(titles, 3))
		if lines := q.changedLines(ctx, *finding.Resource); lines != nil {
			finding.Evidence[0] = logged(titles[0]+", in the cluster (-) and in Git (+)", lines)
		}
	}
	if i := slices.IndexFunc(q.Sources, func(s fleet.Source) bool { return s.Latest != "" }); i >= 0 && len(titles) > 0 {
		finding.Evidence = append(finding.Evidence, said("Git", fmt.Sprintf("The target is now %s, and the last sync was to %s.", fleet.ShortRevision(q.Sources[i].Latest), fleet.ShortRevision(q.Sources[i].Revision))))
		finding.Summary = fmt.Sprintf("The service is out of sync: Git has moved on, and a sync would change %s.", some(titles, 3))
		finding.NextStep = "Read the diff, and sync to deploy what Git now says."
		if q.run != nil && q.run.Kind == fleet.KindRollback && q.run.Status == fleet.Success {
			finding.Summary = fmt.Sprintf("The service was rolled back, so it differs from Git in %s.", some(titles, 3))
			finding.NextStep = "A sync would undo the rollback. Make sure that Git is right first."
		}
	}
	if q.Pause != nil && !q.Pause.Overridden {
		finding.NextStep = fmt.Sprintf("Auto-sync was paused by %s. Resume it when Git is right again.", q.Pause.Actor)
	}
	return finding
}

// changedLines gives the first few lines by which a resource differs from Git.
func (q *inquiry) changedLines(ctx context.Context, ref fleet.ResourceRef) (lines []string) {
	manifests, _ := q.manifests(ctx, ref) // the finding stands without them
	if i := slices.IndexFunc(manifests, func(m fleet.Manifest) bool { return m.ResourceRef == ref && m.Change == fleet.ChangeModified }); i >= 0 {
		for _, line := range strings.Split(manifests[i].Diff, "\n")[2:] {
			if (strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+")) && len(lines) < maxListed {
				lines = append(lines, text.Shorten(line, 200))
			}
		}
	}
	return lines
}
