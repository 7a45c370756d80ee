package sim

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"net/http"
	"time"
)

// Kubernetes serves the own API of one of the server's clusters, as far as its version, nodes, pods
// and metrics API go. It refuses the rest, as a cluster would an account with few rights. The metrics
// are those of the moment that clock gives.
func (s *Server) Kubernetes(cluster, region string, clock func() time.Time) http.Handler {
	mux := http.NewServeMux()
	answer := func(pattern string, body func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { _ = json.NewEncoder(w).Encode(body(r)) })
	}
	pods := func(present func(*pod) object) func(*http.Request) any {
		return func(r *http.Request) any {
			return object{"items": s.podsOn(cluster, r.PathValue("namespace"), present)}
		}
	}
	metrics := pods(func(p *pod) object { return p.metrics(clock()) })
	answer("GET /version", func(*http.Request) any { return object{"gitVersion": "v1.34.2"} })
	answer("GET /api/v1/nodes", func(*http.Request) any { return object{"items": nodesIn(region)} })
	answer("GET /api/v1/namespaces/{namespace}/pods", pods((*pod).ownedManifest))
	answer("GET /apis/metrics.k8s.io/v1beta1/pods", metrics)
	answer("GET /apis/metrics.k8s.io/v1beta1/namespaces/{namespace}/pods", metrics)
	answer("POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews", func(*http.Request) any {
		return object{"status": object{"allowed": false}}
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_ = json.NewEncoder(w).Encode(object{"kind": "Status", "message": r.URL.Path + " is forbidden"})
	})
	return mux
}

func nodesIn(region string) (nodes []object) {
	for i := 1; i <= 3; i++ {
		nodes = append(nodes, object{
			"metadata": object{"name": "node-" + itoa(i), "labels": object{"topology.kubernetes.io/region": region}},
			"spec":     object{"providerID": "aws:///" + region + "a/i-" + itoa(i)},
			"status":   object{"conditions": []object{{"type": "Ready", "status": "True"}}},
		})
	}
	return nodes
}

func (s *Server) podsOn(cluster, namespace string, present func(*pod) object) (items []object) {
	defer s.lock()()
	for _, e := range s.entries {
		if e.app == nil {
			continue
		}
		if on, err := s.cluster(e.app.Spec.Destination); err != nil || on.Name != cluster {
			continue
		}
		for _, r := range e.live {
			for _, p := range r.pods {
				if namespace != "" && p.namespace != namespace {
					continue
				}
				if item := present(p); item != nil {
					items = append(items, item)
				}
			}
		}
	}
	return items
}

func (p *pod) ownedManifest() object {
	manifest, owner := p.manifest(), p.owner.uid
	if p.set != nil {
		owner = p.set.uid
	}
	at(manifest, "metadata")["ownerReferences"] = []object{{"uid": owner}}
	return manifest
}

// metrics gives each container a load of its own that swells and ebbs, or nil if the pod did not run then.
func (p *pod) metrics(now time.Time) object {
	if !p.running() || now.Before(p.created) {
		return nil
	}
	var containers []object
	for i, name := range p.containers() {
		own, shared := float64(crc32.ChecksumIEEE([]byte(p.uid))%100), float64(crc32.ChecksumIEEE([]byte(p.workload.Name))%100)
		minutes, size := float64(now.Unix())/60, 1/float64(1+4*i)
		load := 1 + 0.3*math.Sin(minutes/7+shared) + 0.08*math.Sin(minutes*1.3+own) + 0.04*math.Sin(minutes*3.1+own)
		containers = append(containers, object{"name": name, "usage": object{
			"cpu":    fmt.Sprintf("%.0fu", size*load*(25+shared*0.6+own*0.1)*1000),
			"memory": fmt.Sprintf("%.0fKi", size*(70+shared+own*0.2+12*load)*1024),
		}})
	}
	return object{
		"metadata": object{"name": p.name, "namespace": p.namespace}, "timestamp": now.UTC().Truncate(time.Second), "containers": containers,
	}
}
