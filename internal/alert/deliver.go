package alert

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

const (
	sendTimeout  = 10 * time.Second
	longestRetry = time.Minute
	giveUpAfter  = 24 * time.Hour
	// refusedAttempts is how often a message is tried when the receiver objects to the message itself.
	refusedAttempts = 3
	// SignatureHeader holds "sha256=" and the HMAC of the body, when the webhook has a secret.
	SignatureHeader = "X-Argosy-Signature"
)

// refusal is an answer that finds fault with one message, and says nothing of the next.
type refusal struct{ error }

// Deliver sends queued messages until ctx ends: in order for each receiver, and side by side for
// different ones. One replica runs it.
func (a *Alerter) Deliver(ctx context.Context) {
	d := &dispatcher{Alerter: a}
	defer d.sends.Wait()
	loop.Periodic{Task: "read the queue of notices", Interval: time.Second, Wake: a.queued}.Run(ctx, d.dispatch)
}

// A dispatcher starts the sending of each receiver's next message, and knows which are under way.
type dispatcher struct {
	*Alerter
	sends sync.WaitGroup

	mu      sync.Mutex
	sending []int64
}

func (d *dispatcher) dispatch(ctx context.Context) error {
	// A send that ends while the queue is being read may still show as queued, so these are noted first.
	d.mu.Lock()
	underWay := slices.Clone(d.sending)
	d.mu.Unlock()
	messages, unread := d.store.NextMessages(ctx)
	if len(messages) == 0 {
		return unread
	}
	rules, err := d.store.Rules(ctx)
	if err != nil {
		return err
	}
	for _, m := range messages {
		wanted := slices.ContainsFunc(rules, func(r fleet.Rule) bool {
			return r.Name == m.Rule && slices.Contains(r.Receivers, m.Payload.Receiver)
		})
		if !slices.Contains(underWay, m.ID) && (!wanted || isDue(&m, d.now())) {
			d.start(ctx, &m, wanted)
		}
	}
	return unread
}

// isDue takes a retry that is further off than any can be for one from before the clock was set back.
func isDue(m *store.Message, now time.Time) bool {
	wait := m.NextAt.Sub(now)
	return wait <= 0 || wait > longestRetry
}

func (d *dispatcher) start(ctx context.Context, m *store.Message, wanted bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sending = append(d.sending, m.ID)
	d.sends.Go(func() {
		if wanted {
			d.attempt(ctx, m)
		} else { // or it would hold up the notices of a rule that was added again with a better URL
			m.State, m.Error, m.NextAt = fleet.DeliveryFailed, "Its rule or its receiver was removed.", time.Time{}
			m.Withdrawn, m.Subjects = true, nil
			d.saveDelivery(ctx, &m.Delivery)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.sending = slices.DeleteFunc(d.sending, func(id int64) bool { return id == m.ID })
		loop.Signal(d.queued)
	})
}

func (a *Alerter) attempt(ctx context.Context, m *store.Message) {
	// A send that a shutdown cut short might have arrived, and would be repeated.
	err := a.send(context.WithoutCancel(ctx), m.Payload)
	m.Attempts++
	m.State, m.Error, m.NextAt = fleet.DeliverySent, "", time.Time{}
	if err != nil {
		m.State, m.Error = fleet.DeliveryFailed, err.Error()
		giveUp := a.now().Sub(m.CreatedAt) >= giveUpAfter || (errors.As(err, new(refusal)) && m.Attempts >= refusedAttempts)
		if !m.Reminder && !giveUp { // the next reminder replaces this one
			m.State = fleet.DeliveryQueued
			m.NextAt = a.now().UTC().Add(loop.Delay(time.Second, longestRetry, m.Attempts))
		} else if !m.Reminder {
			slog.Error("A notice was lost", "rule", m.Rule, "receiver", m.Receiver, "notice", m.Summary, "error", m.Error)
		}
	} else {
		m.Subjects = nil
	}
	a.saveDelivery(ctx, &m.Delivery)
}

func (a *Alerter) saveDelivery(ctx context.Context, delivery *fleet.Delivery) {
	if err := a.store.SaveDelivery(context.WithoutCancel(ctx), delivery); err != nil {
		slog.Error("Could not record a delivery", "rule", delivery.Rule, "error", err)
		loop.Sleep(ctx, time.Second) // it is still queued, and would be sent again at once
	}
}

func (a *Alerter) send(ctx context.Context, payload store.Payload) error {
	if payload.Receiver.Kind == "alertmanager" {
		return a.sendToAlertmanager(ctx, payload)
	}
	return a.call(ctx, request{receiver: payload.Receiver, method: http.MethodPost, body: payload.Body}, nil)
}

// A request is one call to a receiver, at a path below its URL if there is one.
type request struct {
	receiver           fleet.Receiver
	method, path, body string
	// optional marks one that must not hold up notices, if the receiver does not allow it.
	optional bool
}

// call words its errors itself: those of net/http repeat the URL, which is a secret.
func (a *Alerter) call(ctx context.Context, r request, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	target, err := url.Parse(r.receiver.URL)
	if err != nil {
		return errors.New("Its URL is not valid.")
	}
	if r.path != "" {
		target.Path, target.RawPath = strings.TrimSuffix(target.Path, "/api/v2/alerts"), ""
		target = target.JoinPath(r.path)
	}
	request, err := http.NewRequestWithContext(ctx, r.method, target.String(), strings.NewReader(r.body))
	if err != nil {
		return errors.New("Its URL is not valid.")
	}
	request.Header.Set("Content-Type", "application/json")
	if secret := r.receiver.Secret; secret != "" {
		mac := hmac.New(sha256.New, []byte(secret))
		_, _ = io.WriteString(mac, r.body)
		request.Header.Set(SignatureHeader, "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	reply, err := a.web.Do(request)
	if err != nil {
		return sendFailure(ctx, err)
	}
	defer reply.Body.Close()
	switch status := reply.StatusCode; {
	case r.optional && status/100 != 2:
		return refusal{fmt.Errorf("It answered %d %s about a silence. Let Argosy use its /api/v2/silences.", status, http.StatusText(status))}
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		return refusal{fmt.Errorf("It refused the notice with %d %s. Check its URL, and that it takes this kind and size of body.",
			status, http.StatusText(status))}
	case status/100 != 2:
		return fmt.Errorf("It answered %d %s. Check its URL and credentials.", status, http.StatusText(status))
	case read != nil:
		return read(reply.Body)
	}
	return nil
}

func sendFailure(ctx context.Context, err error) error {
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("It did not answer within %s.", sendTimeout)
	case isDNS:
		return errors.New("Its host name does not resolve.")
	case isCertificate:
		return errors.New("Its certificate is not trusted.")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("It refused the connection. Check that it is running.")
	}
	return errors.New("The connection to it failed.")
}
