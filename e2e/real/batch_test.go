package stories

import (
	"strings"
	"testing"

	"argosy.example/argosy/e2e/real/story"
)

func awaitOutput(s *story.Story, command *story.Command, text string) {
	s.T.Helper()
	s.Await("the command to say "+text, func() (any, bool) { return command.Output(), strings.Contains(command.Output(), text) })
}

func TestAWaveWaitsForTheEarlierOnesToStillBeWell(t *testing.T) {
	s := story.Begin(t)
	first, _ := released(s, "a", story.ByHand)
	released(s, "b", story.ByHand)
	released(s, "c", story.ByHand)
	s.Connect()
	// The hook holds the second canary until the first has been broken.
	s.Commit("Release 2", s.Workload("a", 2, story.Serves), s.Workload("b", 2, story.Serves), s.Workload("c", 2, story.Serves), s.Hook("b", "sleep 25"))
	batch := s.Admin().Start("sync", "--all", "--yes", "--canary=2", "--concurrency", "1", "--settle", "1s")
	awaitOutput(s, batch, first+": succeeded")
	s.Kubectl("patch", "deployment/a", "--type", "json", "-p", `[{"op": "replace", "path": "/spec/template/spec/containers/0/command", "value": ["false"]}]`)
	batch.Exits(1).Says("was not well when the next wave was due", "not-run")
	s.Equal("the version in the last wave", s.Running("c"), 1)
}

func TestABatchSaysWhoStoppedItAndWhoCancelled(t *testing.T) {
	s := story.Begin(t)
	slow, _ := released(s, "a", story.ByHand)
	released(s, "b", story.ByHand)
	s.Connect()
	ann, bob := s.Person("ann", "operator"), s.Person("bob", "operator")
	s.Commit("Migrate", s.Hook("a", "sleep 600"), s.Workload("a", 2, story.Serves))
	batch := ann.Start("sync", "--all", "--yes", "--concurrency", "1")
	awaitOutput(s, batch, "is running")
	id := bob.Argosy("batch", "list", "-o", "json").Exits(0).JSON().At("items.0.id").String()
	bob.Argosy("batch", "stop", id).Exits(0)
	awaitOutput(s, batch, "bob has asked the batch to stop")
	bob.Argosy("cancel", slow).Exits(0)
	batch.Exits(1).Says("was cancelled by bob", "not-run")
	s.Equal("who cancelled", lastRun(s, slow).At("cancelledBy"), "bob")
}
