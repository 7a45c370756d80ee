package alert

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

// Sources are what alerts need from the rest of the server.
type Sources struct {
	// PublicURL is where people find the console.
	PublicURL string
	Diagnose  func(context.Context, fleet.Service) (fleet.Finding, error)
}

// Alerter is safe for concurrent use.
type Alerter struct {
	Sources
	store  *store.Store
	index  *index.Index
	web    *http.Client
	queued chan struct{}
}

// New makes an alerter.
func New(s *store.Store, x *index.Index, sources Sources) *Alerter {
	return &Alerter{Sources: sources, store: s, index: x, queued: make(chan struct{}, 1), web: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// AddRule saves a rule, and returns it as it may be shown.
func (a *Alerter) AddRule(ctx context.Context, rule fleet.Rule) (fleet.Rule, error) {
	if err := NormalizeRule(&rule); err != nil {
		return fleet.Rule{}, err
	}
	rule.CreatedAt, rule.FromFile = time.Now().UTC(), false
	return rule.Redacted(), a.store.AddRule(ctx, &rule)
}

// AddRecommended adds the sensible set, each rule named for its condition, but for those whose name is taken.
func (a *Alerter) AddRecommended(ctx context.Context, filter fleet.Filter, receivers []fleet.Receiver) (added []fleet.Rule, err error) {
	for _, condition := range Conditions {
		if !condition.Recommended {
			continue
		}
		rule, err := a.AddRule(ctx, fleet.Rule{Name: condition.Name, When: condition.Name, ForSeconds: condition.ForSeconds, Filter: filter, Receivers: receivers})
		if err == nil {
			added = append(added, rule)
		} else if fleet.CodeOf(err) != fleet.Conflict {
			return added, err
		}
	}
	return added, nil
}

// Rules lists the rules as they may be shown.
func (a *Alerter) Rules(ctx context.Context) ([]fleet.Rule, error) {
	rules, err := a.store.Rules(ctx)
	for i := range rules {
		rules[i] = rules[i].Redacted()
	}
	return rules, err
}

func (a *Alerter) rule(ctx context.Context, name string) (*fleet.Rule, error) {
	rules, err := a.store.Rules(ctx)
	if i := slices.IndexFunc(rules, func(r fleet.Rule) bool { return r.Name == name }); i >= 0 {
		return &rules[i], err
	}
	return nil, cmp.Or(err, store.NoSuchRule(name))
}

// Test sends each of a rule's receivers a notice now, and tells how that went.
func (a *Alerter) Test(ctx context.Context, name string) ([]fleet.Delivery, error) {
	rule, err := a.rule(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(rule.Receivers) == 0 {
		return nil, fleet.Errorf(fleet.Conflict, "The rule %s has no receiver to test.", name)
	}
	now := time.Now().UTC()
	var deliveries []fleet.Delivery
	for _, m := range a.messages(rule, notice{at: now, alerts: []fleet.Alert{{
		Rule: name, Subject: "a test", Since: now, Labels: rule.Labels("service", "argosy-test", "test", "true"),
		Annotations: map[string]string{"summary": "This is a test. Nothing is wrong.", "link": a.PublicURL + "/alerts"},
	}}}) {
		m.State, m.Attempts = fleet.DeliverySent, 1
		if err := a.send(ctx, m.Payload); err != nil {
			m.State, m.Error = fleet.DeliveryFailed, err.Error()
		}
		deliveries = append(deliveries, m.Delivery)
	}
	return deliveries, nil
}

// Firing lists the alerts within a scope. Those about instances and clusters take one with no limit.
func (a *Alerter) Firing(ctx context.Context, scope fleet.Scope) ([]fleet.Alert, error) {
	alerts, err := a.store.Alerts(ctx)
	return slices.DeleteFunc(alerts, func(alert fleet.Alert) bool {
		_, visible := a.index.ByID(scope, alert.ServiceID)
		return !visible && !scope.All()
	}), err
}

// AddSilence saves a silence. A limited scope may silence only one of its own services at a time.
func (a *Alerter) AddSilence(ctx context.Context, scope fleet.Scope, silence fleet.Silence) (fleet.Silence, error) {
	if !silence.Until.After(time.Now()) {
		return silence, fleet.Errorf(fleet.Invalid, "A silence must end in the future.")
	}
	if silence.Rule != "" {
		if _, err := a.rule(ctx, silence.Rule); err != nil {
			return silence, err
		}
	}
	// An instance or a cluster is "instance NAME" or "cluster NAME", and no service has a space.
	if silence.Subject = strings.TrimSpace(silence.Subject); silence.Subject != "" && !strings.Contains(silence.Subject, " ") {
		service, err := a.index.Resolve(scope, silence.Subject, false)
		if err != nil {
			return silence, err
		}
		silence.Subject = service.String()
	} else if !scope.All() {
		return silence, fleet.Errorf(fleet.Forbidden, "Your rights are limited, so name the service to silence.")
	} else if silence.Subject != "" {
		subject, err := a.instanceOrCluster(silence.Subject)
		if err != nil {
			return silence, err
		}
		silence.Subject = subject
	}
	silence.ID = strings.ToLower(rand.Text()[:12])
	return silence, a.store.AddSilence(ctx, &silence)
}

// instanceOrCluster spells a subject as alerts do, and refuses one that would silence nothing.
func (a *Alerter) instanceOrCluster(typed string) (string, error) {
	var subjects []string
	for _, instance := range a.index.Instances(fleet.Everything) {
		subjects = append(subjects, "instance "+instance.Name)
	}
	for _, cluster := range a.index.Clusters(fleet.Everything) {
		subjects = append(subjects, "cluster "+cluster.Name)
	}
	typed = strings.Join(strings.Fields(typed), " ")
	if i := slices.IndexFunc(subjects, func(subject string) bool { return strings.EqualFold(subject, typed) }); i >= 0 {
		return subjects[i], nil
	}
	return "", fleet.Errorf(fleet.NotFound, "There is no %q to silence. Name a service, 'instance NAME' or 'cluster NAME'.", typed)
}

// Silences lists those within a scope that have not ended.
func (a *Alerter) Silences(ctx context.Context, scope fleet.Scope) ([]fleet.Silence, error) {
	silences, err := a.store.Silences(ctx, time.Now())
	return slices.DeleteFunc(silences, func(silence fleet.Silence) bool {
		if scope.All() {
			return false
		}
		_, hidden := a.index.Resolve(scope, silence.Subject, true)
		return hidden != nil
	}), err
}

// RemoveSilence ends a silence within a scope.
func (a *Alerter) RemoveSilence(ctx context.Context, scope fleet.Scope, id string) error {
	silences, err := a.Silences(ctx, scope)
	if err == nil && !slices.ContainsFunc(silences, func(s fleet.Silence) bool { return s.ID == id }) {
		err = fleet.Errorf(fleet.NotFound, "There is no silence %q. 'argosy silence list' shows them.", id)
	}
	if err != nil {
		return err
	}
	return a.store.RemoveSilence(ctx, id)
}
