package stories

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"argosy.example/argosy/e2e/real/story"
)

// A way is one way for a workload to fail or stick, or only to look so. They come from Kubernetes'
// pages on debugging pods, Deployments, Jobs and volumes, and from Argo CD's on hooks, waves, windows and deletion.
// In manifests, NAME is the way's name and IMAGE a BusyBox image.
type way struct {
	name, what string
	// Each of these is the whole content of its folder at that stage. After is by default a Deployment that serves.
	before, broken, after string
	// names is what its notice must name, by default Deployment/NAME.
	names string
	// begin and mend replace the usual sync, after the commit of that stage.
	begin, mend func(s *story.Story, app string)
	// lag is how long after its sync it may take to go wrong.
	lag time.Duration
	// well marks one that needs nobody, and unseen says why Argosy cannot know of one that does.
	well   bool
	unseen string
}

const serve = `command: [sleep, "86400"]`

func run(script string) string { return fmt.Sprintf("command: [sh, -c, %q]", script) }

func podSpec(container string, more ...string) string {
	if !strings.Contains(container, "image:") {
		container += ", image: IMAGE"
	}
	return strings.Join(append([]string{"terminationGracePeriodSeconds: 0", "containers: [{name: app, " + container + "}]"}, more...), ", ")
}

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, rest)
}

func workload(kind, container string, more ...string) string {
	return object("apps/v1", kind, "name: NAME",
		"spec: {selector: {matchLabels: {app: NAME}}, template: {metadata: {labels: {app: NAME}}, spec: {"+podSpec(container, more...)+"}}}")
}

func deployment(container string, more ...string) string {
	return workload("Deployment", container, more...)
}

func jobSpec(container string) string {
	return "spec: {backoffLimit: 0, template: {spec: {" + podSpec(container, "restartPolicy: Never") + "}}}"
}

func hook(container string) string {
	return object("batch/v1", "Job", "name: NAME, annotations: {argocd.argoproj.io/hook: PreSync}", jobSpec(container)) + settings("hooked", "")
}

func cronJob(container string) string {
	return object("batch/v1", "CronJob", "name: NAME", `spec: {schedule: "* * * * *", concurrencyPolicy: Forbid, jobTemplate: {`+jobSpec(container)+"}}")
}

func settings(suffix, metadata string) string {
	return object("v1", "ConfigMap", "name: NAME-"+suffix+", "+metadata, "data: {colour: blue}")
}

func claim(metadata string) string {
	return object("v1", "PersistentVolumeClaim", "name: NAME, "+metadata,
		"spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}")
}

func service(spec string) string { return object("v1", "Service", "name: NAME", "spec: {"+spec+"}") }

func probe(kind, command, more string) string {
	return fmt.Sprintf("%sProbe: {exec: {command: [sh, -c, %q]}, timeoutSeconds: 10, %s}", kind, command, more)
}

func mounting(volume string) string {
	return deployment(serve+", volumeMounts: [{name: data, mountPath: /data}]", "volumes: [{name: data, "+volume+"}]")
}

var (
	serving       = deployment(serve)
	quotaOfNone   = object("v1", "Namespace", "name: $PREFIX-quota", "") + object("v1", "ResourceQuota", "name: NAME, namespace: $PREFIX-quota", `spec: {hard: {pods: "0"}}`)
	underQuota    = strings.Replace(serving, "{name: NAME}", "{name: NAME, namespace: $PREFIX-quota}", 1)
	readyWhenTold = probe("readiness", "test -e /tmp/ready", "periodSeconds: 10")
)

func refresh(s *story.Story, app string) { s.Refresh(app) }

var ways = []way{
	{name: "crash", what: "A container with no probe exits after 3 s", before: serving, broken: deployment(run("sleep 3; exit 1"))},
	{name: "crash-slow", what: "A container with no probe exits after 40 s", broken: deployment(run("sleep 40; exit 2")), lag: 40 * time.Second},
	{name: "exit-zero", what: "A server's command ends with success", broken: deployment(run("true"))},
	{name: "no-command", what: "The command does not exist", broken: deployment("command: [/bin/serve]")},
	{name: "init-crash", what: "An init container fails", broken: deployment(serve, "initContainers: [{name: setup, image: IMAGE, "+run("exit 1")+"}]")},
	{name: "init-hang", what: "An init container waits for ever", broken: deployment(serve, "initContainers: [{name: setup, image: IMAGE, "+serve+"}]")},
	{name: "sidecar", what: "A sidecar crashes", broken: deployment(serve + ", image: IMAGE}, {name: proxy, image: IMAGE, " + run("sleep 2; exit 1"))},
	{name: "memory", what: "A container exceeds its memory limit", broken: deployment(
		`command: [awk, 'BEGIN { s = "x"; for (i = 0; i < 27; i++) s = s s; system("sleep 86400") }'], resources: {limits: {memory: 24Mi}}`)},
	{name: "no-tag", what: "The image's tag does not exist", before: serving, broken: deployment(serve + `, image: "IMAGE-none"`)},
	{name: "bad-image", what: "The image's name is not valid", broken: deployment(serve + `, image: "Shop/Web:${TAG}"`)},
	{name: "no-secret", what: "A variable's Secret is missing", broken: deployment(serve + ", envFrom: [{secretRef: {name: absent}}]")},
	{name: "no-key", what: "A ConfigMap lacks a key", broken: settings("env", "") +
		deployment(serve+", env: [{name: SIZE, valueFrom: {configMapKeyRef: {name: NAME-env, key: size}}}]")},
	{name: "no-configmap", what: "A volume's ConfigMap is missing", broken: mounting("configMap: {name: absent}")},
	{name: "no-path", what: "A host path is missing", broken: mounting("hostPath: {path: /no/such/folder, type: Directory}")},
	{name: "root", what: "`runAsNonRoot`, with an image that runs as root", broken: deployment(serve + ", securityContext: {runAsNonRoot: true}")},
	{name: "too-big", what: "No node has the CPU", broken: deployment(serve + `, resources: {requests: {cpu: "500"}}`)},
	{name: "no-node", what: "No node has the label", broken: deployment(serve, "nodeSelector: {disk: tape}")},
	{name: "no-volume", what: "A pod's claim cannot bind", broken: claim("") + mounting("persistentVolumeClaim: {claimName: NAME}"),
		names: "PersistentVolumeClaim/NAME"},
	{name: "unready", what: "The readiness probe never passes", broken: deployment(serve + ", " + readyWhenTold)},
	{name: "liveness", what: "The liveness probe keeps killing it", lag: 10 * time.Second,
		broken: deployment(serve + ", " + probe("liveness", "false", "periodSeconds: 5, failureThreshold: 2"))},
	{name: "no-account", what: "The service account is missing", broken: deployment(serve, "serviceAccountName: absent"),
		after: deployment(serve, "serviceAccountName: default")}, // Kubernetes keeps the old name if the field is only removed
	{name: "quota", what: "A quota allows no pod", before: quotaOfNone, broken: quotaOfNone + underQuota, after: quotaOfNone},
	{name: "stateful", what: "A StatefulSet's pod crashes", broken: workload("StatefulSet", run("exit 1")), names: "StatefulSet/NAME"},
	{name: "daemon", what: "A DaemonSet's pod crashes", broken: workload("DaemonSet", run("sleep 3; exit 1")), names: "DaemonSet/NAME"},
	{name: "job", what: "A Job fails", broken: object("batch/v1", "Job", "name: NAME", jobSpec(run("exit 1"))), names: "Job/NAME"},
	{name: "cron", what: "A CronJob's Jobs always fail", broken: cronJob(run("exit 1")), after: cronJob(run("true")),
		names: "CronJob/NAME", lag: time.Minute},
	{name: "cron-image", what: "A CronJob's image does not exist", broken: cronJob(serve + `, image: "IMAGE-none"`),
		names: "CronJob/NAME", lag: time.Minute},
	{name: "balancer", what: "A load balancer gets no address", broken: service("type: LoadBalancer, ports: [{port: 80}]"), names: "Service/NAME"},
	{name: "wave", what: "A claim that cannot bind holds a wave", names: "PersistentVolumeClaim/NAME",
		broken: claim(`annotations: {argocd.argoproj.io/sync-wave: "-1"}`) + serving},
	{name: "hook-fails", what: "A PreSync hook fails", broken: hook(run("exit 1")), names: "Job/NAME"},
	{name: "hook-hangs", what: "A PreSync hook hangs", broken: hook(serve), names: "Job/NAME"},
	{name: "prune", what: "A prune awaits confirmation", names: "ConfigMap/NAME-kept",
		before: settings("kept", "annotations: {argocd.argoproj.io/sync-options: Prune=confirm}"), broken: settings("new", ""),
		after: settings("kept", "annotations: {argocd.argoproj.io/sync-options: Prune=confirm}")},
	{name: "window", what: "A deny window begins during a sync", broken: hook(run("sleep 20")), names: "sync window",
		begin: func(s *story.Story, app string) {
			syncNow(s, app)
			s.Patch("appproject/"+s.Prefix, `{"spec": {"syncWindows": [{"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["`+app+`"]}]}}`)
		},
		mend: func(s *story.Story, app string) {
			s.Patch("appproject/"+s.Prefix, `{"spec": {"syncWindows": null}}`)
			s.Refresh(app)
		}, after: hook(run("sleep 20"))},
	{name: "finalizer", what: "A finalizer holds the deletion", names: "ConfigMap/NAME-held",
		before: settings("held", "finalizers: [example.com/backup]"), broken: settings("held", "finalizers: [example.com/backup]"),
		begin: func(s *story.Story, app string) { s.Argo(http.MethodDelete, "/applications/"+app+"?cascade=true", "") },
		mend: func(s *story.Story, _ string) {
			s.Kubectl("patch", "configmap/finalizer-held", "--type", "merge", "--patch", `{"metadata": {"finalizers": null}}`)
		}},
	{name: "invalid", what: "The cluster rejects a manifest", broken: service("ports: [{port: 80800}]"), names: "Service/NAME"},
	{name: "no-crd", what: "A kind's CRD is not installed", broken: object("example.com/v1", "Widget", "name: NAME", ""), names: "Widget/NAME"},
	{name: "syntax", what: "A manifest does not parse", broken: "---\napiVersion: v1\nkind: ConfigMap\nmetadata: name: NAME\n",
		names: "all.yaml", begin: refresh},
	{name: "selector", what: "A Service selects no pod", broken: serving + service("selector: {app: other}, ports: [{port: 80}]"),
		unseen: "Every resource is healthy, and no event is made."},

	{name: "slow", what: "A start of 100 s, with a readiness probe", well: true,
		broken: deployment(run("sleep 100; touch /tmp/ready; exec sleep 86400") + ", " + readyWhenTold)},
	{name: "slower", what: "A start of 200 s, with a start-up probe", well: true, broken: deployment(
		run("sleep 200; touch /tmp/ready; exec sleep 86400") + ", " + probe("startup", "test -e /tmp/ready", "periodSeconds: 10, failureThreshold: 40"))},
	{name: "rollout", what: "A normal rollout", well: true, before: serving, broken: deployment(run("exec sleep 86400"))},
	{name: "zero", what: "Scaling to zero", well: true, before: serving, broken: strings.Replace(serving, "spec: {", "spec: {replicas: 0, ", 1)},
	{name: "done", what: "A Job that finishes", well: true, broken: object("batch/v1", "Job", "name: NAME", jobSpec(run("sleep 20")))},
	{name: "once", what: "One restart", well: true, broken: deployment(
		run("test -e /data/ran && exec sleep 86400; touch /data/ran; sleep 5; exit 1")+", volumeMounts: [{name: data, mountPath: /data}]",
		"volumes: [{name: data, emptyDir: {}}]")},
}
