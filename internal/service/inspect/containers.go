package inspect

import (
	"context"

	"argosy.example/argosy/internal/fleet"
)

// Containers gives a pod's containers, or none when the pod cannot be read. Only their names and
// kinds are sure to be current.
func (s *Subject) Containers(ctx context.Context, pod fleet.Pod) []fleet.Container {
	if containers := s.containers(ctx, pod); containers[0].Name != "" {
		return containers
	}
	return nil
}

// ContainerLog makes one request for a log, shared with no viewer, so that no line is ever dropped.
func (s *Subject) ContainerLog(ctx context.Context, request fleet.LogRequest, emit func(fleet.LogLine) error) error {
	return s.workloads.Logs(ctx, request, emit)
}
