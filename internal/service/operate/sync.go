package operate

import (
	"context"
	"slices"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// Sync starts a sync.
func (o *Operator) Sync(ctx context.Context, service *fleet.Service, r api.SyncRequest) (*fleet.Action, error) {
	if err := o.checkReason(service.Guarded() && !r.DryRun, r.Intent); err != nil {
		return nil, err
	}
	t, err := o.writable(service)
	if err != nil {
		return nil, err
	}
	request := argocd.SyncRequest{RunOptions: fleet.RunOptions{Prune: r.Prune, Force: r.Force, ApplyOnly: r.ApplyOnly}, DryRun: r.DryRun}
	if request.Revision, request.Revisions, err = revisionsFor(&r, service); err != nil {
		return nil, err
	}
	if request.Resources, err = o.findResources(ctx, t, r.Resources); err != nil {
		return nil, err
	}
	if !r.DryRun {
		if err := checkConfirmed(service, request.RunOptions, r.Intent); err != nil {
			return nil, err
		}
	}
	action := newAction(fleet.KindSync, service, r.Intent)
	action.DryRun = r.DryRun
	request.Infos = []argocd.Info{{Name: "Requested by", Value: action.Actor}, {Name: argocd.ActionInfo, Value: action.ID}}
	if action.Reason != "" {
		request.Infos = append(request.Infos, argocd.Info{Name: "Reason", Value: action.Reason})
	}
	return action, o.send(ctx, t, action, func(ctx context.Context) (bool, error) { return t.argo.Sync(ctx, t.ServiceKey, request) })
}

// revisionsFor puts revisions in the form that the application takes. Given the other form, Argo CD
// would sync to the target without a word.
func revisionsFor(r *api.SyncRequest, service *fleet.Service) (one string, several []string, err error) {
	revisions := slices.Clone(r.Revisions)
	if r.Revision != "" {
		if len(revisions) > 0 {
			return "", nil, fleet.Errorf(fleet.Invalid, "Give revision or revisions, not both.")
		}
		revisions = []string{r.Revision}
	}
	for i := range revisions {
		revisions[i] = strings.TrimSpace(revisions[i])
	}
	switch sources := max(len(service.Sources), 1); {
	case len(revisions) == 0:
		return "", nil, nil
	case len(revisions) != sources && sources == 1:
		return "", nil, fleet.Errorf(fleet.Invalid, "%s has one source, so it takes one revision.", service.Name)
	case len(revisions) != sources:
		return "", nil, fleet.Errorf(fleet.Invalid, "%s has %d sources, so it takes a revision for each, in order, as in --revision A --revision B. An empty one ('') keeps that source's target.",
			service.Name, sources)
	case service.MultiSource:
		return "", revisions, nil
	}
	return revisions[0], nil, nil
}

// findResources completes each reference: Argo CD would quietly sync nothing for one that matches nothing.
func (o *Operator) findResources(ctx context.Context, t target, wanted []fleet.ResourceRef) ([]fleet.ResourceRef, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	live, err := o.getLive(ctx, t, argocd.RefreshNone)
	if err != nil {
		return nil, err
	}
	found := make([]fleet.ResourceRef, len(wanted))
	for i, ref := range wanted {
		resource, err := t.findResource(live.Resources, ref)
		if err != nil {
			return nil, err
		}
		found[i] = resource.ResourceRef
	}
	return found, nil
}

func (t target) findResource(resources []argocd.ManagedResource, ref fleet.ResourceRef) (argocd.ManagedResource, error) {
	fits := func(wanted, actual string) bool { return wanted == "" || strings.EqualFold(wanted, actual) }
	var matches []argocd.ManagedResource
	var names []string
	for _, r := range resources {
		if r.ResourceRef == ref {
			return r, nil
		}
		if strings.EqualFold(r.Kind, ref.Kind) && strings.EqualFold(r.Name, ref.Name) && fits(ref.Group, r.Group) && fits(ref.Namespace, r.Namespace) {
			matches, names = append(matches, r), append(names, r.Group+"/"+r.Kind+"/"+r.Namespace+"/"+r.Name)
		}
	}
	switch len(matches) {
	case 0:
		return argocd.ManagedResource{}, fleet.Errorf(fleet.NotFound, "%s has no resource %s/%s. 'argosy manifest %s' lists its resources.",
			t.Name, ref.Kind, ref.Name, t.ServiceKey)
	case 1:
		return matches[0], nil
	}
	return argocd.ManagedResource{}, fleet.Errorf(fleet.Conflict, "%s/%s is ambiguous. Name one of:\n  %s", ref.Kind, ref.Name, strings.Join(names, "\n  "))
}

// Preview lists a service's resources by what a sync would do to them, changes first.
func (o *Operator) Preview(ctx context.Context, service *fleet.Service) ([]api.PlannedChange, error) {
	t, err := o.connect(service)
	if err != nil {
		return nil, err
	}
	live, err := o.getCached(ctx, t)
	changes := make([]api.PlannedChange, len(live.Resources))
	for i, resource := range live.Resources {
		change := "none"
		switch {
		case resource.Hook:
			change = "hook"
		case resource.RequiresPruning:
			change = "prune"
		case resource.Status != fleet.Synced:
			change = "apply"
		}
		changes[i] = api.PlannedChange{ResourceRef: resource.ResourceRef, Change: change}
	}
	order := []string{"prune", "apply", "hook", "none"}
	slices.SortStableFunc(changes, func(a, b api.PlannedChange) int { return slices.Index(order, a.Change) - slices.Index(order, b.Change) })
	return changes, err
}

// Refresh has Argo CD compare the application with Git now. A hard one renders its manifests anew.
func (o *Operator) Refresh(ctx context.Context, service *fleet.Service, hard bool) error {
	t, err := o.writable(service)
	if err != nil {
		return err
	}
	kind := argocd.RefreshNormal
	if hard {
		kind = argocd.RefreshHard
	}
	live, err := o.getLive(ctx, t, kind)
	if err == nil {
		o.awaitService(ctx, service.ID, func(s *fleet.Service) bool {
			return s.Sync == live.Summary.Sync && s.Health == live.Summary.Health && slices.Equal(s.Sources, live.Summary.Sources)
		})
	}
	return err
}

// Cancel stops the running operation. Given a run's number, it stops only that run.
func (o *Operator) Cancel(ctx context.Context, service *fleet.Service, number int) error {
	t, err := o.writable(service)
	if err != nil {
		return err
	}
	if number != 0 {
		if err := o.checkStillRunning(ctx, t, number); err != nil {
			return err
		}
	}
	return t.writeRefusal(t.argo.Terminate(context.WithoutCancel(ctx), t.ServiceKey), fleet.FeatureSync)
}

// checkStillRunning asks Argo CD too: the store may be a moment behind, and a newer sync under way.
func (o *Operator) checkStillRunning(ctx context.Context, t target, number int) error {
	run, err := o.store.Run(ctx, t.Service, number)
	if err != nil {
		return err
	}
	if run.Status == fleet.Running {
		live, err := o.getLive(ctx, t, argocd.RefreshNone)
		if err != nil {
			return err
		}
		op := live.Operation
		if op != nil && fleet.RunStatus(op.Phase) == fleet.Running && op.StartedAt.Equal(run.StartedAt) && (op.ActionID == "" || run.ActionID == "" || op.ActionID == run.ActionID) {
			return nil
		}
	}
	return fleet.Errorf(fleet.Conflict, "Run %d of %s has already ended, so nothing was cancelled.", number, t.Name)
}

// DescribeSync words the options, for the audit log.
func DescribeSync(r *api.SyncRequest) string {
	var words []string
	add := func(word string, applies bool) {
		if applies {
			words = append(words, word)
		}
	}
	revision := r.Revision + strings.Join(r.Revisions, ",")
	add("to "+revision, revision != "")
	add("dry run", r.DryRun)
	add("prune", r.Prune)
	add("force", r.Force)
	add("apply only", r.ApplyOnly)
	add("only "+text.Count(len(r.Resources), "resource"), len(r.Resources) > 0)
	return strings.Join(words, ", ")
}
