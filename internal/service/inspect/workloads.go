package inspect

import (
	"context"

	"argosy.example/argosy/internal/fleet"
)

// Workloads is where one service's pods, events, logs and shells come from. Its errors are worded
// for people; one with the code Forbidden names the right that is missing.
type Workloads interface {
	Pods(ctx context.Context) ([]fleet.Pod, error)
	Pod(ctx context.Context, pod fleet.ResourceRef) (fleet.PodDetail, error)
	// Events gives those about one resource, or with nil those about the application itself.
	Events(ctx context.Context, about *fleet.Resource) ([]fleet.KubernetesEvent, error)
	// Logs hands lines to emit, and returns nil when the log ends or has long been quiet. It may
	// start before the request's Since.
	Logs(ctx context.Context, request fleet.LogRequest, emit func(fleet.LogLine) error) error
	// Check gives the refusal that FeatureLogs or FeatureShell is known to meet, or nil.
	Check(ctx context.Context, feature fleet.Feature) error
	// Shell opens a shell that lasts until it is closed or ctx ends.
	Shell(ctx context.Context, pod fleet.ResourceRef, container string) (Terminal, error)
}

// Terminal is a shell in a container.
type Terminal interface {
	// Read gives the next output, and io.EOF once the shell has ended.
	Read() (string, error)
	Write(ctx context.Context, keys string) error
	Resize(ctx context.Context, rows, cols int) error
	Close()
}
