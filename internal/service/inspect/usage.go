package inspect

import (
	"context"
	"fmt"
	"slices"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
)

// direct gives the way through the cluster, or says why there is none.
func (s *Subject) direct() (viaCluster, error) {
	v, ok := s.Workloads.(viaCluster)
	if !ok {
		return v, fleet.Errorf(fleet.CodeOf(s.noCluster), "There are no pod metrics. %s", s.noCluster)
	}
	return v, nil
}

// Usage gives what a service's pods use now, against their requests and limits.
func (s *Subject) Usage(ctx context.Context) ([]fleet.PodUsage, error) {
	v, err := s.direct()
	if err != nil {
		return nil, err
	}
	pods, err := v.ownPods(ctx)
	if err != nil {
		return nil, err
	}
	if known, _ := s.Workloads.Pods(ctx); len(pods) == 0 && len(known) > 0 {
		return nil, v.checkOwn(ctx, known[0].Ref())
	}
	nodes := map[string][]string{}
	for _, pod := range pods {
		if namespace, node := pod.Metadata.Namespace, pod.Spec.NodeName; node != "" && !slices.Contains(nodes[namespace], node) {
			nodes[namespace] = append(nodes[namespace], node)
		}
	}
	measured := map[[2]string]fleet.PodUsage{}
	for namespace, names := range nodes {
		all, err := cache.Share(ctx, s.cache, fmt.Sprintf("%p usage %s %s", v.cluster, namespace, names), s.CacheTTL,
			func(ctx context.Context) ([]fleet.PodUsage, error) {
				return v.cluster.Usage(ctx, namespace, names)
			})
		if err != nil {
			return nil, err
		}
		for _, pod := range all {
			measured[[2]string{pod.Namespace, pod.Name}] = pod
		}
	}
	usage := make([]fleet.PodUsage, len(pods))
	for i, pod := range pods {
		usage[i] = pod.Against(measured[[2]string{pod.Metadata.Namespace, pod.Metadata.Name}])
	}
	return usage, nil
}

// Owned gives the UIDs of the service's resources, by which pods that have gone are known as its own.
func (s *Subject) Owned(ctx context.Context) (map[string]bool, error) {
	tree, err := s.Nodes(ctx)
	return uidsOf(tree), err
}
