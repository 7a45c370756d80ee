package e2e

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"testing"
)

func TestWorkflowSemantics(t *testing.T) {
	w := newWorld(t, files{"clusters/dev.yaml": cluster("dev"), "clusters/hub.yaml": cluster("hub"), "sub/x": "", "workflows/all.yaml": `
metadata: {name: all}
spec:
  inputs: [{name: TIER, default: gold}, {name: HYVE_CLUSTER_NAME}]
  env: {A: workflow, B: workflow, C: 7, D: "${A}-${NONE:-fallback}-$(false)", OUTER: ""}
  jobs:
    - name: last
      dependsOn: [never, first]
      cluster: hub
      steps: [{command: 'echo last $HYVE_CLUSTER_NAME $HYVE_OUT'}]
    - {name: never, if: "${TIER} != gold", steps: [{command: echo never}]}
    - name: first
      if: ${{ env.TIER == 'gold' }}
      env: {B: job, C: job}
      retry: {maxAttempts: 2, delay: 1ms}
      steps:
        - command: test -e $W/tried || { touch $W/tried; false; }
        - {command: 'echo "$A $B $C $D $OUTER"', env: {A: step, C: step}}
        - script: false; echo '$HYVE_CLUSTER_NAME ${HYVE_REPOSITORY} $HYVE_REPOSITORY_X $EVIL' "$EVIL" $OUTER${HYVE_CLUSTER_NAME}
        - {command: 'sleep 600 & sleep 600', timeout: 50ms, continueOnError: true}
        - {command: 'echo " HYVE_OUT = x"; echo HYVE_OUT=a=b; echo HYVE_CLUSTER_NAME=hub; echo HYVE_OUT=no >&2'}
        - {action: kubectl-apply, with: {file: $HYVE_CLUSTER_NAME.yaml}, workingDir: sub}
`})
	w.write(w.dir, files{"dev": "", "hub": "", "bin/kubectl": "#!/bin/sh\necho kubectl \"$@\" in ${PWD##*/}"})
	w.env = append(w.env, "OUTER=outer")
	w.argosy(1, "workflow", "run", "all").says("input HYVE_CLUSTER_NAME")
	run := w.argosy(0, "workflow", "run", "all", "--cluster", "dev", "--set", "A=set", "--set", "EVIL=$(touch $W/owned)").says("timed out after 50ms")
	const want = `set job step set-fallback-$(false) outer
dev clone $HYVE_REPOSITORY_X $EVIL $(touch $W/owned) outerdev
 HYVE_OUT = x
HYVE_OUT=a=b
HYVE_CLUSTER_NAME=hub
kubectl apply -f dev.yaml in sub
last hub a=b
`
	if got := run.stdout.String(); got != want || w.exists("owned") || w.sh(w.dir, "ls tmp") != "" {
		t.Fatalf("stdout:\n%s", got)
	}
	w.argosy(0, "workflow", "list").says("all")
	w.argosy(0, "workflow", "show", "all").says("Job never\n  - step 1\nJob first")
	w.argosy(1, "workflow", "run", "al").says(`did you mean "all"`)
}

func TestRequirementsAreReportedTogether(t *testing.T) {
	w := newWorld(t, files{"workflows/w.yaml": jobs("ran") + `  requirements:
    tools: [{name: newer, version: "1.5"}, {name: older, version: "3.14"}, {name: argocd, version: 3}, {name: absent, description: get it}]
    secrets: [{name: NEEDED}, {name: OPTIONAL, required: false}, {name: CLOUD, provider: aws}]
`})
	w.write(w.dir, files{
		"bin/newer":  "#!/bin/sh\necho v1.10.2",
		"bin/older":  "#!/bin/sh\ntest $1 = version && echo v3.9.0",
		"bin/argocd": "#!/bin/sh\ntest \"$*\" = 'version --client' && echo v3.5.1",
	})
	w.argosy(1, "workflow", "run", "w").says("older is version 3.9.0", "absent is not on PATH (get it)", "NEEDED").hides("newer", "argocd", "OPTIONAL", "CLOUD")
	w.wantLog("")
}

func TestGitTokenOverHTTP(t *testing.T) {
	w := newWorld(t, files{"clusters/dev.yaml": cluster("dev")})
	git, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + w.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=t"}}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "right-token" {
			backend.ServeHTTP(rw, r)
			return
		}
		rw.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		rw.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	w.sh(w.remote, "git symbolic-ref HEAD refs/heads/never-pushed")
	w.env = append(w.env, "HYVE_REPO="+server.URL+"/remote.git", "HYVE_GIT_TOKEN=wrong-token")
	w.argosy(1, "reconcile").says("check HYVE_GIT_TOKEN").hides("wrong-token")
	w.env = append(w.env, "HYVE_GIT_TOKEN=right-token")
	w.argosy(0, "reconcile")
	w.wantLog("create")
}

func TestValidateExitStatus(t *testing.T) {
	w := newWorld(t, files{"clusters/dev.yaml": cluster("dev", "colour: red")})
	w.env = append(w.env, "PATH=")
	w.argosy(0, "validate").says("clusters/dev.yaml:17: warning: unknown key spec.colour")
	w.env = w.env[:len(w.env)-1]
	w.push(files{"clusters/other.yaml": cluster("other", "workflows: {onDelet: [x]}")})
	if run := w.argosy(1, "validate").says(`clusters/other.yaml:17: unknown hook "onDelet"`); run.stdout.Len() > 0 {
		t.Fatal("errors belong on stderr")
	}
	w.argosy(1, "reconcile").says("onDelet")
	w.wantLog("")
	w.argosy(1, "validate", "--path", w.dir+"/tmp").says("has no clusters/")
}
