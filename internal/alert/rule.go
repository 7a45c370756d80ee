// Package alert watches the fleet for the conditions that rules name, and tells their receivers
// once when each starts and once when it ends.
package alert

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// Rule is a condition, how long it must hold, where, and who is told.
type Rule struct {
	Name       string           `json:"name"`
	When       string           `json:"when" doc:"A condition, as /alert-conditions lists them."`
	ForSeconds int64            `json:"forSeconds" required:"false" minimum:"0" maximum:"31536000" doc:"How long it must hold first. For heartbeat, how often it is sent."`
	Filter     index.Filter     `json:"filter" required:"false" doc:"Its scope. Conditions about instances and clusters use only instance and cluster."`
	Receivers  []fleet.Receiver `json:"receivers" required:"false" maxItems:"10"`
	CreatedAt  time.Time        `json:"createdAt" required:"false" readOnly:"true"`
	FromFile   bool             `json:"fromFile" required:"false" readOnly:"true" doc:"It is declared in the config file, and can be changed only there."`
}

func (r *Rule) duration() time.Duration { return time.Duration(r.ForSeconds) * time.Second }

// Normalize tidies a rule, and refuses one that cannot work.
func (r *Rule) Normalize() error {
	r.Name, r.When = strings.TrimSpace(r.Name), strings.ToLower(strings.TrimSpace(r.When))
	if err := fleet.CheckName("an alert rule", r.Name); err != nil {
		return err
	}
	if err := CheckCondition(r.When); err != nil {
		return err
	}
	for i := range r.Receivers {
		receiver := &r.Receivers[i]
		receiver.URL = strings.TrimSpace(receiver.URL)
		if parsed, err := url.Parse(receiver.URL); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
			return fleet.Errorf(fleet.Invalid, "The URL of the %s must start with http:// or https:// and name a host.", receiver.Kind)
		}
	}
	return r.Filter.Check()
}

// redacted is the rule as it may be shown.
func (r Rule) redacted() Rule {
	r.Receivers = slices.Clone(r.Receivers)
	for i := range r.Receivers {
		if r.Receivers[i].URL = fleet.Redacted; r.Receivers[i].Secret != "" {
			r.Receivers[i].Secret = fleet.Redacted
		}
	}
	return r
}

// Silence keeps new alerts from being sent until it ends. One that still holds then is sent.
type Silence struct {
	ID      string    `json:"id" required:"false" readOnly:"true"`
	Rule    string    `json:"rule,omitzero" doc:"Only this rule's alerts."`
	Subject string    `json:"subject,omitzero" maxLength:"700" doc:"Only those about this service, instance or cluster."`
	Reason  string    `json:"reason,omitzero" maxLength:"1000"`
	Until   time.Time `json:"until"`
	Author  string    `json:"author" required:"false" readOnly:"true"`
}

func (s *Silence) covers(alert *fleet.Alert, now time.Time) bool {
	return now.Before(s.Until) && (s.Rule == "" || s.Rule == alert.Rule) && (s.Subject == "" || s.Subject == alert.Subject)
}
