package stories

import (
	"fmt"
	"strings"
	"testing"

	"argosy.example/argosy/e2e/real/story"
)

func configMap(folder, name, value string) story.Files {
	return story.Files{folder + "/" + name + ".yaml": fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: %q}}", name, value)}
}

func TestWaitWithAViewersToken(t *testing.T) {
	s := story.Begin(t)
	web, _ := released(s, "web", story.AutoSync)
	s.Connect()
	pipeline := s.Person("pipeline", "viewer")
	b := s.Commit("Release web 2", s.Workload("web", 2, story.Serves))
	pipeline.Argosy("wait", web, "--revision", b, "--refresh", "--timeout", "90s").Exits(0)

	c := s.Commit("Change something else", story.Files{"README.md": "Hello"})
	s.Refresh(web)
	s.AwaitService(web, "targetVersion", c)
	pipeline.Argosy("wait", web, "--revision", b, "--timeout", "30s").Exits(0)

	crashing := s.Commit("Release web 3", s.Workload("web", 3, story.ExitsAfter3))
	pipeline.Argosy("wait", web, "--revision", crashing, "--refresh").Exits(1).Says("crash loop", "exit code 1")
}

// The status is written as a hydrator writes it, since one needs a commit server and the right to push.
func TestWaitForADryCommit(t *testing.T) {
	s := story.Begin(t)
	web, hydrated := released(s, "web", story.AutoSync)
	s.Connect()
	dry := strings.Repeat("d", 40)
	s.Patch("application/"+web, fmt.Sprintf(`{"status": {"sourceHydrator": {"lastSuccessfulOperation": {"drySHA": %q, "hydratedSHA": %q}}}}`, dry, hydrated))
	s.Argosy("wait", web, "--revision", dry, "--timeout", "60s").Exits(0)
}

func TestSyncPreviewsARevisionAndSaysWhatItLeft(t *testing.T) {
	s := story.Begin(t)
	s.Commit("Add settings", configMap("app", "kept", "1"), configMap("app", "changed", "1"), configMap("app", "old", "1"))
	app := s.App("app", story.ByHand)
	s.Deploy(app, "Healthy")
	s.Connect()
	first := strings.TrimSpace(s.Git("rev-parse", "HEAD"))
	second := s.Commit("Change settings", configMap("app", "changed", "2"), configMap("app", "added", "1"), story.Without(configMap("app", "old", "")))
	preview := func(revision string) (changes []string) {
		for _, item := range s.Argosy("sync", app, "--revision", revision, "--preview", "-o", "json").Exits(0).JSON().At("items").Items() {
			changes = append(changes, item.At("change").String()+" "+item.At("name").String())
		}
		return changes
	}
	s.Equal("the preview of a new commit", preview(second), "[prune old apply added apply changed none kept]")
	s.Refresh(app)
	s.Equal("the preview of what is deployed", preview(first), "[none changed none kept none old]")
	s.Argosy("sync", app, "--yes", "--wait", "--settle", "0").Exits(0).Says("Still out of sync: ConfigMap/old")
}

func TestADryRunHidesNoFailedHook(t *testing.T) {
	s := story.Begin(t)
	web, _ := released(s, "web", story.ByHand)
	s.Connect()
	s.Commit("Migrate", s.Hook("web", "exit 1"), s.Workload("web", 2, story.Serves))
	s.Argosy("sync", web, "--yes", "--wait").Exits(1).Says("Job/")
	s.Argosy("sync", web, "--dry-run", "--wait").Exits(0)
	s.Argosy("problems").Exits(0).Says(web)
	s.Argosy("wait", web).Exits(1).Says("Run 2 failed")
}
