package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/service/inspect"
)

// maxCrashedPodsRead bounds the requests of one search for crashes.
const maxCrashedPodsRead = 3

var crashedStatus = regexp.MustCompile(`CrashLoopBackOff|Error|OOMKilled|ExitCode|Signal`)

// Crashes lists the containers of a service's current pods that have ever crashed, for the newest
// few of those pods. Argo CD's health can miss them: without a readiness probe, a container that has
// just been restarted is Healthy.
func (d *Diagnoser) Crashes(ctx context.Context, service fleet.Service) ([]fleet.Crash, error) {
	s, err := d.inspector.Subject(service)
	if err != nil {
		return nil, err
	}
	return cache.Share(ctx, &d.cache, s.CacheKey("crashes"), s.CacheTTL/2, func(ctx context.Context) (crashes []fleet.Crash, err error) {
		tree, err := s.Nodes(ctx)
		if err != nil {
			return nil, err
		}
		pods := slices.DeleteFunc(currentPods(tree), func(pod fleet.Pod) bool { return pod.Restarts == 0 && !crashedStatus.MatchString(pod.Status) })
		slices.SortFunc(pods, func(a, b fleet.Pod) int {
			return cmp.Or(strings.Compare(b.Health, a.Health), b.CreatedAt.Compare(a.CreatedAt))
		})
		for _, pod := range pods[:min(len(pods), maxCrashedPodsRead)] {
			detail, err := s.Workloads.Pod(ctx, pod.Ref())
			if err != nil {
				return nil, err
			}
			crashes = append(crashes, crashesOf(pod, detail)...)
		}
		return crashes, nil
	})
}

// currentPods leaves out those that are meant to end: a Job's, a hook's, and those that a rollout is replacing.
func currentPods(tree []fleet.Resource) (pods []fleet.Pod) {
	for _, r := range currentPodNodes(tree) {
		pods = append(pods, inspect.PodOf(r))
	}
	return pods
}

func currentPodNodes(tree []fleet.Resource) (pods []fleet.Resource) {
	revisionOf := func(r *fleet.Resource) int {
		revision, _ := strconv.Atoi(strings.TrimPrefix(r.Info["Revision"], "Rev:"))
		return revision
	}
	newest, byID := map[string]int{}, map[string]*fleet.Resource{}
	for i := range tree {
		r := &tree[i]
		byID[r.ID()] = r
		if r.Kind == "ReplicaSet" {
			newest[r.Parent] = max(newest[r.Parent], revisionOf(r))
		}
	}
	for _, r := range tree {
		owner := byID[r.Parent]
		if !r.IsPod() || owner == nil || r.Info["Status Reason"] == "Terminating" {
			continue
		}
		replaced := owner.Kind == "ReplicaSet" && revisionOf(owner) < newest[owner.Parent]
		if !replaced && owner.Kind != "Job" && owner.Kind != "Workflow" {
			pods = append(pods, r)
		}
	}
	return pods
}

func crashesOf(pod fleet.Pod, detail fleet.PodDetail) (crashes []fleet.Crash) {
	for _, c := range detail.Containers {
		if c.Exit == nil || (c.Init && c.Exit.Code == 0) {
			continue
		}
		how := fmt.Sprintf("ended with exit code %d", c.Exit.Code)
		if c.Exit.Reason == "OOMKilled" {
			how = "ran out of memory"
		}
		crashes = append(crashes, fleet.Crash{
			Cause: fmt.Sprintf("The container %s of Pod/%s %s, and has had %s.", c.Name, pod.Name, how, text.Count(c.Restarts, "restart")),
			At:    c.Exit.At, PodCreatedAt: pod.CreatedAt, Restarts: c.Restarts, BackingOff: c.Waiting == "CrashLoopBackOff",
		})
	}
	return crashes
}
