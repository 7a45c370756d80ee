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

func (a *Alerter) wake() {
	select {
	case a.queued <- struct{}{}:
	default:
	}
}

// Deliver sends queued messages until ctx ends: in order for each receiver, and side by side for
// different ones. One replica runs it.
func (a *Alerter) Deliver(ctx context.Context) {
	var sends sync.WaitGroup
	defer sends.Wait()
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	// Only this goroutine frees a message, and before it reads the queue, so none is sent twice.
	sending, done := map[int64]bool{}, make(chan int64)
	for {
		messages, rules := a.waiting(ctx)
		for _, m := range messages {
			wanted := slices.ContainsFunc(rules, func(r fleet.Rule) bool { return r.Name == m.Rule && slices.Contains(r.Receivers, m.Payload.Receiver) })
			if sending[m.ID] || (wanted && time.Now().Before(m.NextAt)) {
				continue
			}
			sending[m.ID] = true
			sends.Go(func() {
				if wanted {
					a.attempt(ctx, &m)
				} else { // or it would hold up the notices of a rule that was added again with a better URL
					m.State, m.Error, m.NextAt = fleet.DeliveryFailed, "Its rule was removed.", time.Time{}
					a.saveDelivery(ctx, &m.Delivery)
				}
				select {
				case done <- m.ID:
				case <-ctx.Done():
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case id := <-done:
			delete(sending, id)
		case <-ticker.C:
		case <-a.queued:
		}
	}
}

// waiting gives each receiver's next message and the rules as they are now, or nothing if either cannot be read.
func (a *Alerter) waiting(ctx context.Context) ([]store.Message, []fleet.Rule) {
	messages, _ := a.store.NextMessages(ctx) // or at the next tick
	if len(messages) == 0 {
		return nil, nil
	}
	rules, err := a.store.Rules(ctx)
	if err != nil {
		return nil, nil
	}
	return messages, rules
}

func (a *Alerter) attempt(ctx context.Context, m *store.Message) {
	// A send that a shutdown cut short might have arrived, and would be repeated.
	err := a.send(context.WithoutCancel(ctx), m.Payload)
	m.Attempts++
	m.State, m.Error, m.NextAt = fleet.DeliverySent, "", time.Time{}
	if err != nil {
		m.State, m.Error = fleet.DeliveryFailed, err.Error()
		hopeless := time.Since(m.CreatedAt) >= giveUpAfter || (errors.As(err, new(refusal)) && m.Attempts >= refusedAttempts)
		if !m.Reminder && !hopeless { // the next reminder replaces this one
			m.State, m.NextAt = fleet.DeliveryQueued, time.Now().UTC().Add(min(time.Second<<min(m.Attempts-1, 6), longestRetry))
		}
	}
	a.saveDelivery(ctx, &m.Delivery)
}

func (a *Alerter) saveDelivery(ctx context.Context, delivery *fleet.Delivery) {
	if err := a.store.SaveDelivery(context.WithoutCancel(ctx), delivery); err != nil {
		slog.Error("Could not record a delivery", "rule", delivery.Rule, "error", err)
		time.Sleep(time.Second)
	}
}

// send words its errors itself: those of net/http repeat the URL, which is a secret.
func (a *Alerter) send(ctx context.Context, parcel store.Payload) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	target, err := url.Parse(parcel.Receiver.URL)
	if err != nil {
		return errors.New("Its URL is not valid.")
	}
	if parcel.Receiver.Kind == "alertmanager" && !strings.HasSuffix(target.Path, "/api/v2/alerts") {
		target = target.JoinPath("api/v2/alerts")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), strings.NewReader(parcel.Body))
	if err != nil {
		return errors.New("Its URL is not valid.")
	}
	request.Header.Set("Content-Type", "application/json")
	if secret := parcel.Receiver.Secret; secret != "" {
		mac := hmac.New(sha256.New, []byte(secret))
		_, _ = io.WriteString(mac, parcel.Body)
		request.Header.Set(SignatureHeader, "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	reply, err := a.web.Do(request)
	if err != nil {
		return sendFailure(ctx, err)
	}
	defer reply.Body.Close()
	switch status := reply.StatusCode; {
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		return refusal{fmt.Errorf("It refused the notice with %d %s. Check its URL, and that it takes this kind and size of body.", status, http.StatusText(status))}
	case status/100 != 2:
		return fmt.Errorf("It answered %d %s. Check its URL and credentials.", status, http.StatusText(status))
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
