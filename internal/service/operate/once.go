package operate

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	// repeatWait is how long a repeated request waits for the first one's outcome.
	repeatWait = time.Minute
	repeatPoll = 100 * time.Millisecond
)

// outcome is what a request with an idempotency key came to.
type outcome[Reply any] struct {
	Reply   Reply      `json:"reply"`
	Code    fleet.Code `json:"code,omitzero"`
	Message string     `json:"message,omitzero"`
}

// Once calls act, unless the same actor has already made this request with this idempotency key: then
// it gives that one's outcome, and reports that it is a repeat. A refusal changes nothing, and leaves
// the key free.
func Once[Reply any](ctx context.Context, o *Operator, intent api.Intent, request any, act func() (Reply, error)) (reply Reply, repeat bool, err error) {
	if intent.IdempotencyKey == "" {
		reply, err = act()
		return reply, false, err
	}
	key, asked := digest(intent.Actor, intent.IdempotencyKey), digest(request)
	for began := time.Now(); ; {
		earlier, err := o.store.ClaimRequest(ctx, key, asked)
		switch {
		case err != nil:
			return reply, false, err
		case earlier == nil:
			reply, err = act()
			finishRequest(ctx, o.store, key, reply, err)
			return reply, false, err
		case earlier.Digest != asked:
			return reply, false, fleet.Errorf(fleet.Conflict, "That idempotency key was used for another request. Use a new key for each.")
		case earlier.Outcome != "":
			reply, err = readOutcome[Reply](earlier.Outcome)
			return reply, true, err
		case time.Since(began) > repeatWait || !loop.Sleep(ctx, repeatPoll):
			return reply, true, fleet.Errorf(fleet.Unavailable, "This request was made before, and its outcome is not known. It was not sent again.")
		}
	}
}

func finishRequest[Reply any](ctx context.Context, s Store, key string, reply Reply, failure error) {
	var encoded []byte
	if result := (outcome[Reply]{Reply: reply, Code: fleet.CodeOf(failure)}); fleet.AuditResult(failure) != fleet.AuditRefused {
		if failure != nil {
			result.Message = fleet.PublicMessage(failure)
		}
		encoded, _ = json.Marshal(result, jsontext.AllowInvalidUTF8(true)) // it is a reply of the API's
	}
	if err := s.FinishRequest(context.WithoutCancel(ctx), key, string(encoded)); err != nil {
		slog.Error("Could not record a request's outcome", "error", err)
	}
}

func readOutcome[Reply any](encoded string) (Reply, error) {
	var result outcome[Reply]
	err := json.Unmarshal([]byte(encoded), &result)
	if err == nil && result.Code != "" {
		err = &fleet.Error{Code: result.Code, Message: result.Message}
	}
	return result.Reply, err
}
