package spec

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const maxJobs = 500

var (
	workflowName = regexp.MustCompile(`^[\w-]+$`)
	leastVersion = regexp.MustCompile(`^(?:>=)? *[vV]?(\d{1,9}(?:\.\d{1,9}){0,2})$`)
	clusterAdd   = regexp.MustCompile(`(?m)^[^#\n]*\bargocd\s+cluster\s+add\b`)
	actions      = []string{"kubectl-apply", "kubectl-delete"}
)

func (d *Document) workflow() *Workflow {
	w := &Workflow{File: d.file, document: d}
	if d.root == nil || d.refuseLater(false) {
		return w // hooks that name it still resolve, so that the fault is reported once
	}
	d.decode(d.root, reflect.ValueOf(w).Elem(), "")
	d.checkKind(w.APIVersion, w.Kind, "Workflow")
	if !workflowName.MatchString(w.Name()) {
		d.Errorf("metadata.name", `use letters, digits, "-" and "_"`, "the workflow's name %q is missing or invalid", w.Name())
	}
	if cluster := &w.Spec.PreFlight.Cluster; *cluster != "" {
		*cluster = strings.ToLower(*cluster)
		if *cluster != "skip" {
			d.Errorf("spec.preFlight.cluster", `write "skip", or remove it`, "unknown preFlight.cluster %q", *cluster)
		}
	}
	d.checkNeeds(w)
	d.checkEnv("spec.env", w.Spec.Env)
	d.checkJobs(w)
	return w
}

func (d *Document) checkNeeds(w *Workflow) {
	for i := range w.Spec.Requirements.Tools {
		tool, path := &w.Spec.Requirements.Tools[i], Index("spec.requirements.tools", i)
		if tool.Name == "" {
			d.Errorf(path, `write "- name: PROGRAM"`, "the tool has no name")
		}
		if match := leastVersion.FindStringSubmatch(tool.Version); match != nil {
			tool.Version = match[1]
		} else if tool.Version != "" {
			d.Errorf(path+".version", `write the least version, such as "1.5"`, "%q is not a version", tool.Version)
		}
	}
	for i, secret := range w.Spec.Requirements.Secrets {
		d.checkVariable(Index("spec.requirements.secrets", i), secret.Name)
	}
	for i, input := range w.Spec.Inputs {
		d.checkVariable(Index("spec.inputs", i), input.Name)
	}
}

func (d *Document) checkVariable(path, name string) {
	if name == "" || strings.ContainsAny(name, "= \t\n\x00$") {
		d.Errorf(path, `use letters, digits and "_"`, "%q is not a variable's name", name)
	}
}

func (d *Document) checkEnv(path string, env map[string]Text) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		d.checkVariable(path+"."+name, name)
	}
}

func (d *Document) checkJobs(w *Workflow) {
	if len(w.Spec.Jobs) == 0 || len(w.Spec.Jobs) > maxJobs {
		d.Errorf("spec.jobs", "list them under spec.jobs", "a workflow needs between 1 and %d jobs", maxJobs)
		return
	}
	var names []string
	sound := true
	for i, job := range w.Spec.Jobs {
		if job.Name == "" || slices.Contains(names, job.Name) {
			sound = false
			d.Errorf(Index("spec.jobs", i), "give each job a name of its own", "the job's name %q is missing or a duplicate", job.Name)
		}
		names = append(names, job.Name)
	}
	for i, job := range w.Spec.Jobs {
		path := Index("spec.jobs", i)
		for j, name := range job.DependsOn {
			if !slices.Contains(names, name) {
				sound = false
				d.Errorf(Index(path+".dependsOn", j), Suggest(name, names), "job %q depends on the unknown job %q", job.Name, name)
			}
		}
		if len(job.Steps) == 0 {
			d.Errorf(path+".steps", "add at least one", "job %q has no steps", job.Name)
		}
		if job.Retry.MaxAttempts < 0 {
			d.Errorf(path+".retry.maxAttempts", "write 1 or more", "maxAttempts is negative")
		}
		d.checkCondition(path, job.If)
		d.checkEnv(path+".env", job.Env)
		for j := range job.Steps {
			d.checkStep(Index(path+".steps", j), &job.Steps[j], j)
		}
	}
	if order := w.Order(); sound && len(order) < len(names) {
		stuck := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(order, func(job Job) bool { return job.Name == name })
		})
		d.Errorf(Index("spec.jobs", slices.Index(names, stuck[0]))+".dependsOn", "remove one of the dependencies",
			"a cycle in dependsOn keeps these jobs from running: %s", strings.Join(stuck, ", "))
	}
}

func (d *Document) checkStep(path string, step *Step, i int) {
	given := slices.DeleteFunc([]string{string(step.Command), string(step.Script), step.Action}, func(s string) bool { return s == "" })
	if len(given) != 1 && !d.unread[path+".command"] && !d.unread[path+".script"] {
		d.Errorf(path, "give it exactly one of them", "step %q has %d of command, script and action", step.Title(i), len(given))
	}
	step.Action = strings.ToLower(step.Action)
	if step.Action != "" {
		if !slices.Contains(actions, step.Action) {
			d.Errorf(path+".action", Suggest(step.Action, actions), "unknown action %q", step.Action)
		} else if step.With["file"] == "" {
			d.Errorf(path+".action", "name a file or directory there", "%s needs with.file", step.Action)
		}
	}
	if shell := step.Shell(); clusterAdd.MatchString(shell) && !strings.Contains(shell, "--upsert") {
		key := ".script"
		if step.Command != "" {
			key = ".command"
		}
		d.Warnf(path+key, "add --upsert", `"argocd cluster add" fails when repeated with another label or token`)
	}
	d.checkCondition(path, step.If)
	d.checkEnv(path+".env", step.Env)
}

func (d *Document) checkCondition(path, condition string) {
	if _, err := ParseCondition(condition); err != nil {
		d.Errorf(path+".if", "write ${FLAG}, ${NAME} == value, or ${{ env.NAME != 'value' }}", "%v", err)
	}
}
