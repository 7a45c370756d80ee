package stories

import (
	"strings"
	"testing"

	"argosy.example/argosy/e2e/real/story"
)

func TestAnImageThatCannotBePulledIsNotWhatRuns(t *testing.T) {
	s := story.Begin(t)
	s.Commit("Add orders", s.Workload("orders", 1, story.Serves))
	orders := s.App("orders", story.AutoSync)
	s.AwaitApp(orders, "Synced", "Healthy")
	s.Connect()
	image, running, _ := strings.Cut(story.Image(1), ":")
	s.Commit("Release what was never pushed", story.Files{"orders/deployment.yaml": story.Deployment("orders", image+":0.0.404", "2", story.Serves)})
	s.Refresh(orders)
	s.Await("both versions", func() (any, bool) {
		table := s.Argosy("versions").Exits(0).Stdout()
		return table, strings.Contains(table, running+", going to 0.0.404")
	})
	s.Argosy("versions", "--differs").Exits(0).Says("nothing to compare")
}

func TestAFollowedPodIsReplaced(t *testing.T) {
	s := story.Begin(t)
	s.Commit("Add web", s.Workload("web", 1, story.Serves))
	web := s.App("web", story.AutoSync)
	s.AwaitApp(web, "Synced", "Healthy")
	s.Connect()
	pod := s.Argosy("pods", web, "-o", "json").Exits(0).JSON().At("items.0.name").String()
	s.Kubectl("exec", pod, "--", "sh", "-c", `echo '{"msg":"Jos\u00e9","status":200}' > /proc/1/fd/1`)
	follower := s.Admin().Start("logs", web, "-f", "--pod", pod, "--search", "José  status=200")
	s.Await("the line, as it is shown", func() (any, bool) { return follower, strings.Contains(follower.Stdout(), `"status":200`) })
	s.Kubectl("delete", "pod", pod, "--now")
	s.Await("word of the pod", func() (any, bool) { return follower, strings.Contains(follower.Output(), "The pod "+pod+" is gone") })
}
