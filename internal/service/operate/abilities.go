package operate

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
)

// answerLife is how long Argo CD's word on a right or an ApplicationSet is reused.
const answerLife = 30 * time.Second

// Abilities finds out what would be refused, before anyone tries.
func (o *Operator) Abilities(ctx context.Context, caller fleet.Caller, service *fleet.Service) (api.Abilities, error) {
	t, err := o.connect(service)
	if err != nil {
		return api.Abilities{}, err
	}
	general := api.Ability{Allowed: true}
	if err := t.argo.CheckWritable(); err != nil {
		general = api.Ability{Reason: err.Error()}
	} else if !caller.Scope(fleet.RightOperate).Covers(service) {
		general = api.Ability{Reason: "You may look at this service, but not operate it. Ask an admin of Argosy."}
	}
	a := api.Abilities{Sync: general, Refresh: general, Pause: general, Actions: general}
	var asking sync.WaitGroup
	if general.Allowed {
		asking.Go(func() { a.Sync = o.ability(ctx, t, fleet.FeatureSync) })
		asking.Go(func() { a.Pause = o.ability(ctx, t, fleet.FeaturePause) })
		if _, refused := o.refusedActions.Load(t.actionsKey()); refused {
			a.Actions = t.lacks(fleet.FeatureActions)
		}
	}
	a.PauseOutlook = o.pauseOutlook(ctx, t)
	asking.Wait()
	if !a.Pause.Allowed {
		a.PauseOutlook = api.PauseOutlook{Holds: "no", Reason: a.Pause.Reason}
		if a.Pause.Policy != "" {
			a.PauseOutlook.Remedy = "Add this line to argocd-rbac-cm: " + a.Pause.Policy
		}
	}
	return a, nil
}

func (t target) lacks(feature fleet.Feature) api.Ability {
	return api.Ability{Reason: "Argosy's Argo CD token may not " + strings.ToLower(feature.Title) + " here.", Policy: feature.Policy(t.argo.Status.Account)}
}

// ability offers what it cannot rule out: Argo CD has the last word anyway.
func (o *Operator) ability(ctx context.Context, t target, feature fleet.Feature) api.Ability {
	allowed := t.argo.Status.Allows(feature, t.ArgoProject)
	if !allowed && !t.Stale {
		var err error
		key := fmt.Sprintf("can %s %s %p", feature.Name, t.ServiceKey, t.argo.Client)
		allowed, err = cache.Share(ctx, &o.answers, key, answerLife, func(ctx context.Context) (bool, error) {
			// The right's object has the namespace only for applications outside Argo CD's own.
			allowed, err := t.argo.Can(ctx, feature, t.ArgoProject+"/"+t.AppNamespace+"/"+t.Name)
			if allowed || err != nil || t.AppNamespace != "argocd" {
				return allowed, err
			}
			return t.argo.Can(ctx, feature, t.ArgoProject+"/"+t.Name)
		})
		allowed = allowed || err != nil
	}
	if !allowed {
		return t.lacks(feature)
	}
	return api.Ability{Allowed: true}
}

func (o *Operator) applicationSet(ctx context.Context, t target) (argocd.ApplicationSet, error) {
	if t.Stale {
		return argocd.ApplicationSet{}, fleet.Errorf(fleet.Unavailable, "The instance cannot be reached.")
	}
	return cache.Share(ctx, &o.answers, "set "+t.String(), answerLife, func(ctx context.Context) (argocd.ApplicationSet, error) {
		return t.argo.ApplicationSet(ctx, t.AppNamespace, t.ApplicationSet, t.Name)
	})
}

// PauseOutlook says what might turn auto-sync on again.
func (o *Operator) PauseOutlook(ctx context.Context, service *fleet.Service) api.PauseOutlook {
	t, err := o.connect(service)
	if err != nil {
		return api.PauseOutlook{Holds: "no", Reason: err.Error()}
	}
	return o.pauseOutlook(ctx, t)
}

func (o *Operator) pauseOutlook(ctx context.Context, t target) api.PauseOutlook {
	if t.ApplicationSet != "" {
		remedy := "Add this to the ApplicationSet's spec: ignoreApplicationDifferences: [{jsonPointers: [/spec/syncPolicy]}]"
		switch set, err := o.applicationSet(ctx, t); {
		case err != nil:
			return api.PauseOutlook{Holds: "maybe", Remedy: remedy, Reason: fmt.Sprintf(
				"The ApplicationSet %s turns auto-sync on again unless it is told not to, and Argosy cannot read it to tell (that takes: p, %s, applicationsets, get, */*, allow).",
				t.ApplicationSet, t.argo.Status.Account)}
		case !set.LeavesPolicy:
			return api.PauseOutlook{Holds: "no", Remedy: remedy, Reason: "The ApplicationSet " + t.ApplicationSet + " will turn auto-sync on again."}
		}
	}
	if t.Parent == "" {
		return api.PauseOutlook{Holds: "yes"}
	}
	outlook := api.PauseOutlook{
		Holds: "maybe", Reason: "The parent application " + t.Parent + " turns auto-sync on again when it syncs or heals itself.",
		Remedy: "Pause " + t.Parent + " first, or have it ignore /spec/syncPolicy of its Applications (ignoreDifferences, with the sync option RespectIgnoreDifferences=true).",
	}
	key, _ := fleet.ParseServiceRef(t.Parent)
	key.Instance, key.AppNamespace = t.Instance, cmp.Or(key.AppNamespace, t.AppNamespace)
	if parent, err := o.index.Get(fleet.Everything, key); err == nil && !parent.AutoSync {
		return api.PauseOutlook{Holds: "yes", Reason: "It holds until someone syncs the parent application " + t.Parent + "."}
	}
	return outlook
}
