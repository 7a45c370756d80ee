package alert

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

func TestSlackAndAlertmanagerGetTheirOwnForms(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.addRule("degraded",
			fleet.Receiver{Kind: "slack", URL: "http://slack"}, fleet.Receiver{Kind: "alertmanager", URL: "http://bot:pw@manager/base"})
		hostile := degraded
		hostile.Owner = "<!channel> `*x*`"
		r.setService("web", hostile)
		time.Sleep(soon)
		byHost := map[string]received{}
		for _, request := range r.requests() {
			byHost[request.URL.Host] = request
		}
		var message struct{ Text string }
		r.must(json.Unmarshal([]byte(byHost["slack"].body), &message))
		if !strings.Contains(message.Text, "Owner: `&lt;!channel&gt; '*x*'`") {
			r.Errorf("got %s", message.Text)
		}
		manager := byHost["manager"]
		var posted []wireAlert
		r.must(json.Unmarshal([]byte(manager.body), &posted))
		_, password, _ := manager.BasicAuth()
		if password != "pw" || manager.URL.Path != "/base/api/v2/alerts" || !posted[0].EndsAt.After(time.Now()) {
			r.Errorf("got %s: %s", manager.URL, manager.body)
		}
	})
}
