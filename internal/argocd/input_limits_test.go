package argocd

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"argosy.example/argosy/internal/lib/text/texttest"
)

func TestATokenFileHoweverSaved(t *testing.T) {
	texttest.EachForm(t, "token", "a.b-c\n", func(t *testing.T, path string) {
		if token, err := (&tokenSource{path: path}).get(); token != "a.b-c" || err != nil {
			t.Errorf("got %q, %v", token, err)
		}
	})
}

func TestRepliesAndEventsPastTheirLimitsAreRefused(t *testing.T) {
	endless := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		piece := []byte(strings.Repeat("x", 1<<20))
		for _, err := io.WriteString(w, `{"x":"`); err == nil; {
			_, err = w.Write(piece)
		}
	})
	announced := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(MaxReply+1))
	})
	_, getErr := endless.Get(t.Context(), web, RefreshNone)
	_, listErr := endless.List(t.Context(), nil)
	_, replyErr := announced.Clusters(t.Context())
	for err, limit := range map[error]string{getErr: "16", listErr: "16", endless.Watch(t.Context(), func() {}, nil): "16", replyErr: "256"} {
		if err == nil || !strings.Contains(err.Error(), "limit of "+limit+" MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func framesOf(stream io.Reader) (results []string, err error) {
	err = readFrames(context.Background(), &Client{token: &tokenSource{}}, &http.Response{}, stream, func() {}, func(result string) error {
		results = append(results, result)
		return nil
	})
	return results, err
}

func FuzzStreamFraming(f *testing.F) {
	f.Add("a\x00data: b\n\n\x00:", byte(0), uint16(20))
	f.Add("{\"result\":\"x\"}\r\n\x00data:{\"error\":{\"message\":\"no\"}}", byte(3), uint16(40))
	f.Fuzz(func(t *testing.T, content string, style byte, cut uint16) {
		_, _ = framesOf(strings.NewReader(content)) // anything at all may come
		want, stream := strings.Split(strings.ToValidUTF8(content, "?"), "\x00"), ""
		framing := [][2]string{{"", "\n"}, {"data: ", " \n\n\n"}, {":\nevent: message\r\nid: 1\r\ndata:", "\r\n\r\n"}, {"\n", "\r\n"}}[style%4]
		for _, result := range want {
			frame, _ := json.Marshal(map[string]string{"result": result})
			stream += framing[0] + string(frame) + framing[1]
		}
		if got, err := framesOf(iotest.HalfReader(strings.NewReader(stream))); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
		if got, _ := framesOf(strings.NewReader(stream[:int(cut)%len(stream)])); !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("cut off, it gave %q", got)
		}
	})
}

// Only a whole list may remove a service, so nothing that is not one may read as one.
func FuzzList(f *testing.F) {
	f.Add(`{"metadata":{"resourceVersion":"3"},"items":[{"metadata":{"name":"a"},"spec":{"sources":7}},{"status":{"history":[{"revisions":["x"]}]}}]}`)
	f.Add(`{"items":null} x`)
	f.Fuzz(func(t *testing.T, body string) {
		count := 0
		_, err := decodeList(strings.NewReader(body), func(a *application, readable bool) error {
			count++
			if readable {
				new(Client).translate(a)
			}
			return nil
		})
		var list map[string]json.RawMessage
		var items []json.RawMessage
		if err == nil && (json.Unmarshal([]byte(body), &list) != nil || json.Unmarshal(list["items"], &items) != nil || count < len(items)) {
			t.Errorf("it read as a list of %d", count)
		}
	})
}
