package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// Pod is the part of a pod that lists and metrics need.
type Pod struct {
	Metadata struct {
		Name, Namespace, UID                 string
		CreationTimestamp, DeletionTimestamp time.Time
		OwnerReferences                      []struct{ UID string }
	}
	Spec struct {
		NodeName                   string
		Containers, InitContainers []container
	}
	Status struct {
		Phase, Reason                            string
		ContainerStatuses, InitContainerStatuses []containerStatus
	}
}

type container struct {
	Name, Image, RestartPolicy string
	Resources                  struct{ Requests, Limits quantities }
}

type containerStatus struct {
	Name         string
	Ready        bool
	Started      bool
	RestartCount int
	State        struct {
		Waiting    struct{ Reason string }
		Terminated *struct {
			Reason   string
			ExitCode int
		}
	}
}

func (s *containerStatus) reason() string {
	if ended := s.State.Terminated; ended != nil {
		return cmp.Or(ended.Reason, fmt.Sprint("ExitCode:", ended.ExitCode))
	}
	return s.State.Waiting.Reason
}

// Pods lists a namespace's pods.
func (c *Client) Pods(ctx context.Context, namespace string) ([]Pod, error) {
	var list struct{ Items []Pod }
	err := c.get(ctx, namespaced(namespace, "pods"), fromCache(), &list)
	return list.Items, err
}

// Manifest gives a pod's JSON.
func (c *Client) Manifest(ctx context.Context, pod fleet.ResourceRef) (manifest json.RawMessage, err error) {
	err = c.get(ctx, podPath(pod), nil, &manifest)
	return manifest, err
}

// Owner is the UID of what made the pod, or "".
func (p *Pod) Owner() string {
	if len(p.Metadata.OwnerReferences) == 0 {
		return ""
	}
	return p.Metadata.OwnerReferences[0].UID
}

// lasting gives the containers that run for as long as the pod does, sidecars included.
func (p *Pod) lasting() []container {
	sidecars := slices.DeleteFunc(slices.Clone(p.Spec.InitContainers), func(c container) bool { return c.RestartPolicy != "Always" })
	return slices.Concat(p.Spec.Containers, sidecars)
}

// Summary gives what a list shows of the pod. Its health is Argo CD's to say.
func (p *Pod) Summary() fleet.Pod {
	m, containers := &p.Metadata, p.lasting()
	pod := fleet.Pod{
		Name:      m.Name,
		Namespace: m.Namespace,
		UID:       m.UID,
		CreatedAt: m.CreationTimestamp,
		Node:      p.Spec.NodeName,
		Status:    p.status(),
		Template:  m.UID,
	}
	ready := 0
	for _, status := range slices.Concat(p.Status.ContainerStatuses, p.Status.InitContainerStatuses) {
		pod.Restarts += status.RestartCount
		if status.Ready && status.State.Terminated == nil {
			ready++
		}
	}
	for _, c := range containers {
		pod.Images = append(pod.Images, c.Image)
	}
	pod.Ready = fmt.Sprintf("%d/%d", ready, len(containers))
	return pod
}

func (p *Pod) status() string {
	phase := p.Status.Phase
	if !p.Metadata.DeletionTimestamp.IsZero() && phase != "Succeeded" && phase != "Failed" {
		return "Terminating"
	}
	for i, s := range p.Status.InitContainerStatuses {
		isSidecar := slices.ContainsFunc(p.lasting(), func(c container) bool { return c.Name == s.Name })
		switch reason := s.reason(); {
		case s.State.Terminated != nil && s.State.Terminated.ExitCode == 0, isSidecar && (s.Started || phase != "Pending"):
		case reason != "" && reason != "PodInitializing":
			return "Init:" + reason
		default:
			return fmt.Sprintf("Init:%d/%d", i, len(p.Spec.InitContainers))
		}
	}
	for _, s := range p.Status.ContainerStatuses {
		if reason := s.reason(); reason != "" && (reason != "Completed" || phase == "Succeeded") {
			return reason
		}
	}
	return cmp.Or(p.Status.Reason, phase)
}

// Events gives the events about a resource that has a namespace and a UID.
func (c *Client) Events(ctx context.Context, about *fleet.Resource) ([]fleet.KubernetesEvent, error) {
	var list struct {
		Items []struct {
			Type, Reason, Message                    string
			Count                                    int
			FirstTimestamp, LastTimestamp, EventTime time.Time
			Series                                   struct {
				Count            int
				LastObservedTime time.Time
			}
		}
	}
	err := c.get(ctx, namespaced(about.Namespace, "events"), url.Values{"fieldSelector": {"involvedObject.uid=" + about.UID}}, &list)
	events := make([]fleet.KubernetesEvent, len(list.Items))
	for i, e := range list.Items {
		events[i] = fleet.KubernetesEvent{
			Type: e.Type, Reason: e.Reason, Message: e.Message, Resource: about.ResourceRef, Count: max(e.Count, e.Series.Count, 1),
			LastSeen: cmp.Or(e.Series.LastObservedTime, e.LastTimestamp, e.EventTime, e.FirstTimestamp),
		}
	}
	return events, err
}

// CanOnPods asks whether Argosy may use a verb on a subresource of a namespace's pods.
func (c *Client) CanOnPods(ctx context.Context, namespace, verb, subresource string) (bool, error) {
	question, _ := json.Marshal(map[string]any{ // it holds only strings
		"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview",
		"spec": map[string]any{
			"resourceAttributes": map[string]string{"namespace": namespace, "verb": verb, "resource": "pods", "subresource": subresource},
		},
	})
	var answer struct{ Status struct{ Allowed bool } }
	err := c.call(ctx, http.MethodPost, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", nil, question, &answer)
	return answer.Status.Allowed, err
}
