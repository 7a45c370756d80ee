package diagnose

import (
	"cmp"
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

// drifted asks for the manifests, which cost far more, only when the tree has no sync states to tell by.
func (a *analysis) drifted(ctx context.Context) []fleet.Manifest {
	var drifted []fleet.Manifest
	for _, r := range a.tree {
		if r.Change.Drifted() {
			drifted = append(drifted, fleet.Manifest{ResourceRef: r.ResourceRef, Change: r.Change})
		}
	}
	if drifted != nil || a.Stale {
		return drifted
	}
	drifted, err := a.Manifests(ctx, inspect.ManifestQuery{Drifted: true})
	if err != nil {
		a.noteUnreadable("The manifests could not be read", err)
	}
	return drifted
}

// differing names the resources that a sync would change.
func (a *analysis) differing(ctx context.Context) (titles []string, evidence []fleet.Evidence, where *fleet.ResourceRef) {
	words := map[fleet.Change]string{
		fleet.ChangeModified: "Differs from Git", fleet.ChangeMissing: "In Git, but not in the cluster",
		fleet.ChangePrune: "No longer in Git, and waits to be pruned",
	}
	for _, r := range a.drifted(ctx) {
		titles = append(titles, r.Title())
		if where == nil {
			where = &r.ResourceRef
		}
		if len(evidence) < maxListed {
			evidence = append(evidence, messageEvidence(r.Title(), words[r.Change]))
		}
	}
	return titles, evidence, where
}

func (a *analysis) notDeployed(ctx context.Context) fleet.Finding {
	finding := fleet.Finding{
		Cause: fleet.CauseNotDeployed, Summary: "Resources that Git defines are missing from the cluster.",
		NextStep: "Sync the service to create them.",
	}
	_, finding.Evidence, finding.Resource = a.differing(ctx)
	if a.run == nil {
		finding.Summary = "The service has never been synced, so its resources are missing from the cluster."
	}
	if a.AutoSync {
		finding.NextStep = "Auto-sync should create them. If it does not, look for a sync window, or sync by hand."
	}
	return finding
}

func (a *analysis) drift(ctx context.Context) fleet.Finding {
	finding := fleet.Finding{Cause: fleet.CauseDrift, Summary: "The service is out of sync: the cluster has drifted from Git.",
		NextStep: "Read the diff. Sync to restore what Git says, or commit the change to keep it."}
	var titles []string
	titles, finding.Evidence, finding.Resource = a.differing(ctx)
	if len(titles) > 0 {
		finding.Summary = fmt.Sprintf("The service is out of sync: %s drifted from Git.", text.JoinFirst(titles, 3))
		if lines := a.changedLines(ctx, *finding.Resource); lines != nil {
			finding.Evidence[0] = logEvidence(titles[0]+", in the cluster (-) and in Git (+)", lines)
		}
	}
	if i := slices.IndexFunc(a.Sources, func(s fleet.Source) bool { return s.Latest != "" }); i >= 0 && len(titles) > 0 && !a.rendersAsDeployed(ctx) {
		finding.Evidence = append(finding.Evidence, messageEvidence("Git", fmt.Sprintf("The target is now %s, and the last sync was to %s.",
			fleet.ShortRevision(a.Sources[i].Latest), fleet.ShortRevision(a.Sources[i].Revision))))
		finding.Summary = fmt.Sprintf("The service is out of sync: Git has moved on, and a sync would change %s.", text.JoinFirst(titles, 3))
		finding.NextStep = "Read the diff, and sync to deploy what Git now says."
		if a.run != nil && a.run.Kind == fleet.KindRollback && a.run.Status == fleet.Success {
			finding.Summary = fmt.Sprintf("The service was rolled back, so it differs from Git in %s.", text.JoinFirst(titles, 3))
			finding.NextStep = "A sync would undo the rollback. Make sure that Git is right first."
		}
	}
	if a.Pause != nil && !a.Pause.Overridden {
		finding.NextStep = fmt.Sprintf("Auto-sync was paused by %s. Resume it when Git is right again.", a.Pause.Actor)
	}
	return finding
}

// rendersAsDeployed reports whether the commits since the last sync are known to change nothing here,
// as in a repository that many services share.
func (a *analysis) rendersAsDeployed(ctx context.Context) bool {
	var deployed, latest []string
	for _, source := range a.Sources {
		deployed, latest = append(deployed, source.Revision), append(latest, cmp.Or(source.Latest, source.Revision))
	}
	if a.Stale || slices.Contains(deployed, "") {
		return false
	}
	key := a.StableCacheKey(slices.Concat([]string{"renders-alike"}, deployed, latest)...)
	same, err := cache.Share(ctx, a.cache, key, time.Minute, func(ctx context.Context) (bool, error) {
		before, err := a.Render(ctx, deployed)
		if err != nil {
			return false, err
		}
		after, err := a.Render(ctx, latest)
		return err == nil && slices.Equal(slices.Sorted(slices.Values(before)), slices.Sorted(slices.Values(after))), err
	})
	if err != nil {
		a.noteUnreadable("Whether the new commits change this service could not be checked", err)
	}
	return same
}

// changedLines gives the first few lines by which a resource differs from Git.
func (a *analysis) changedLines(ctx context.Context, ref fleet.ResourceRef) (lines []string) {
	manifests, _ := a.ManifestsOf(ctx, ref) // the finding stands without them
	i := slices.IndexFunc(manifests, func(m fleet.Manifest) bool {
		return m.ResourceRef == ref && m.Change == fleet.ChangeModified
	})
	if i >= 0 {
		for _, line := range strings.Split(manifests[i].Diff, "\n")[2:] {
			if (strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+")) && len(lines) < maxListed {
				lines = append(lines, text.Shorten(line, 200))
			}
		}
	}
	return lines
}
