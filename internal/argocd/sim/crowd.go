package sim

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// Crowd adds n applications of about 13 KB, each with 24 resources and ten history entries, named
// by CrowdName. They are written from a template on demand, and take little memory until changed.
// They spread over 50 clusters and 40 namespaces; every 97th is Degraded and every 31st OutOfSync.
func (s *Server) Crowd(n int) {
	defer s.lock()()
	for i := range min(n, 50) {
		environment := "staging"
		if i%2 == 0 {
			environment = "production"
		}
		s.addCluster(Cluster{Name: fmt.Sprintf("cluster-%02d", i), Labels: map[string]string{"environment": environment}})
	}
	s.version++
	for i := range n {
		e := &entry{namespace: controlNamespace, name: CrowdName(i), project: "default", crowd: i}
		if s.entries[e.key()] == nil {
			s.entries[e.key()] = e
			s.announce(e)
		}
	}
}

// CrowdName names the i-th application of a crowd.
func CrowdName(i int) string { return fmt.Sprintf("service-%04d-cluster-%02d", i/50, i%50) }

// appendCrowd fills the template, in which a letter between two tildes stands for a value.
func appendCrowd(buffer []byte, n int) []byte {
	var values [128]string
	service := fmt.Sprintf("service-%04d", n/50)
	values['s'], values['c'], values['t'] = service, fmt.Sprintf("cluster-%02d", n%50), fmt.Sprintf("team-%02d", n/50%40)
	values['o'], values['v'], values['u'] = itoa(n/50%7), itoa(n%3), fmt.Sprintf("%012d", n)
	values['r'], values['h'], values['y'] = digest(service)[:38], "Healthy", "Synced"
	if n%97 == 0 {
		values['h'] = "Degraded"
	}
	if n%31 == 0 {
		values['y'] = "OutOfSync"
	}
	for i, part := range crowdTemplate() {
		if i%2 == 1 {
			part = values[part[0]]
		}
		buffer = append(buffer, part...)
	}
	return buffer
}

var crowdTemplate = sync.OnceValue(func() []string {
	source := Source{RepoURL: "https://git.example.com/org-~o~/~s~.git", Path: "deploy/~c~", TargetRevision: "main"}
	destination := Destination{Name: "~c~", Namespace: "~t~"}
	status := Status{
		Health: Health{Status: "~h~"}, SourceType: "Directory", Summary: Summary{Images: []string{"registry.example.com/~s~:1.~v~.0"}},
	}
	var last History
	for i := range historyLimit {
		started := time.Date(2026, 11, 10+i, 10, 0, 0, 0, time.UTC)
		last = History{ID: i, Revision: fmt.Sprintf("%02x~r~", i*23), Source: source, DeployStartedAt: started,
			DeployedAt: started.Add(20 * time.Second), InitiatedBy: Initiator{Automated: true}}
		status.History = append(status.History, last)
	}
	result := &SyncResult{Revision: last.Revision, Source: source}
	for i := range 4 {
		for _, kind := range []string{"apps/Deployment", "/Service", "/ConfigMap", "/Secret", "/ServiceAccount", "networking.k8s.io/Ingress"} {
			group, kind, _ := strings.Cut(kind, "/")
			name := "~s~-" + itoa(i)
			status.Resources = append(status.Resources, ResourceStatus{
				Group: group, Version: "v1", Kind: kind, Namespace: "~t~", Name: name, Status: "Synced",
			})
			result.Resources = append(result.Resources, ResourceResult{Group: group, Version: "v1", Kind: kind, Namespace: "~t~", Name: name,
				Status: "Synced", HookPhase: "Running", SyncPhase: "Sync", Message: strings.ToLower(kind) + "/" + name + " configured"})
		}
	}
	status.Sync = SyncStatus{Status: "~y~", Revision: last.Revision, ComparedTo: &ComparedTo{Source: source, Destination: destination}}
	status.ReconciledAt = last.DeployedAt.Add(3 * time.Minute)
	status.OperationState = &OperationState{Phase: "Succeeded", Message: "successfully synced (all tasks run)", SyncResult: result,
		StartedAt: last.DeployStartedAt, FinishedAt: last.DeployedAt,
		Operation: Operation{Sync: SyncOperation{Revision: last.Revision, Prune: true}, InitiatedBy: last.InitiatedBy}}
	return strings.Split(string(encode(Application{
		Metadata: Metadata{
			Name: "~s~-~c~", Namespace: controlNamespace, UID: "00000000-0000-4000-8000-~u~", ResourceVersion: "1000", Generation: 1,
			CreationTimestamp: status.History[0].DeployStartedAt, Labels: map[string]string{"team": "~t~", "service": "~s~"},
		},
		Spec:   Spec{Project: "default", Source: &source, Destination: destination, SyncPolicy: &SyncPolicy{Automated: &Automated{Prune: true}}},
		Status: status,
	})), "~")
})
