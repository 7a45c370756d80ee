package sim

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// A snapshot is an application's JSON at one moment, to be written without the lock.
type snapshot struct {
	encoded []byte
	crowd   int
}

func (e *entry) snapshot() snapshot { return snapshot{e.encoded, e.crowd} }

func (s snapshot) appendTo(buffer []byte) []byte {
	if s.encoded == nil {
		return appendCrowd(buffer, s.crowd)
	}
	return append(buffer, s.encoded...)
}

// cachedList is the latest gzipped list, so that a crowd is compressed only once.
type cachedList struct {
	key  string
	body []byte
}

func (s *Server) visible(e *entry, who caller, q url.Values) bool {
	projects := slices.Concat(q["projects"], q["project"])
	return (q.Get("name") == "" || q.Get("name") == e.name) &&
		(q.Get("appNamespace") == "" || q.Get("appNamespace") == e.namespace) &&
		(len(projects) == 0 || slices.Contains(projects, e.project)) &&
		s.allowed(who, "applications", "get", e.rbacName())
}

func (s *Server) snapshots(who caller, q url.Values) (items []snapshot) {
	for _, e := range s.sorted() {
		if s.visible(e, who, q) {
			items = append(items, e.snapshot())
		}
	}
	return items
}

func (s *Server) listApplications(w http.ResponseWriter, r *http.Request) {
	var (
		items        []snapshot
		version, key string
		cached       []byte
	)
	q := r.URL.Query()
	err := s.asCaller(r, func(who caller) error {
		items, version = s.snapshots(who, q), itoa(s.version)
		key = version + " " + who.account + " " + r.URL.RawQuery
		if s.listCache.key == key {
			cached = s.listCache.body
		}
		return nil
	})
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		writeList(w, items, version, q.Get("fields"))
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	if cached != nil {
		_, _ = w.Write(cached)
		return
	}
	var kept bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(io.MultiWriter(&kept, w), gzip.BestSpeed)
	writeList(zipper, items, version, q.Get("fields"))
	if zipper.Close() == nil {
		defer s.lock()()
		s.listCache = cachedList{key, kept.Bytes()}
	}
}

func writeList(w io.Writer, items []snapshot, version, fields string) {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(`{"metadata":{"resourceVersion":"` + version + `"},"items":`)
	separator, end := byte('['), "null}"
	var buffer []byte
	for _, item := range items {
		buffer = item.appendTo(buffer[:0])
		if fields != "" {
			buffer = pickFields(buffer, fields)
		}
		_ = out.WriteByte(separator)
		if _, err := out.Write(buffer); err != nil {
			return
		}
		separator, end = ',', "]}"
	}
	_, _ = out.WriteString(end)
	_ = out.Flush()
}

// listFields is all that ?fields= can select: no history, uid or resourceVersion.
var listFields = strings.Fields(`metadata.name metadata.namespace metadata.annotations metadata.labels
	metadata.creationTimestamp metadata.deletionTimestamp spec spec.destination spec.project spec.source spec.sources
	spec.sourceHydrator spec.syncPolicy status.sourceHydrator status.summary status.sync.status status.sync.revision
	status.health status.operationState.startedAt status.operationState.finishedAt status.resources operation.sync
	status.operationState.phase status.operationState.operation.sync`)

func pickFields(encoded []byte, fields string) []byte {
	app := object{}
	if strings.Contains(fields, "status") || strings.Contains(fields, "operation") || strings.HasPrefix(fields, "-") {
		_ = json.Unmarshal(encoded, &app)
	} else { // the status is most of an application, and slow to decode
		var head struct{ Metadata, Spec object }
		_ = json.Unmarshal(encoded, &head)
		app["metadata"], app["spec"] = head.Metadata, head.Spec
	}
	fields, exclude := strings.CutPrefix(fields, "-")
	asked, picked := strings.Split(fields, ","), object{}
	for _, field := range listFields {
		path := strings.Split(field, ".")
		parents, name := path[:len(path)-1], path[len(path)-1]
		if value, ok := at(app, parents...)[name]; ok && slices.Contains(asked, "items."+field) != exclude {
			at(picked, parents...)[name] = value
		}
	}
	return encode(picked)
}

func (s *Server) getApplication(r *http.Request, who caller) (any, error) {
	e, err := s.readable(r, who)
	if err != nil {
		return nil, err
	}
	if r.URL.Query().Get("refresh") != "" {
		s.reconcile(e)
	}
	if !bytes.Equal(e.encoded, encode(e.app)) {
		return json.RawMessage(e.encoded), nil // It came as raw JSON.
	}
	// Only a single application's resources carry their health.
	app := clone(*e.app)
	for i, status := range app.Status.Resources {
		app.Status.Resources[i].Health = &Health{Status: "Missing"}
		if live := e.live[resourceKey{status.Group, status.Version, status.Kind, status.Namespace, status.Name}]; live != nil {
			app.Status.Resources[i].Health = live.health()
		}
	}
	return app, nil
}
