package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// An Alertmanager pages again for an alert that it still has, and calls one that it is not reminded of
// resolved. So a silence on an alert that it knows is made there too, and the alert is kept past its end.

// What a message to an Alertmanager may do besides posting alerts.
const (
	addSilence = "add-silence"
	endSilence = "end-silence"
)

const silenceAuthor = "Argosy"

type matcher struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	IsRegex bool   `json:"isRegex"`
}

// silenceMark begins the comment of a silence's copy, by which it is found again.
func silenceMark(rule, id string) string { return fmt.Sprintf("Silence %s of the rule %s.", id, rule) }

func silenceCopy(rule *fleet.Rule, silence *fleet.Silence, now time.Time) string {
	matchers := []matcher{{Name: "alertname", Value: rule.Name}, {Name: "condition", Value: rule.When}}
	for name, value := range silence.Labels() {
		matchers = append(matchers, matcher{Name: name, Value: value})
	}
	body, _ := json.Marshal(map[string]any{ // only strings and times
		"matchers": matchers, "startsAt": now, "endsAt": silence.Until, "createdBy": silenceAuthor,
		"comment": strings.TrimSpace(fmt.Sprintf("%s By %s. %s", silenceMark(rule.Name, silence.ID), silence.Author, silence.Reason)),
	})
	return string(body)
}

func toAlertmanagers(rule *fleet.Rule, action, body, summary string, now time.Time) (messages []store.Message) {
	for i, receiver := range rule.Receivers {
		if receiver.Kind == "alertmanager" {
			m := newMessage(rule, i, body, summary, now)
			m.Payload.Action = action
			messages = append(messages, m)
		}
	}
	return messages
}

// mirrorSilences gives the messages that go before and after a rule's notices, so that its
// Alertmanagers have just the silences that hold its notified alerts.
func (a *Alerter) mirrorSilences(t *tracker, n transitions, now time.Time) (before, after []store.Message) {
	had, has := map[string]bool{}, map[string]bool{}
	var silenced []fleet.Alert
	for _, s := range t.subjects {
		if s.isNotified() {
			had[s.SilencedBy] = true
		}
	}
	for _, s := range t.subjects {
		h, changes := n.held[s]
		switch id := h.silence.ID; {
		case !s.isNotified() || !s.firing:
		case !changes:
			has[s.SilencedBy] = true
		case id != "":
			if !had[id] && !has[id] {
				summary := "Silence " + id + " begins for " + t.rule.Name
				before = append(before, toAlertmanagers(&t.rule, addSilence, silenceCopy(&t.rule, &h.silence, now), summary, now)...)
			}
			has[id], silenced = true, append(silenced, s.under(h))
		}
	}
	before = append(before, a.messages(&t.rule, notice{alerts: silenced, at: now, extension: true})...)
	for id := range had {
		if id != "" && !has[id] {
			after = append(after, toAlertmanagers(&t.rule, endSilence, silenceMark(t.rule.Name, id), "Silence "+id+" ends for "+t.rule.Name, now)...)
		}
	}
	return before, after
}

// sendToAlertmanager takes a URL with or without the path of the alerts.
func (a *Alerter) sendToAlertmanager(ctx context.Context, payload store.Payload) error {
	call := func(method, path, body string, read func(io.Reader) error) error {
		return a.call(ctx, request{payload.Receiver, method, "api/v2/" + path, body, payload.Action != ""}, read)
	}
	switch payload.Action {
	case addSilence:
		return call(http.MethodPost, "silences", payload.Body, nil)
	case "":
		return call(http.MethodPost, "alerts", payload.Body, nil)
	}
	var silences []struct {
		ID, Comment, CreatedBy string
		Status                 struct{ State string }
	}
	err := call(http.MethodGet, "silences", "", func(body io.Reader) error {
		const limit = 32 << 20
		if json.NewDecoder(io.LimitReader(body, limit)).Decode(&silences) != nil {
			return refusal{errors.New("Its list of silences could not be read. End Argosy's silence there by hand.")}
		}
		return nil
	})
	for _, silence := range silences {
		isCopy := silence.CreatedBy == silenceAuthor && strings.HasPrefix(silence.Comment, payload.Body)
		if err == nil && isCopy && silence.Status.State != "expired" && !strings.ContainsAny(silence.ID, "/.") {
			err = call(http.MethodDelete, "silence/"+silence.ID, "", nil)
		}
	}
	return err
}
