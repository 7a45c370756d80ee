package handler

import (
	"context"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/service/inspect"
)

func (s *Server) usageRoutes() {
	handleSubject(s, "list-pod-metrics", "/metrics", "List what a service's pods use now; it needs access to the cluster",
		func(ctx context.Context, _ *call, subject *inspect.Subject, _ ServicePath) (api.List[fleet.PodUsage], error) {
			pods, err := subject.Usage(ctx)
			return api.ListOf(pods), err
		})
	handleSubject(s, "list-pod-metrics-history", "/metrics/history", "List what a service's pods, past ones too, have used in the last hour",
		func(ctx context.Context, _ *call, subject *inspect.Subject, _ ServicePath) (api.List[fleet.UsageSeries], error) {
			uids, err := subject.Owned(ctx)
			return api.ListOf(s.Usage.Of(subject.Cluster, uids)), err
		})
}
