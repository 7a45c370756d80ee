package runs

import (
	"strconv"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
)

// CSVHeader names the columns of CSVRow.
var CSVHeader = []string{
	"started_at", "finished_at", "instance", "app_namespace", "service", "cluster", "environment", "environment_type", "number", "kind",
	"status", "cancelled", "dry_run", "revision", "commit_author", "commit_subject", "images", "actor", "reason", "health_after",
	"seconds_to_healthy", "message",
}

// CSVRow gives the run's cells.
func CSVRow(r *api.ServiceRun) []string {
	var finished, author, subject, toHealthy string
	if r.FinishedAt != nil {
		finished = r.FinishedAt.UTC().Format(time.RFC3339)
	}
	if r.SecondsToHealthy != nil {
		toHealthy = strconv.FormatInt(*r.SecondsToHealthy, 10)
	}
	if commit := r.Commit(); commit != nil {
		author, subject = commit.Author, commit.Subject
	}
	return []string{
		r.StartedAt.UTC().Format(time.RFC3339), finished, r.Instance, r.AppNamespace, r.Service, r.Cluster, r.Environment, r.EnvironmentType,
		strconv.Itoa(r.Number), r.Kind, string(r.Status), strconv.FormatBool(r.Cancelled), strconv.FormatBool(r.DryRun), r.Revision,
		author, subject, strings.Join(r.Images, " "), r.Actor, r.Reason, r.HealthAfter, toHealthy, r.Message,
	}
}
