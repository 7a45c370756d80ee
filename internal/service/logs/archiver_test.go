package logs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, s *store.Store, now *time.Time) *Archiver {
	t.Helper()
	k, err := Open(t.Context(), s, nil, nil, Options{Now: func() time.Time { return *now }})
	check(t, err)
	t.Cleanup(k.Close)
	return k
}

// search gives the texts with spaces between, and "!" for a notice.
func search(t *testing.T, k *Archiver, q Query) string {
	t.Helper()
	var texts []string
	q.ServiceID = max(1, q.ServiceID)
	check(t, k.Search(t.Context(), q, func(lines []fleet.LogLine) error {
		for _, line := range lines {
			if line.Notice {
				line.Text = "!"
			}
			texts = append(texts, line.Text)
		}
		return nil
	}))
	return strings.Join(texts, " ")
}

func TestRetentionAndTheSizeCap(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		now := noon.AddDate(0, 0, 4)
		k := open(t, s, &now)
		var lines []fleet.LogLine
		for day := range 5 {
			lines = append(lines, fleet.LogLine{Time: noon.AddDate(0, 0, day), Text: fmt.Sprint("day", day)})
		}
		check(t, k.Import(t.Context(), 1, fleet.LogSource{Pod: "p", Container: "c"}, slices.Values(lines)))
		expect := func(stored int64, want string) fleet.LogHolding {
			t.Helper()
			check(t, k.Trim(t.Context()))
			held, err := k.logs.Holdings(t.Context(), 1)
			if got := search(t, k, Query{}); err != nil || got != want || held[1].Lines != stored {
				t.Fatalf("at %s: found %q of %d stored, %v; want %q", now, got, held[1].Lines, err, want)
			}
			return held[1]
		}
		now = noon.AddDate(0, 0, 84)
		expect(5, "day0 day1 day2 day3 day4")
		now = now.Add(time.Second)
		k.options.MaxBytes = expect(4, "day1 day2 day3 day4").Bytes
		expect(4, "day1 day2 day3 day4")
		k.options.MaxBytes--
		expect(3, "! day2 day3 day4")
		if got := search(t, k, Query{Since: noon.AddDate(0, 0, 2)}); got != "day2 day3 day4" {
			t.Errorf("a range after the drop gave %q", got)
		}
		k.freeBytes = func() (int64, bool) { return diskReserve, true }
		expect(3, "! day2 day3 day4")
		k.freeBytes = func() (int64, bool) { return diskReserve - 1, true }
		expect(2, "! day3 day4")
		now = noon.AddDate(0, 0, 89)
		expect(0, "")
	})
}

func TestSearchAgreesWithAPlainScan(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		now := noon
		k, random := open(t, s, &now), rand.New(rand.NewPCG(1, 2))
		var all []fleet.LogLine
		byPod := map[string][]fleet.LogLine{}
		for n := range 1000 { // more chunks than a page holds
			line := fleet.LogLine{Time: noon.Add(time.Duration(n) * 2 * time.Hour), Pod: fmt.Sprint("p", random.IntN(3)), Text: fmt.Sprint("n", n)}
			all, byPod[line.Pod] = append(all, line), append(byPod[line.Pod], line)
		}
		for pod, lines := range byPod {
			check(t, k.Import(t.Context(), 1, fleet.LogSource{Pod: pod, Container: "c"}, slices.Values(lines)))
		}
		check(t, k.Import(t.Context(), 2, fleet.LogSource{Pod: "p1", Container: "c"}, slices.Values(all[:50])))
		for try := range 12 {
			sought := []string{"", "7", "N12"}[try%3]
			q := Query{
				Since: all[random.IntN(100)].Time, Until: all[999-random.IntN(100)].Time, Pod: []string{"", "p1"}[try%2], Tail: []int{0, 5, 700}[try/4],
			}
			q.Filter, _ = NewFilter(sought, "")
			var want []string
			for _, l := range all {
				if !l.Time.Before(q.Since) && l.Time.Before(q.Until) && (q.Pod == "" || q.Pod == l.Pod) &&
					strings.Contains(l.Text, strings.ToLower(sought)) {
					want = append(want, l.Text)
				}
			}
			if q.Tail > 0 {
				want = want[max(0, len(want)-q.Tail):]
			}
			if got := search(t, k, q); got != strings.Join(want, " ") {
				t.Fatalf("%+v: got %s, want %v", q, got, want)
			}
		}
	})
}

// Each log is words such as b2, a line "b" written at second 2. A step is "previous | current",
// read by a new process that knows only what was committed.
func TestResuming(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		now := noon
		k := open(t, s, &now)
		for n, c := range []struct {
			name  string
			steps []string
			want  string
		}{
			{"lines that share a time", []string{"| a1 b2 b2", "| a1 b2 b2 b2 c3", "| a1 b2 b2 b2 c3"}, "a b b b c"},
			{"lines out of order", []string{"| a1 b3", "| a1 b3 c2", "| a1 b3 c2 d2 e4"}, "a b c d e"},
			{"a rotated log", []string{"| a1", "| c3", "| c3 d4"}, "a ! c d"},
			{"a restart", []string{"| a1", "a1 b2 | c3", "a1 b2 | c3 d4"}, "a b c d"},
			{"two restarts", []string{"| a1", "c3 | d4"}, "a ! c d"},
			{"a restart before the first read", []string{"a1 | b2"}, "a b"},
		} {
			key := store.LogStream{ServiceID: int64(n + 1), Pod: "p", Container: "c"}
			for _, step := range c.steps {
				cursors, err := k.logs.Cursors(t.Context(), key.ServiceID, nil)
				check(t, err)
				previous, current, _ := strings.Cut(step, "|")
				st := &containerStream{chunkWriter: &chunkWriter{archiver: k, cursor: append(cursors, store.LogCursor{LogStream: key})[0]}}
				st.source = func(_ context.Context, r fleet.LogRequest, emit func(fleet.LogLine) error) error {
					for word := range strings.FieldsSeq(map[bool]string{true: previous, false: current}[r.Previous]) {
						if err := emit(fleet.LogLine{Text: word[:1], Time: noon.Add(time.Duration(word[1]-'0') * time.Second)}); err != nil {
							return err
						}
					}
					return nil
				}
				_, err = st.attempt(t.Context(), &fleet.Pod{Name: "p", Restarts: len(previous)})
				check(t, err)
				check(t, st.flush(t.Context()))
			}
			got := strings.Fields(search(t, k, Query{ServiceID: key.ServiceID}))
			if c.name == "lines out of order" {
				slices.Sort(got)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s: got %v, want %q", c.name, got, c.want)
			}
		}
	})
}
