// Package deploy tests the chart: Helm renders it, and Argosy is run as it says.
package deploy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"argosy.example/argosy/internal/cli"
	"argosy.example/argosy/internal/cluster/agent/agenttest"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/servertest"
)

const everything = `
server: {existingSecret: main, database: postgresql, replicas: 2, ingress: {enabled: true, host: ops.example, path: /argosy/}}
agent: {enabled: true, existingSecret: agent}
reconciler: {enabled: true, repository: "ssh://git.example/infra", sshSecret: key, existingSecret: hooks}
`

// helm renders the chart with each text as a values file.
func helm(t *testing.T, values ...string) (string, error) {
	t.Helper()
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("the chart is not tested, since helm is not on PATH")
	}
	args := []string{"template", "argosy", "chart", "--namespace=ops"}
	for _, content := range values {
		args = append(args, "--values="+write(t, t.TempDir(), "values.yaml", content))
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "helm", args...)
	command.Env, command.Stderr = append(os.Environ(), "KUBECONFIG="+os.DevNull), &stderr
	rendered, err := command.Output()
	if err != nil {
		return "", errors.New(stderr.String())
	}
	return string(rendered), nil
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// objects are Kubernetes objects by "KIND/NAME".
type objects map[string]any

func render(t *testing.T, values ...string) objects {
	t.Helper()
	rendered, err := helm(t, values...)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, rendered)
}

func parse(t *testing.T, manifest string) objects {
	t.Helper()
	all := objects{}
	for decoder := yaml.NewDecoder(strings.NewReader(manifest)); ; {
		var object any
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		all[fmt.Sprint(at(object, "kind"), "/", at(object, "metadata name"))] = object
	}
}

// at follows keys with spaces between. In a list, a key is an entry's name, and 0 the first entry.
func at(value any, path string) any {
	for key := range strings.FieldsSeq(path) {
		list, isList := value.([]any)
		table, _ := value.(map[string]any)
		value = table[key]
		for i := 0; isList && i < len(list); i++ {
			if at(list[i], "name") == key || fmt.Sprint(i) == key {
				value = list[i]
			}
		}
	}
	return value
}

func (o objects) pod(workload string) any {
	if workload == "reconciler" {
		return at(o["CronJob/argosy-reconciler"], "spec jobTemplate spec template")
	}
	return at(o["Deployment/argosy-"+workload], "spec template")
}

func expect(t *testing.T, object any, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := fmt.Sprint(at(object, path)); got != value {
			t.Errorf("%s is %s, want %s", path, got, value)
		}
	}
}

func TestItRendersTheSameTwiceAndMakesNoSecret(t *testing.T) {
	first, err := helm(t, everything)
	if second, _ := helm(t, everything); err != nil || first != second {
		t.Errorf("%v\n%s", err, cmp.Diff(first, second))
	}
	if strings.Contains(first, "kind: Secret") {
		t.Error("the chart made a Secret")
	}
}

func TestEachWorkloadIsConfinedAndTakesTheUsualSettings(t *testing.T) {
	const settings = `: {hostNetwork: true, imagePullPolicy: Never, nodeSelector: {pool: ops}, tolerations: [{key: ops}], extraArgs: [--more],
  podLabels: {team: ops, app.kubernetes.io/name: other}, extraEnv: [{name: MORE, value: "1: #2"}],
  extraVolumes: [{name: more, emptyDir: {}}], extraVolumeMounts: [{name: more, mountPath: /more}]}`
	all := render(t, everything, "server"+settings+"\nagent"+settings+"\nreconciler"+settings)
	for _, workload := range []string{"server", "agent", "reconciler"} {
		pod := all.pod(workload)
		expect(t, pod, map[string]string{
			"metadata labels team": "ops", "metadata labels app.kubernetes.io/name": "argosy",
			"spec securityContext runAsNonRoot": "true", "spec automountServiceAccountToken": fmt.Sprint(workload == "agent"),
			"spec hostNetwork": "true", "spec nodeSelector pool": "ops", "spec tolerations 0 key": "ops", "spec volumes more emptyDir": "map[]",
		})
		container := at(pod, "spec containers 0")
		expect(t, container, map[string]string{
			"securityContext readOnlyRootFilesystem": "true", "imagePullPolicy": "Never", "env MORE value": "1: #2", "volumeMounts more mountPath": "/more",
		})
		if !strings.HasSuffix(fmt.Sprint(at(container, "args")), " --more]") || at(container, "resources requests memory") == nil {
			t.Errorf("%s: %v", workload, container)
		}
	}
}

func TestEachDatabaseGetsItsOwnRollout(t *testing.T) {
	sqlite, postgres := render(t), render(t, everything, "server: {config: '# another'}")
	expect(t, sqlite["Deployment/argosy-server"], map[string]string{
		"spec strategy type": "Recreate", "spec template spec volumes data persistentVolumeClaim claimName": "argosy-server",
	})
	if len(sqlite) != 5 || sqlite["PersistentVolumeClaim/argosy-server"] == nil || postgres["PersistentVolumeClaim/argosy-server"] != nil {
		t.Errorf("the default objects are %v", sqlite)
	}
	expect(t, postgres["PodDisruptionBudget/argosy-server"], map[string]string{"spec maxUnavailable": "1"})
	expect(t, postgres["Ingress/argosy-server"], map[string]string{"spec rules 0 http paths 0 path": "/argosy"})
	expect(t, at(postgres.pod("server"), "spec containers 0 env"), map[string]string{
		"ARGOSY_REPLICA_URL value": "http://$(POD_IP):7420", "POD_IP valueFrom fieldRef fieldPath": "status.podIP", "ARGOSY_DATABASE valueFrom secretKeyRef name": "main",
	})
	if checksum := "metadata annotations checksum/config"; at(sqlite.pod("server"), checksum) == at(postgres.pod("server"), checksum) {
		t.Error("another config file does not restart the server")
	}
	expect(t, render(t, "server: {sqlite: {existingClaim: mine}}").pod("server"), map[string]string{"spec volumes data persistentVolumeClaim claimName": "mine"})
}

func TestValuesThatCannotWorkAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"server: {replicas: 2}":                                               "SQLite serves one replica",
		"server: {database: postgresql}":                                      "ARGOSY_ENCRYPTION_KEY",
		"server: {sqlite: {emptyDir: true, existingClaim: c}}":                "not both",
		"server: {ingress: {enabled: true}}":                                  "server.ingress.host",
		"server: {replica: 1}":                                                "replica",
		"server: {oidc: {issuer: 'https://id.example', clientID: a}}":         "server.publicURL",
		"server: {grants: [{role: viewer, clusters: null}]}":                  "clusters",
		"agent: {enabled: true}":                                              "agent.existingSecret",
		"reconciler: {enabled: true}":                                         "reconciler.repository",
		"server: {enabled: false}\nagent: {enabled: true, existingSecret: s}": "agent.serverURL",
	} {
		if _, err := helm(t, values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", values, err, want)
		}
	}
}

func TestTheExamplesRender(t *testing.T) {
	for file, workload := range map[string]string{"../examples/cronjob/application.yaml": "reconciler", "application.yaml": "server"} {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, application := range parse(t, string(content)) {
			values, err := yaml.Marshal(at(application, "spec source helm valuesObject"))
			if err != nil || render(t, string(values)).pod(workload) == nil {
				t.Errorf("%s gives no %s: %v", file, workload, err)
			}
		}
	}
}

// arguments gives a workload's, with its paths under root.
func arguments(pod any, root string) (args []string) {
	for _, arg := range at(pod, "spec containers 0 args").([]any) {
		args = append(args, strings.Replace(arg.(string), "=/", "="+root+"/", 1))
	}
	return args
}

// start runs a command until the test ends, and gives its standard error.
func start(t *testing.T, args ...string) *bufio.Scanner {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	status := make(chan int, 1)
	go func() {
		status <- (&cli.App{Out: io.Discard, Err: writer, Getenv: func(string) string { return "" }}).Run(ctx, args)
		_ = writer.Close()
	}()
	t.Cleanup(func() {
		cancel()
		if got := <-status; got != 0 {
			rest, _ := io.ReadAll(reader)
			t.Errorf("%v ended with %d: %s", args, got, rest)
		}
		_ = reader.Close()
	})
	return bufio.NewScanner(reader)
}

// lendCertificate writes a TLS Secret's files, and gives a client that trusts them.
func lendCertificate(t *testing.T, dir string) *http.Client {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "tls.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	write(t, dir, "tls.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	return lender.Client()
}

func TestTheServerStartsAsRendered(t *testing.T) {
	issuer := servertest.StartIssuer(t)
	all, root := render(t, `
server:
  tlsSecret: tls
  trustedProxies: [10.0.0.0/8, 192.168.0.0/16]
  oidc: {issuer: "`+issuer.Web.URL+`", clientID: argosy, existingSecret: sso, key: secret, scopes: [email, teams], title: "Our: #1"}
  grants: [{name: pay, groups: [dev], role: operator, shell: true, labels: {example.com/team: pay}}]
  ingress: {enabled: true, host: ops.example, path: /argosy}
  config: |
    [clusters.edge]
    agent_token = "${EDGE_TOKEN}"
`), t.TempDir()
	pod := all.pod("server")
	for name, content := range at(all["ConfigMap/argosy-server"], "data").(map[string]any) {
		write(t, root+at(pod, "spec containers 0 volumeMounts config mountPath").(string), name, content.(string))
	}
	client := lendCertificate(t, root+at(pod, "spec containers 0 volumeMounts tls mountPath").(string))
	expect(t, pod, map[string]string{"spec containers 0 env ARGOSY_OIDC_CLIENT_SECRET valueFrom secretKeyRef": "map[key:secret name:sso]"})
	t.Setenv("ARGOSY_OIDC_CA_FILE", issuer.CAFile)
	t.Setenv("EDGE_TOKEN", strings.Repeat("e", 32))
	t.Setenv("ARGOSY_ADMIN_TOKEN", servertest.AdminToken)
	t.Setenv("ARGOCD_SERVER", "")
	log, address, found := start(t, append(arguments(pod, root), "--listen=127.0.0.1:0")...), "", false
	for !found {
		if !log.Scan() {
			t.Fatal("the server did not start")
		}
		t.Log(log.Text())
		_, address, found = strings.Cut(log.Text(), "serving at ")
	}
	replies := map[any]string{
		"/argosy/api/v1/clusters/edge": `"edge"`, "/argosy/api/v1/grants": `"example.com/team":"pay"`, "/argosy/auth/login": "scope=openid+email+teams",
	}
	for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		expect(t, pod, map[string]string{"spec containers 0 " + probe + " httpGet scheme": "HTTPS"})
		replies[at(pod, "spec containers 0 "+probe+" httpGet path")] = "ok\n"
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for path, want := range replies {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprint(address, path), nil)
		request.Header.Set("Authorization", "Bearer "+servertest.AdminToken)
		request.Close, request.Host = true, "ops.example"
		reply, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		if _ = reply.Body.Close(); reply.StatusCode >= http.StatusBadRequest || !strings.Contains(string(body)+reply.Header.Get("Location"), want) {
			t.Errorf("%s: %s, %s %s", path, reply.Status, reply.Header.Get("Location"), body)
		}
	}
}

func TestTheAgentConnectsAsRendered(t *testing.T) {
	argosy, root := servertest.Start(t), t.TempDir()
	pod := render(t, fmt.Sprintf("agent: {enabled: true, existingSecret: s, serverURL: %q, allow: ['http://argocd.example:8080']}", argosy.URL)).pod("agent")
	write(t, root+at(pod, "spec containers 0 volumeMounts token mountPath").(string), at(pod, "spec volumes token secret items 0 path").(string), agenttest.AddCluster(argosy, "edge"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	start(t, arguments(pod, root)...)
	if got := agenttest.Await(t, argosy, "edge", fleet.AgentConnected).Agent.Allow; fmt.Sprint(got) != "[argocd.example:8080]" {
		t.Errorf("it carries %v", got)
	}
}

func TestTheReconcilerNeedsNoHomeAndNoGitIdentity(t *testing.T) {
	root := t.TempDir()
	write(t, root, "work/clusters/dev.yaml", fmt.Sprintf(`{apiVersion: v1, kind: Cluster, metadata: {name: dev}, spec: {provider: command, commands: {
  exists: "test -e %[1]s/made && echo true || echo false", create: "touch %[1]s/made", delete: "false", kubeconfig: "false"}}}`, root))
	pod := render(t, fmt.Sprintf("server: {enabled: false}\nreconciler: {enabled: true, branch: live, repository: 'file://%s/infra.git'}", root)).pod("reconciler")
	// Not even root can make a folder under a file.
	t.Setenv("HOME", filepath.Join(write(t, root, "file", ""), "home"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("ARGOSY_URL", "")
	for _, variable := range at(pod, "spec containers 0 env").([]any) {
		t.Setenv(at(variable, "name").(string), at(variable, "value").(string))
	}
	shell := func(script string) {
		command := exec.CommandContext(t.Context(), "sh", "-ec", script)
		command.Dir = root
		if printed, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", script, err, printed)
		}
	}
	shell("cd work; git init -qb live; git add .; git -c user.name=test -c user.email=test@example.com commit -qm start; git clone -q --bare . ../infra.git")
	var printed bytes.Buffer
	if status := (&cli.App{Out: io.Discard, Err: &printed, Getenv: os.Getenv}).Run(t.Context(), arguments(pod, root)); status != 0 {
		t.Fatalf("status %d: %s", status, &printed)
	}
	shell("test -e made; git -C infra.git show argosy-state:state.json | grep -q dev")
}
