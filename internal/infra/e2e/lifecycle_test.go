package e2e

import (
	"fmt"
	"strings"
	"testing"
)

const allHooks = "workflows: {beforeCreate: [before], onCreate: [created], onDelete: [deleting], afterDelete: [after]}"

func hooked(extra files) files {
	all := files{
		"workflows/before.yaml":   jobs("network: echo HYVE_VPC_ID=vpc-1; echo HYVE_NOTE=kept", "roles: test $HYVE_NOTE = kept; test -z \"$KUBECONFIG\""),
		"workflows/created.yaml":  jobs("install: grep -q \"current-context: $HYVE_CLUSTER_NAME\" $KUBECONFIG; echo junk >junk", "enrol"),
		"workflows/deleting.yaml": jobs("backup: test -s $KUBECONFIG", "withdraw"),
		"workflows/after.yaml":    jobs("teardown: test ! -e $W/$HYVE_CLUSTER_NAME"),
	}
	for name, content := range extra {
		all[name] = content
	}
	return all
}

func TestCreateUpdateDelete(t *testing.T) {
	definition := cluster("dev", allHooks, "dynamicFields: [awsVpcId]")
	w := newWorld(t, hooked(files{"clusters/dev.yaml": definition}))
	w.argosy(0, "plan").says("dev: create", "beforeCreate: run before", "onCreate: run created", "1 to create")
	w.argosy(0, "plan", "-o", "markdown").says("| dev | create |")
	if branches := w.sh(w.remote, "git branch"); branches != "* main" {
		t.Fatalf("a plan made a branch: %s", branches)
	}
	w.argosy(0, "reconcile", "-o", "json").results("dev create success").says("[dev] HYVE_VPC_ID=vpc-1")
	w.wantLog("network roles create vpc-1 install enrol")
	filled := strings.Replace(definition, "command\n", "command\n  awsVpcId: vpc-1\n", 1)
	if got := w.published("clusters/dev.yaml"); got != strings.TrimSpace(filled) || w.published("junk") != "" {
		t.Fatalf("published:\n%s", got)
	}
	head := w.sh(w.clone, "git rev-parse HEAD")
	w.argosy(0, "reconcile", "-o", "json").results("dev none success")
	if w.sh(w.remote, "git rev-parse main") != head || w.sh(w.dir, "ls tmp") != "" {
		t.Fatal("an idle run added a commit or left files, or the checkout was not brought forward")
	}
	w.argosy(0, "kubeconfig", "dev").says("current-context: dev", "admin-token-1")

	w.push(files{"clusters/dev.yaml": filled + "# only a comment\n"})
	w.argosy(0, "reconcile")
	w.wantLog("")
	w.push(files{"clusters/dev.yaml": filled + "  kubernetesVersion: 1.30\n"})
	w.argosy(0, "reconcile", "-o", "json").results("dev update success")
	w.argosy(0, "reconcile", "--rerun-hook", "onCreate")
	w.wantLog("update install enrol")

	w.push(files{"clusters/dev.yaml": filled + "  delete: true\n"})
	w.argosy(0, "reconcile", "--dry-run", "-o", "json").results("dev delete planned")
	w.argosy(0, "reconcile", "-o", "json").results("dev delete success")
	w.wantLog("backup withdraw delete teardown")
	if w.published("clusters/dev.yaml") != "" {
		t.Fatal("the file is still there")
	}
	w.argosy(0, "reconcile", "-o", "json").results()
}

func TestFailedHooksResume(t *testing.T) {
	w := newWorld(t, hooked(files{"clusters/dev.yaml": cluster("dev", allHooks)}))
	for _, stage := range [][2]string{{"roles", "network roles"}, {"create-dev", "roles"}, {"enrol", "create vpc-1 install enrol"}, {"nothing", "enrol"}} {
		w.sh(w.dir, "rm -f fail-*; touch fail-"+stage[0])
		w.argosy(map[bool]int{false: 1}[stage[0] == "nothing"], "reconcile")
		w.wantLog(stage[1])
	}
	w.push(files{"clusters/dev.yaml": cluster("dev", allHooks, "delete: true")})
	w.sh(w.dir, "touch fail-withdraw fail-teardown")
	w.argosy(1, "reconcile").says("the cluster is kept", "--skip-hook onDelete")
	w.wantLog("backup withdraw")

	// A deletion that was called off must take a new backup.
	w.push(files{"clusters/dev.yaml": cluster("dev", allHooks, "awsVpcId: vpc-1")})
	w.argosy(0, "reconcile")
	w.push(files{"clusters/dev.yaml": cluster("dev", allHooks, "delete: true")})
	w.argosy(1, "reconcile")
	w.wantLog("backup withdraw")

	w.argosy(2, "reconcile", "--skip-hook", "onDelte").says(`did you mean "onDelete"`)
	w.argosy(1, "reconcile", "--skip-hook", "onDelete")
	w.wantLog("delete teardown")
	wantIn(t, w.published("clusters/dev.yaml"), "delete: true")
	w.sh(w.dir, "rm fail-*; touch dev") // someone makes a cluster of the same name
	w.argosy(1, "reconcile").says("the one that exists now is another")
	w.sh(w.dir, "rm dev")
	w.argosy(0, "reconcile")
	w.wantLog("teardown")
}

func TestEachClusterHasItsOwnResult(t *testing.T) {
	w := newWorld(t, hooked(files{
		"clusters/a.yaml":       cluster("adopted", allHooks),
		"clusters/b.yaml":       cluster("broken"),
		"clusters/c.yaml":       cluster("paused", "pause: true", "delete: true"),
		"clusters/d.yaml":       cluster("guarded", "protect: true", "delete: true"),
		"clusters/e.yaml":       cluster("slip", "protected: true", "delete: true"),
		"clusters/f.yaml":       strings.Replace(cluster("unsure", "delete: true"), "echo false", "echo maybe", 1),
		"clusters/g/h.yml":      cluster("old", "expiresAt: 2001-01-01T00:00:00Z"),
		"clusters/i.yaml":       cluster("empty", "dynamicFields: [awsVpcId]", "workflows: {beforeCreate: [silent]}"),
		"workflows/silent.yaml": jobs(`silent: echo "HYVE_VPC_ID=$(false)"`),
	}))
	w.sh(w.dir, "touch adopted paused guarded slip old fail-create-broken")
	w.argosy(1, "reconcile", "--parallel", "1", "-o", "json").says("is protected", "may have been meant as spec.protect", `printed \"maybe\"`, "awsVpcId (HYVE_VPC_ID)").results(
		"adopted adopt success", "broken create failed", "paused paused success", "guarded delete failed",
		"slip delete failed", "unsure delete failed", "old delete success", "empty create failed")
	w.wantLog("delete silent")
	w.argosy(1, "reconcile", "--cluster", "empty")
	w.wantLog("silent")
	w.argosy(1, "reconcile", "--cluster", "emty").says(`did you mean "empty"`)
	w.argosy(2, "reconcile", "--cluster", "")
}

func TestOrphansAndStrictDelete(t *testing.T) {
	w := newWorld(t, files{"clusters/made.yaml": cluster("made"), "clusters/adopted.yaml": cluster("adopted"), "clusters/guarded.yaml": cluster("guarded")})
	w.sh(w.dir, "touch adopted")
	w.argosy(0, "reconcile")
	w.wantLog("create create")
	w.push(files{"clusters/guarded.yaml": cluster("guarded", "protect: true")})
	w.push(files{"clusters/made.yaml": "-", "clusters/adopted.yaml": "-", "clusters/guarded.yaml": "-"})
	w.argosy(0, "reconcile", "-o", "json").results("adopted orphan success", "guarded orphan success", "made orphan success")
	w.push(files{"hyve.yaml": "reconcile: {strictDelete: true}"})
	w.argosy(1, "reconcile").says("--allow-empty")
	w.push(files{"clusters/bad.yaml": "spec: ["})
	w.argosy(1, "reconcile", "--allow-empty").says("clusters/bad.yaml:1: invalid YAML")
	w.push(files{"clusters/bad.yaml": "-"})
	w.sh(w.clone, "git push -q origin HEAD:other")
	w.argosy(0, "reconcile", "--allow-empty", "--branch", "other").says("belongs to the branch main")
	w.wantLog("")
	w.argosy(1, "reconcile", "--allow-empty", "-o", "json").results("adopted orphan success", "guarded delete failed", "made delete success")
	w.argosy(0, "reconcile", "--forget", "guarded,adopted")
	w.argosy(0, "reconcile", "--allow-empty", "-o", "json").results()
	w.wantLog("delete")
}

func TestMassDeletionNeedsAFlag(t *testing.T) {
	doomed := files{}
	for i := range 4 {
		doomed[fmt.Sprint("clusters/", i, ".yaml")] = cluster(fmt.Sprint("c", i), "delete: true")
	}
	w := newWorld(t, doomed)
	w.sh(w.dir, "touch c0 c1 c2 c3")
	w.argosy(1, "reconcile").says("--allow-mass-delete")
	w.wantLog("")
	w.argosy(0, "reconcile", "--allow-mass-delete")
	w.wantLog("delete delete delete delete")
	w.argosy(0, "reconcile")
}

func TestAPushDuringTheRun(t *testing.T) {
	const pushing = "cd $W/clone; git pull -q; %s; git add -A; git commit -qm Meanwhile; git push -q"
	hooks := "workflows: {beforeCreate: [before], onDelete: [regret]}"
	w := newWorld(t, files{
		"clusters/dev.yaml":     cluster("dev", hooks),
		"workflows/before.yaml": jobs("before: echo HYVE_VPC_ID=vpc-1; " + fmt.Sprintf(pushing, "echo theirs >README")),
		"workflows/regret.yaml": jobs("regret: " + fmt.Sprintf(pushing, "grep -v 'delete: true' clusters/dev.yaml >new; mv new clusters/dev.yaml")),
	})
	w.argosy(0, "reconcile")
	wantIn(t, w.published("README")+w.published("clusters/dev.yaml"), "theirs", "awsVpcId: vpc-1")
	w.push(files{"clusters/dev.yaml": cluster("dev", hooks, "delete: true")})
	w.argosy(1, "reconcile").says("changed during this run")
	w.wantLog("before create vpc-1 regret")
}

func TestFindingTheRepository(t *testing.T) {
	w := newWorld(t, files{"clusters/dev.yaml": cluster("dev"), "hyve.yaml": "reconcile: {mode: cicd}"})
	w.argosy(0, "reconcile").says("--path")
	w.write(w.clone, files{"clusters/dev.yaml": cluster("dev", "pause: true")})
	w.argosy(0, "plan", "-o", "json").results("dev paused planned")
	w.argosy(1, "reconcile", "--path", ".").says("uncommitted changes to clusters/dev.yaml")
	w.sh(w.clone, "git commit -qam Pause")
	w.argosy(1, "reconcile", "--path", ".").says("not pushed")
	w.wantLog("")
	w.sh(w.clone, "git reset -q --hard origin/main")
	w.push(files{"hyve.yaml": "-"})

	w.write(w.dir, files{".hyve/repositories.yaml": "production: file://" + w.remote})
	w.env = append(w.env, "HYVE_REPO=production")
	w.start(w.dir, "reconcile").exits(0)
	w.wantLog("create")
	w.env = append(w.env, "HYVE_REPO=prodution")
	w.start(w.dir, "reconcile").exits(1).says(`did you mean "production"`)
}

func TestAFolderOfARepositoryWithNoRemote(t *testing.T) {
	w := newWorld(t, files{"infra/clusters/dev.yaml": cluster("dev", "delete: true")})
	w.sh(w.clone, "git remote remove origin; touch $W/dev notes.txt")
	w.argosy(1, "reconcile").says("has no clusters/")
	w.argosy(0, "reconcile", "--path", "infra")
	w.wantLog("delete")
	if got := w.sh(w.clone, "git ls-files; git status --short"); got != "?? notes.txt" {
		t.Fatalf("the checkout: %q", got)
	}
}

func TestSecretsReachNeitherOutputNorGit(t *testing.T) {
	w := newWorld(t, files{
		"clusters/dev.yaml": cluster("dev", "workflows: {onCreate: [w]}"),
		"workflows/w.yaml": jobs("leak: echo $PHRASE; echo $PHRASE >&2; echo HYVE_COPY=$PHRASE; echo HYVE_DB_PASSWORD=made-up-9; cat $KUBECONFIG; echo {} >terraform.tfstate",
			"use: test $HYVE_DB_PASSWORD = made-up-9") + "  requirements: {secrets: [{name: PHRASE}]}\n",
	})
	w.write(w.clone, files{".env": "\ufeffexport PHRASE='open sesame' # why\r\n"})
	w.sh(w.dir, "touch fail-use")
	w.argosy(1, "reconcile").says("[dev] ***", "holds Terraform state").hides("sesame", "made-up-9", "admin-token-1")
	w.sh(w.dir, "rm fail-use; ls tmp/*/terraform.tfstate")
	w.argosy(0, "reconcile")
	w.wantLog("create leak use leak use") // the secret output was not recorded, so its job ran again
	w.sh(w.remote, "! git log -p --all argosy-state --not main | grep -e sesame -e made-up-9 -e admin-token-1")
}
