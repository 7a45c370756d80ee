package logs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

// exportState is the id, which no service has, under which the exporter's problem is kept.
const exportState = 0

const lossShownFor = time.Hour

// retryable are the only statuses after which OTLP allows a batch to be sent again.
var retryable = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// An exporter sends stored lines on as OTLP's JSON. The chunks are its queue, so it loses nothing
// to a restart or an outage that is shorter than the retention.
type exporter struct {
	*Archiver
	url    string
	header http.Header
	client *http.Client
	// loss says what the receiver last refused for good, at lostAt.
	loss   string
	lostAt time.Time
}

func newExporter(a *Archiver) (*exporter, error) {
	address, err := url.Parse(strings.TrimSpace(a.options.ExportURL))
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fleet.Errorf(fleet.Invalid, "--otlp-logs-url must be an http or https URL, such as http://collector:4318/v1/logs.")
	}
	if address.Path == "" || address.Path == "/" {
		address.Path = "/v1/logs"
	}
	e := &exporter{Archiver: a, url: address.String(), header: http.Header{"Content-Type": {"application/json"}}, client: &http.Client{
		Timeout: 30 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for pair := range strings.SplitSeq(a.options.ExportHeaders, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, value, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(value))
		name = strings.TrimSpace(name)
		if !found || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fleet.Errorf(fleet.Invalid,
				"Write ARGOSY_OTLP_HEADERS as NAME=VALUE,NAME=VALUE, with %%2C for a comma and %%25 for a percent sign.")
		}
		e.header.Set(name, value)
	}
	return e, nil
}

func (e *exporter) run(ctx context.Context) {
	defer e.client.CloseIdleConnections()
	backoff := loop.NewBackoff(e.interval(1), e.interval(30))
	stored := "not yet"
	loop.Every(ctx, "export logs", e.interval(2), func(ctx context.Context) error {
		for {
			more, err := e.exportPage(ctx)
			var state store.LogState
			if err != nil {
				state.Problem = explain(err)
			} else if time.Since(e.lostAt) < lossShownFor {
				state.Problem = e.loss
			}
			if state.Problem != stored && e.logs.SaveState(ctx, exportState, state) == nil {
				stored = state.Problem
			}
			if err != nil {
				backoff.Wait(ctx)
				return errors.New(state.Problem) // its own words may hold the URL
			}
			backoff.Reset()
			if !more {
				return nil
			}
		}
	})
}

func (e *exporter) exportPage(ctx context.Context) (more bool, err error) {
	chunks, err := e.logs.Unexported(ctx)
	if err != nil {
		return false, err
	}
	for _, chunk := range chunks {
		if err := e.export(ctx, chunk); err != nil {
			return false, err
		}
	}
	return len(chunks) == store.LogPage, nil
}

func (e *exporter) export(ctx context.Context, chunk store.LogChunk) error {
	data, err := e.logs.ChunkData(ctx, chunk.ID)
	if err != nil {
		return err
	}
	var lines []fleet.LogLine
	if readChunk(data, nil, func(at int64, text []byte, flags byte) {
		lines = append(lines, lineOf(at, text, flags))
	}) != nil || len(lines) < chunk.Lines {
		return e.logs.MarkExported(ctx, chunk.ID, chunk.Lines) // dropped or damaged: it must not block the others
	}
	for batch := range slices.Chunk(lines[chunk.Exported:], 2*batchLines) {
		if err := e.post(ctx, e.encode(chunk, batch)); err != nil {
			return err
		}
		chunk.Exported += len(batch)
		if err := e.logs.MarkExported(ctx, chunk.ID, chunk.Exported); err != nil {
			return err
		}
	}
	return nil
}

type object = map[string]any

func attributes(pairs ...string) []object {
	var list []object
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			list = append(list, object{"key": pair[0], "value": object{"stringValue": pair[1]}})
		}
	}
	return list
}

func (e *exporter) encode(chunk store.LogChunk, lines []fleet.LogLine) []byte {
	records := make([]object, len(lines))
	for i, line := range lines {
		records[i] = object{"timeUnixNano": strconv.FormatInt(line.Time.UnixNano(), 10), "body": object{"stringValue": line.Text}}
		if line.Notice {
			records[i]["attributes"] = attributes("argosy.notice", "true")
		}
	}
	s, _ := e.index.ByID(fleet.Everything, chunk.ServiceID)
	resource := attributes("service.name", s.Name, "k8s.cluster.name", s.Cluster, "k8s.namespace.name", s.Destination.Namespace,
		"k8s.pod.name", chunk.Pod, "k8s.container.name", chunk.Container, "argosy.instance", s.Instance, "argosy.app_namespace", s.AppNamespace)
	body, _ := json.Marshal(object{"resourceLogs": []object{{ // only strings, which cannot fail
		"resource": object{"attributes": resource}, "scopeLogs": []object{{"scope": object{"name": "argosy"}, "logRecords": records}},
	}}})
	return body
}

// post never repeats the URL, which may hold a secret.
func (e *exporter) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = e.header.Clone()
	reply, err := e.client.Do(request)
	if err != nil {
		return fleet.Errorf(fleet.Unavailable, "The OTLP receiver cannot be reached: %v. Argosy keeps trying.", errors.Unwrap(err))
	}
	defer reply.Body.Close()
	var answer struct {
		PartialSuccess struct{ RejectedLogRecords json.Number }
	}
	data, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10))
	_ = json.Unmarshal(data, &answer) // an empty answer is a whole success
	rejected, _ := answer.PartialSuccess.RejectedLogRecords.Int64()
	switch status := fmt.Sprint(reply.StatusCode, " ", http.StatusText(reply.StatusCode)); {
	case slices.Contains(retryable, reply.StatusCode):
		return fleet.Errorf(fleet.Unavailable, "The OTLP receiver answered %s. Argosy keeps trying.", status)
	case reply.StatusCode/100 != 2:
		e.noteLoss("answered " + status + " to a batch of lines. Check its log, its URL and its headers.")
	case rejected > 0:
		e.noteLoss(fmt.Sprintf("rejected %d of a batch's lines. Its log says why.", rejected))
	}
	return nil
}

func (e *exporter) noteLoss(what string) {
	e.loss, e.lostAt = "The OTLP receiver "+what+" Those lines are not sent again, and are still retained here.", time.Now()
	slog.Warn(e.loss)
}
