package reconcile

import (
	"cmp"
	"context"

	"argosy.example/argosy/internal/infra/repository"
)

// Description is what a run knows of a cluster so far. It holds no secret.
type Description struct {
	Name, Provider, Region, KubernetesVersion string
	// Address is that of its API, as Argo CD has it if it is registered.
	Address    string
	Production *bool // nil when the definition does not say
	Action     Action
	Commit     repository.CommitInfo
}

func (r *run) readCommit(ctx context.Context) {
	if r.Describe != nil && r.commit != "" {
		r.commitInfo = r.mirror.Info(ctx, r.commit)
		r.commitInfo.Subject = r.report.Secrets.Mask(r.commitInfo.Subject)
	}
}

func (t *task) describe() {
	if t.Describe == nil {
		return
	}
	c := t.cluster
	d := Description{
		Name: t.name, Provider: c.Spec.Provider, Region: c.Region(), KubernetesVersion: c.Spec.KubernetesVersion,
		Address: t.address, Action: cmp.Or(t.result.Action, Unknown), Commit: t.commitInfo,
	}
	if c.SaysProduction() {
		d.Production = new(c.Spec.Production)
	}
	if t.record != nil && t.record.Registration != nil {
		d.Address = t.record.Registration.Server
	} else if c.Spec.ArgoCD != nil && !t.SkipArgoCD {
		d.Address = "" // until it is registered
	}
	t.Describe(d)
}
