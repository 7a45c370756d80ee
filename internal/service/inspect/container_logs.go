package inspect

import (
	"context"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/lib/text"
)

// Containers gives a pod's containers, or none when the pod cannot be read. Only their names and
// kinds are sure to be current.
func (s *Subject) Containers(ctx context.Context, pod fleet.Pod) []fleet.Container {
	key := s.StableCacheKey("containers", pod.Template)
	detail, _ := cache.Share(ctx, s.cache, key, 10*time.Minute, func(ctx context.Context) (fleet.PodDetail, error) {
		return s.Workloads.Pod(ctx, pod.Ref())
	})
	return detail.Containers
}

// TailLog gives the last lines of one container's log.
func (s *Subject) TailLog(ctx context.Context, request fleet.LogRequest) ([]string, error) {
	var lines []string
	err := s.Workloads.Logs(ctx, request, func(line fleet.LogLine) error {
		// The kubelet says this, as if the container had, when the log has been cleared away.
		if !line.Notice && !strings.HasPrefix(line.Text, "unable to retrieve container logs") {
			lines = append(lines[max(0, len(lines)+1-request.Tail):], text.Shorten(line.Text, 500))
		}
		return nil
	})
	return lines, err
}
