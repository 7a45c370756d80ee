package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

type step func(*http.Request) (*http.Response, error)

// script answers each request with its next step, with no network, so that time can be simulated.
type script struct {
	steps []step
	asked []string
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	s.asked = append(s.asked, r.URL.RequestURI())
	next := s.steps[min(len(s.asked), len(s.steps))-1]
	return next(r)
}

func scripted(steps ...step) (*Client, *script) {
	s := &script{steps: steps}
	return &Client{URL: "http://argosy.test", HTTP: &http.Client{Transport: s}}, s
}

func reply(status int, body string) step {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Status: strconv.Itoa(status), Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

func refusal(code fleet.Code) step {
	return reply(http.StatusBadGateway, `{"code":"`+string(code)+`","detail":"No."}`)
}

func away(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") }

func logEvent(seconds ...int) string {
	var lines []string
	for _, s := range seconds {
		lines = append(lines, fmt.Sprintf(`{"time":"2026-01-01T00:01:%02dZ","pod":"p","container":"c","text":"%[1]d"}`, s))
	}
	return "event: lines\ndata: [" + strings.Join(lines, ",") + "]\nid: after-" + strconv.Itoa(seconds[len(seconds)-1]) + "\n\n"
}

func readLog(c *Client, query api.LogQuery) (string, error) {
	var texts []string
	err := c.Logs(context.Background(), fleet.ServiceKey{Instance: "i", AppNamespace: "n", Name: "web"}, query, func(lines []fleet.LogLine) error {
		for _, line := range lines {
			texts = append(texts, line.Text)
		}
		return nil
	})
	return strings.Join(texts, " "), err
}

func TestAFollowedLogResumesAfterItsLastWholeEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cut := logEvent(3, 4)
		c, s := scripted(reply(200, logEvent(1, 2, 2)+cut[:len(cut)-20]), away, refusal(fleet.Unavailable), refusal(fleet.Internal),
			reply(200, logEvent(2, 3, 4)+"event: end\ndata: {}\n\n"))
		got, err := readLog(c, api.LogQuery{Follow: true, Tail: 5})
		if want := "1 2 2 Lost Argosy; reconnecting. 2 3 4"; got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		if last := s.asked[4]; !strings.HasSuffix(last, "?after=after-2&follow=true&tail=5") {
			t.Errorf("it resumed with %s", last)
		}
	})
}

func TestAStreamEndsOnWhatAnotherTryCannotMend(t *testing.T) {
	for name, test := range map[string]struct {
		follow bool
		steps  []step
		want   string
	}{
		"a first refusal":  {true, []step{refusal(fleet.Unavailable)}, "No."},
		"a revoked token":  {true, []step{reply(200, logEvent(1)), refusal(fleet.Unauthenticated)}, "No."},
		"a failure event":  {true, []step{reply(200, "event: failure\ndata: {\"code\":\"unavailable\",\"detail\":\"Gone.\"}\n\n")}, "Gone."},
		"no further lines": {false, []step{reply(200, logEvent(1)), reply(200, "")}, "before the log's end"},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := scripted(test.steps...)
			if _, err := readLog(c, api.LogQuery{Follow: test.follow}); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("%s: got %v, want %q", name, err, test.want)
			}
		})
	}
}

func TestWatchWaitsOutAFailureOnlyAfterAnAnswer(t *testing.T) {
	unavailable := fleet.Errorf(fleet.Unavailable, "The database is away.")
	watch := func(t *testing.T, answers ...error) (lost int, err error) {
		c, _ := scripted(refusal(fleet.TooMany))
		err = c.Watch(t.Context(), func() (bool, error) {
			answer := answers[0]
			answers = answers[1:]
			return len(answers) == 0, answer
		}, func(error) { lost++ })
		return lost, err
	}
	synctest.Test(t, func(t *testing.T) {
		if lost, err := watch(t, nil, unavailable, unavailable, nil, unavailable, nil); lost != 2 || err != nil {
			t.Errorf("two outages were told %d times, and it ended with %v", lost, err)
		}
		if _, err := watch(t, unavailable, nil); !errors.Is(err, unavailable) {
			t.Errorf("a first failure gave %v", err)
		}
		if _, err := watch(t, nil, io.ErrClosedPipe, nil); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("the caller's own error gave %v", err)
		}
	})
}

func TestWatchAsksAgainForAStreamThatFailedAtFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := scripted(away, refusal(fleet.Unavailable), refusal(fleet.TooMany))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_ = c.Watch(ctx, func() (bool, error) { return false, nil }, nil)
		synctest.Wait()
		if len(s.asked) != 3 {
			t.Errorf("it asked %d times, and not until the first lasting refusal", len(s.asked))
		}
	})
}

func TestQueriesAndPathsKeepUsersTextAsText(t *testing.T) {
	c, s := scripted(reply(200, `{"items":[],"total":0}`))
	filter := api.ActivityFilter{Filter: fleet.Filter{Label: []string{"a=b&c", "d"}}, Service: "x/y z"}
	filter.Since = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	_, _ = c.ListRuns(t.Context(), filter, 7)
	_ = c.RemoveRule(t.Context(), "../tokens/a?b")
	want := []string{
		"/api/v1/runs?label=a%3Db%26c&label=d&limit=7&service=x%2Fy+z&since=2026-01-02T03%3A04%3A05Z",
		"/api/v1/alert-rules/..%2Ftokens%2Fa%3Fb",
	}
	if !slices.Equal(s.asked, want) {
		t.Errorf("asked %q", s.asked)
	}
}

func TestListsAreReadToTheirEnd(t *testing.T) {
	c, s := scripted(reply(200, `{"items":[{"id":3},{"id":2}],"next":"2"}`), reply(200, `{"items":[{"id":1}]}`))
	if entries, err := c.Audit(t.Context(), api.AuditFilter{}, 0); len(entries) != 3 || err != nil || !strings.Contains(s.asked[1], "after=2") {
		t.Errorf("by cursor: %v, %v, %q", entries, err, s.asked)
	}
	c, s = scripted(reply(200, `{"items":[{"name":"a"},{"name":"b"}],"total":3}`), reply(200, `{"items":[{"name":"c"}],"total":3}`))
	if rows, err := c.ServiceRows(t.Context(), &fleet.Filter{}, ""); len(rows) != 3 || err != nil || !strings.Contains(s.asked[1], "offset=2") {
		t.Errorf("by offset: %v, %v, %q", rows, err, s.asked)
	}
}

func TestADownloadThatBreaksOffIsAnError(t *testing.T) {
	c, _ := scripted(func(*http.Request) (*http.Response, error) {
		body := io.MultiReader(strings.NewReader("id\n1\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	})
	if err := c.ExportRuns(t.Context(), api.ActivityFilter{}, new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), "not whole") {
		t.Errorf("got %v", err)
	}
}
