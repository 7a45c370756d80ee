package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAPushDuringBeforeCreateStopsTheCreation(t *testing.T) {
	const hook = "workflows: {beforeCreate: [w]}"
	for name, pushed := range map[string]string{"paused": cluster("dev", hook, "pause: true"), "removed": "-"} {
		t.Run(name, func(t *testing.T) {
			w := blockedWorld(t)
			run := w.start(w.dir, "reconcile", "--path", w.remote)
			w.await("waiting")
			w.push(files{"clusters/dev.yaml": pushed})
			w.sh(w.dir, "touch go")
			run.exits(1).says("not created")
			w.wantLog("wait")
		})
	}
}

func TestAPushSparesAnAbsentClustersPrerequisites(t *testing.T) {
	const hooks = "workflows: {preReconcile: [w], afterDelete: [after]}"
	w := blockedWorld(t)
	w.push(files{"clusters/dev.yaml": cluster("dev", hooks, "delete: true"), "workflows/after.yaml": jobs("teardown: true")})
	run := w.start(w.dir, "reconcile", "--path", w.remote)
	w.await("waiting")
	w.push(files{"clusters/dev.yaml": cluster("dev", hooks)})
	w.sh(w.dir, "touch go")
	run.exits(1).says("not deleted")
	w.wantLog("wait")
}

func TestAHeldDeletionTakesANewBackup(t *testing.T) {
	const hook = "workflows: {onDelete: [w]}"
	doomed := files{"clusters/dev.yaml": cluster("dev", hook, "delete: true")}
	w := newWorld(t, files{"clusters/dev.yaml": doomed["clusters/dev.yaml"], "workflows/w.yaml": jobs("backup: true", "drain: true")})
	w.sh(w.dir, "touch dev fail-drain")
	w.argosy(1, "reconcile")
	w.wantLog("backup drain")
	for status, held := range []string{cluster("dev", hook, "pause: true"), cluster("dev", hook, "delete: true", "protect: true")} {
		w.push(files{"clusters/dev.yaml": held})
		w.argosy(status, "reconcile")
		w.push(doomed)
		w.argosy(1, "reconcile")
		w.wantLog("backup drain")
	}
}

func TestSecretOutputsStayOutOfGitAndStillReachTheCreation(t *testing.T) {
	w := newWorld(t, files{
		"clusters/dev.yaml": strings.Replace(cluster("dev", "workflows: {beforeCreate: [w]}"), "$HYVE_VPC_ID", "$HYVE_JOIN_TOKEN", 1),
		"workflows/w.yaml": jobs("join: echo HYVE_JOIN_TOKEN=minted-1234",
			"database: echo HYVE_DSN=pass=$SHORT; echo HYVE_CACHE=redis://:tiny@cache; echo HYVE_DB=postgres://app:made%2Fin-step@db/app") +
			"  requirements: {secrets: [{name: SHORT}]}\n",
	})
	w.env = append(w.env, "SHORT=hunter2")
	w.sh(w.dir, "touch fail-create-dev")
	w.argosy(1, "reconcile").hides("minted-1234", "hunter2", "in-step")
	w.sh(w.dir, "rm fail-create-dev")
	w.argosy(0, "reconcile")
	w.wantLog("join database join create minted-1234")
	history := w.sh(w.remote, "git log -p argosy-state")
	for _, secret := range []string{"minted-1234", "hunter2", "tiny", "in-step"} {
		if strings.Contains(history, secret) {
			t.Errorf("Git holds %q", secret)
		}
	}
}

func TestAKilledRunLeavesNoKubeconfig(t *testing.T) {
	w := blockedWorld(t)
	w.push(files{"clusters/dev.yaml": cluster("dev", "workflows: {onCreate: [w]}")})
	run := w.start(w.clone, "reconcile")
	w.await("waiting")
	file := w.sh(w.dir, "ls tmp/argosy-kubeconfig-*")
	_ = run.cmd.Process.Kill()
	run.exits(-1)
	w.sh(w.dir, "for _ in $(seq 1200); do test -e "+file+" || exit 0; sleep 0.1; done; exit 1")
	w.sh(w.dir, stepEnds)
}

func TestAnEditAfterAnInterruptedCreationIsApplied(t *testing.T) {
	slow := strings.NewReplacer("$HYVE_VPC_ID >>$W/log", ">>$W/log; while touch $W/waiting; do sleep 0.05; done")
	w := newWorld(t, files{"clusters/dev.yaml": slow.Replace(cluster("dev"))})
	run := w.start(w.clone, "reconcile")
	w.await("waiting")
	_ = run.cmd.Process.Signal(os.Interrupt)
	run.exits(1)
	w.push(files{"clusters/dev.yaml": cluster("dev", "kubernetesVersion: 1.34")})
	w.argosy(0, "reconcile")
	w.argosy(0, "reconcile")
	w.wantLog("create update")
}
