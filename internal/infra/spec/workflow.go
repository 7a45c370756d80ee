package spec

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// Workflow is a list of jobs that a hook or a person runs.
type Workflow struct {
	APIVersion string           `key:"apiVersion" doc:"Always v1."`
	Kind       string           `key:"kind" enum:"Workflow"`
	Metadata   WorkflowMetadata `key:"metadata" required:"true"`
	Spec       WorkflowSpec     `key:"spec" required:"true"`

	File string // from the repository's root

	document *Document
}

// WorkflowMetadata names a workflow.
type WorkflowMetadata struct {
	Name        string            `key:"name" required:"true" doc:"Letters, digits, - and _."`
	Description string            `key:"description"`
	Labels      map[string]string `key:"labels"`
	Created     string            `key:"created"`
	Updated     string            `key:"updated"`
}

// WorkflowSpec is what a workflow needs and does.
type WorkflowSpec struct {
	Requirements Requirements    `key:"requirements" doc:"Checked together, before any step."`
	PreFlight    PreFlight       `key:"preFlight"`
	Inputs       []Input         `key:"inputs" doc:"Variables that must have a value before any step."`
	Env          map[string]Text `key:"env"`
	Triggers     any             `key:"triggers" doc:"Accepted; never acted on."`
	Jobs         []Job           `key:"jobs" required:"true" doc:"Run one at a time, each after its dependencies."`
}

// Requirements are the tools and secrets that a workflow needs.
type Requirements struct {
	Tools   []Tool   `key:"tools"`
	Secrets []Secret `key:"secrets"`
}

// Tool is a program that must be on PATH.
type Tool struct {
	Name        string `key:"name" required:"true"`
	Version     string `key:"version" doc:"The least version, compared as numbers."`
	Description string `key:"description"`
}

// Secret is a variable whose value is masked in all output.
type Secret struct {
	Name        string `key:"name" required:"true" doc:"An environment variable."`
	Provider    string `key:"provider" doc:"aws, gcp and azure always pass; civo falls back to ~/.civo.json; others are labels."`
	Required    *bool  `key:"required" doc:"true by default."`
	Description string `key:"description"`
}

// PreFlight says what is prepared before the first step.
type PreFlight struct {
	Cluster string `key:"cluster" enum:"skip" doc:"skip: look up no cluster and make no kubeconfig."`
}

// Input is a variable that a workflow expects.
type Input struct {
	Name        string `key:"name" required:"true"`
	Description string `key:"description"`
	Default     *Text  `key:"default"`
}

// Job is the unit of progress: an unfinished one starts again at its first step.
type Job struct {
	Name        string          `key:"name" required:"true"`
	Description string          `key:"description"`
	DependsOn   []string        `key:"dependsOn"`
	Cluster     string          `key:"cluster" doc:"Run against this cluster instead."`
	If          string          `key:"if" doc:"${FLAG}, ${TIER} == gold, or ${{ env.TIER != 'gold' }}."`
	Timeout     time.Duration   `key:"timeout" doc:"For each attempt."`
	Retry       Retry           `key:"retry"`
	Env         map[string]Text `key:"env"`
	Steps       []Step          `key:"steps" required:"true"`
}

// Retry repeats a failed job.
type Retry struct {
	MaxAttempts int           `key:"maxAttempts" doc:"Counts the first try."`
	Delay       time.Duration `key:"delay"`
}

// Step has exactly one of Command, Script and Action.
type Step struct {
	Name            string          `key:"name"`
	Description     string          `key:"description"`
	Command         Text            `key:"command" doc:"Text for sh -c. The last command decides."`
	Script          Text            `key:"script" doc:"The same as command."`
	Action          string          `key:"action" enum:"kubectl-apply,kubectl-delete"`
	With            map[string]Text `key:"with" doc:"file: what the action passes to -f."`
	If              string          `key:"if" doc:"As on a job."`
	Timeout         time.Duration   `key:"timeout"`
	Env             map[string]Text `key:"env"`
	WorkingDir      string          `key:"workingDir" doc:"From the repository's root."`
	ContinueOnError bool            `key:"continueOnError"`
}

// Name is metadata.name.
func (w *Workflow) Name() string { return w.Metadata.Name }

// Shell is the step's shell text, and "" for an action.
func (s Step) Shell() string { return string(cmp.Or(s.Command, s.Script)) }

// Title names step i for people.
func (s Step) Title(i int) string { return cmp.Or(s.Name, "step "+strconv.Itoa(i+1)) }

// Order gives the jobs as they run: in repeated passes over the file, each once its dependencies
// are done. Jobs in a cycle, or behind one, are left out.
func (w *Workflow) Order() []Job {
	var order []Job
	done := map[string]bool{}
	for progressed := true; progressed; {
		progressed = false
		for _, job := range w.Spec.Jobs {
			if !done[job.Name] && !slices.ContainsFunc(job.DependsOn, func(name string) bool { return !done[name] }) {
				order, done[job.Name], progressed = append(order, job), true, true
			}
		}
	}
	return order
}
