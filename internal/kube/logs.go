package kube

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// A quiet log and a dead connection look alike, so a follower starts over after this long.
const logSilence = 2 * time.Minute

// Logs hands each line of one container's log to emit, and returns nil when the log ends or has long
// been quiet. A complaint by Kubernetes, such as a container that has not started, is a notice.
func (c *Client) Logs(parent context.Context, r fleet.LogRequest, emit func(fleet.LogLine) error) error {
	query := url.Values{
		"timestamps": {"true"},
		"container":  {r.Container},
		"follow":     {strconv.FormatBool(r.Follow)},
		"previous":   {strconv.FormatBool(r.Previous)},
	}
	if r.Tail > 0 {
		query.Set("tailLines", strconv.Itoa(r.Tail))
	}
	if !r.Since.IsZero() {
		query.Set("sinceTime", r.Since.UTC().Format(time.RFC3339))
	}
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	silence := time.AfterFunc(logSilence, cancel)
	defer silence.Stop()
	body, err := c.open(ctx, http.MethodGet, podPath(r.Pod)+"/log", query, nil)
	if fleet.CodeOf(err) == fleet.Conflict {
		return emit(fleet.LogLine{Pod: r.Pod.Name, Container: r.Container, Notice: true, Text: err.Error()})
	} else if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewReaderSize(body, 16<<10); ; silence.Reset(logSilence) {
		text, err := readLogLine(lines)
		silence.Stop() // a slow reader is no fault of the cluster
		switch {
		case errors.Is(err, io.EOF), err != nil && r.Follow && ctx.Err() != nil && parent.Err() == nil:
			return nil
		case err != nil:
			return c.unreachable(parent, err)
		}
		if err := emit(logLine(r, text)); err != nil {
			return err
		}
	}
}

// readLogLine keeps only the start of an overlong line, and nothing of one that was cut off.
func readLogLine(r *bufio.Reader) (string, error) {
	const keep = fleet.MaxLogLine + 2*len(time.RFC3339Nano)
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		line = append(line, part[:min(len(part), keep-len(line))]...)
		if errors.Is(err, io.EOF) && len(line) > 0 {
			err = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimRight(string(line), "\r\n"), err
		}
	}
}

func logLine(r fleet.LogRequest, text string) fleet.LogLine {
	line := fleet.LogLine{Pod: r.Pod.Name, Container: r.Container, Text: text, Notice: true}
	stamp, rest, _ := strings.Cut(text, " ")
	if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
		line.Time, line.Text, line.Notice = at.UTC(), rest, false
	}
	if len(line.Text) > fleet.MaxLogLine {
		line.Text, line.Cut = line.Text[:fleet.MaxLogLine], true
	}
	line.Text = strings.ToValidUTF8(line.Text, "\uFFFD")
	return line
}
