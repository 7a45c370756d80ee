package demo

import (
	"context"
	"slices"
	"time"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

// A scene is one step of a simulated reconciliation. A stage lasts as long as its named steps.
type scene struct {
	stage, name, message string
	seconds              int
	output               []string
}

var creation = []scene{
	{stage: "beforeCreate", message: "run network", seconds: 52},
	{
		stage: "beforeCreate", name: "network / terraform / init", seconds: 9,
		output: []string{"Initializing the backend...", "Using the state in s3://acme-infra/network", "Terraform has been initialized."},
	},
	{stage: "beforeCreate", name: "network / terraform / apply", seconds: 43, output: []string{
		"Signing in with the key ***", "aws_vpc.main: Creating...", "aws_vpc.main: Creation complete after 12s",
		"aws_subnet.private[0]: Creation complete after 3s", "Apply complete: 14 added, 0 changed, 0 destroyed.", "HYVE_VPC_ID=vpc-0d41c7e2",
	}},
	{
		stage: "create", message: "create the cluster", seconds: 540,
		output: []string{"waiting for the control plane", "creating the node group general", "3 of 3 nodes are ready"},
	},
	{stage: "onCreate", message: "run baseline", seconds: 24},
	{
		stage: "onCreate", name: "baseline / secrets / seed", seconds: 10,
		output: []string{"namespace/external-secrets created", "secret/vault-token created with token=***"},
	},
	{
		stage: "onCreate", name: "baseline / checks / dns", seconds: 14,
		output: []string{"resolving kubernetes.default", "resolving db-primary.internal", "2 of 2 names resolve"},
	},
	{stage: "register", message: "register with Argo CD at https://argocd.staging.example.com", seconds: 4},
}

// timelineAt gives a creation as it stood some seconds after its start.
func timelineAt(start time.Time, elapsed int, subject string) *fleet.TimelineReport {
	t := &fleet.TimelineReport{
		Action: fleet.TimelineCreate, Commit: "9c41d7e0b6a35f8124c0de97a1b3f5680c2e4d71", CommitSubject: subject, CommitAuthor: "platform-bot",
		CommittedAt: start.Add(-18 * time.Second), StartedAt: start,
	}
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	stageEnd, stepEnd := 0, 0
	for _, s := range creation {
		from := stepEnd
		if s.name == "" {
			from, stepEnd, stageEnd = stageEnd, stageEnd, stageEnd+s.seconds
		} else {
			stepEnd += s.seconds
		}
		if from > elapsed {
			return t
		}
		step := fleet.TimelineStep{Stage: s.stage, Name: s.name, Message: s.message, Status: fleet.Running, StartedAt: at(from)}
		step.Output = slices.Clone(s.output[:min(len(s.output), (elapsed-from)*len(s.output)/s.seconds+1)])
		if from+s.seconds <= elapsed {
			step.Status, step.FinishedAt = fleet.Success, at(from+s.seconds)
		}
		t.Steps = append(t.Steps, step)
	}
	if stageEnd <= elapsed {
		t.FinishedAt = at(stageEnd)
	}
	return t
}

// Reconcile reports as a reconciler would: a creation that failed some hours ago, and one that is
// under way and soon gets its applications. It returns when that is done, or ctx ends.
func (f *Fleet) Reconcile(ctx context.Context, report func(cluster string, report fleet.ClusterReport)) {
	facts := fleet.ClusterFacts{Provider: "aws", Region: "eu-north-1", KubernetesVersion: "1.34"}
	failed := timelineAt(f.world.now.Add(-3*time.Hour), 30, "Add a cluster for analytics")
	failed.FinishedAt, failed.Error = failed.StartedAt.Add(30*time.Second), "beforeCreate: terraform / apply: exit status 1"
	for _, i := range []int{0, 2} {
		failed.Steps[i].Status, failed.Steps[i].FinishedAt = fleet.Failed, failed.FinishedAt
	}
	failed.Steps[2].Message, failed.Steps[2].Output[2] = "exit status 1", "Error: creating the VPC: VpcLimitExceeded: the account has 5 of 5 in eu-north-1"
	report("analytics", fleet.ClusterReport{ClusterFacts: facts, Production: new(true), Timeline: failed})

	const name, alreadyDone = "preview", 560
	argo, start := f.Instances[len(f.Instances)-1].Server, time.Now().Add(-alreadyDone*time.Second)
	for facts.Address == "" {
		t := timelineAt(start, int(time.Since(start).Seconds()), "Add a cluster for previews")
		if !t.FinishedAt.IsZero() {
			facts.Address = "https://" + name + ".k8s.example.com"
			argo.AddCluster(sim.Cluster{Name: name, Server: facts.Address})
		}
		report(name, fleet.ClusterReport{ClusterFacts: facts, Production: new(false), Timeline: t})
		if !loop.Sleep(ctx, 2*time.Second) {
			return
		}
	}
	for _, tool := range []string{"ingress", "certificates", "previews"} {
		app := sim.App(tool + "-" + name).WithAutoSync()
		app.Spec.Project, app.Spec.Destination = "platform", sim.Destination{Name: name, Namespace: tool}
		argo.Commit(sim.Commit{Source: *app.Spec.Source})
		argo.Create(app)
		if !loop.Sleep(ctx, 2*time.Second) {
			return
		}
	}
}
