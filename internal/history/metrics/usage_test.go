package metrics

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"time"

	"argosy.example/argosy/internal/kube"
)

func TestAPodThatHasGoneStaysItsOwnersForAnHour(t *testing.T) {
	now, h := time.Now(), NewUsageHistory()
	sample := func(pod, owner string, ago time.Duration) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"items": [{"metadata": {"name": %q, "namespace": "shop", "uid": %[1]q, "ownerReferences": [{"uid": %q}]}, "timestamp": %q,
				"containers": [{"usage": {"cpu": "5m", "memory": "1Mi"}}, {"usage": {"cpu": "2500000n", "memory": "1Mi"}}]}]}`, pod, owner,
				now.Add(-ago).Format(time.RFC3339))
		}))
		defer server.Close()
		address, _ := url.Parse(server.URL)
		h.Sample(t.Context(), "edge", kube.New("edge", address, server.Client().Transport))
	}
	sample("ancient", "ours", 2*time.Hour)
	sample("gone", "ours", 90*time.Minute)
	sample("gone", "ours", time.Minute)
	sample("gone", "ours", time.Minute)
	sample("neighbour", "theirs", 0)
	h.expire(now)
	got := h.Of("edge", map[string]bool{"ours": true})
	if len(got) != 1 || got[0].Pod != "gone" || !slices.Equal(got[0].CPU, []float32{7.5}) || !slices.Equal(got[0].Memory, []int64{2 << 20}) {
		t.Errorf("got %+v", got)
	}
}
