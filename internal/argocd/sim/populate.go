package sim

import "time"

// Populate adds the cluster "staging" and 18 applications, one of each awkward kind:
//
//	storefront         auto-sync with pruning and self-healing; two pods
//	payments           synced by hand three times, then scaled by hand; has a Secret
//	checkout           in a crash loop; its destination is a name
//	ledger, reports    a hook that failed; a hook that still hangs
//	paused             a paused Deployment
//	unsynced           never synced; automated.enabled is false
//	broken, lost       no such folder; no such cluster
//	sourceless, roles  no source; no destination namespace
//	parent, child      an app of apps
//	web, team-a/web    one name in two namespaces; the first is Degraded on staging
//	cache, search      a Helm chart by version range; two sources
//	base-apps-staging  owned by an ApplicationSet; Degraded on staging
func (s *Server) Populate() {
	const staging = "https://staging.k8s.example.com"
	s.AddCluster(Cluster{Name: "staging", Server: staging, Labels: map[string]string{"environment": "staging"}})
	start := time.Now().Add(-time.Hour)
	app := func(name, namespace string, auto *Automated, workload Workload) Application {
		app := App(name)
		app.Spec.Destination.Namespace = namespace
		app.Spec.SyncPolicy = &SyncPolicy{Automated: auto, SyncOptions: []string{"CreateNamespace=true"}}
		if name == "team-a/web" {
			app.Spec.Source.Path = "team-a/web"
		}
		s.Commit(Commit{Source: *app.Spec.Source, Date: start, Message: "Add the services", Workload: workload})
		return app
	}

	checkout := app("checkout", "shop", &Automated{}, Workload{Cause: CrashLoop})
	checkout.Spec.Destination = Destination{Name: "in-cluster", Namespace: "shop"}
	web := app("web", "shop", &Automated{}, Workload{Cause: RolloutStuck})
	web.Spec.Destination = Destination{Name: "staging", Namespace: "shop"}
	base := app("base-apps-staging", "default", &Automated{Prune: true, SelfHeal: true},
		Workload{Name: "base", Cause: RolloutStuck}).OwnedBy("base-apps")
	base.Spec.Destination.Server = staging
	cache := app("cache", "shop", &Automated{}, Workload{})
	cache.Spec.Source = &Source{RepoURL: "https://charts.example.com", Chart: "cache", TargetRevision: "1.2.*"}
	s.Commit(Commit{Source: *cache.Spec.Source, Revision: "1.2.3", Date: start})
	search := app("search", "shop", &Automated{}, Workload{})
	search.Spec.Source, search.Spec.Sources = nil, []Source{*search.Spec.Source, *app("indexer", "shop", nil, Workload{}).Spec.Source}
	child := app("child", "tools", &Automated{SelfHeal: true}, Workload{})
	unsynced := app("unsynced", "tools", &Automated{Prune: true, Enabled: new(false)}, Workload{})
	for _, synced := range []Application{
		app("storefront", "shop", &Automated{Prune: true, SelfHeal: true}, Workload{Replicas: 2}),
		app("payments", "shop", nil, Workload{Secret: true}),
		app("ledger", "finance", nil, Workload{Cause: HookFails}),
		app("reports", "finance", nil, Workload{Cause: HookHangs}),
		app("paused", "tools", &Automated{}, Workload{Cause: RolloutPaused}),
		app("roles", "", &Automated{}, Workload{Name: "reader", ClusterRole: true}),
		app("parent", "argocd", &Automated{SelfHeal: true}, Workload{Children: []Application{child}}),
		app("team-a/web", "team-a", &Automated{}, Workload{}),
		checkout, web, base, cache, search,
	} {
		s.AddAt(start, synced)
	}
	for i, tag := range []string{"2.0.0", "3.0.0"} {
		at := start.Add(time.Duration(i+1) * 10 * time.Minute)
		s.Commit(Commit{Source: *App("payments").Spec.Source, Date: at, Message: "Release payments " + tag,
			Workload: Workload{Secret: true, Image: "registry.example.com/acme/payments:" + tag}})
		s.DeployAt(at, "payments", Admin)
	}
	s.FailAt(start.Add(30*time.Minute), "payments", Drift, "")

	broken, lost, sourceless := App("broken"), App("lost"), App("sourceless")
	broken.Spec.Source.Path, broken.Spec.Destination.Namespace = "no-such-folder", "tools"
	lost.Spec.Source.Path, lost.Spec.Destination = "web", Destination{Name: "no-such-cluster", Namespace: "shop"}
	sourceless.Spec.Source, sourceless.Spec.Destination.Namespace = nil, "tools"
	for _, app := range []Application{unsynced, broken, lost, sourceless} {
		s.Create(app)
	}
}
