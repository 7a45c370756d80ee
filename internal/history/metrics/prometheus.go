package metrics

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"argosy.example/argosy/internal/fleet"
)

// No label names a service, so the series grow only with instances, clusters and rules.
var (
	servicesGauge = prometheus.NewDesc("argosy_services", "Services by status.", []string{"argocd", "environment_type", "status"}, nil)
	healthGauge   = prometheus.NewDesc("argosy_services_by_health", "Services by Argo CD's health.", []string{"argocd", "health"}, nil)
	pausedGauge   = prometheus.NewDesc("argosy_services_paused", "Services whose auto-sync was paused through Argosy.",
		[]string{"argocd"}, nil)
	upGauge   = prometheus.NewDesc("argosy_instance_up", "1 while the instance's services are current.", []string{"argocd"}, nil)
	seenGauge = prometheus.NewDesc("argosy_instance_seen_timestamp_seconds",
		"When its services were last known to be current.", []string{"argocd"}, nil)
	expiryGauge   = prometheus.NewDesc("argosy_instance_token_expiry_timestamp_seconds", "When its token expires.", []string{"argocd"}, nil)
	agentGauge    = prometheus.NewDesc("argosy_agent_up", "1 while the cluster's agent is connected.", []string{"cluster"}, nil)
	firingGauge   = prometheus.NewDesc("argosy_alerts_firing", "Alerts that are firing.", []string{"rule"}, nil)
	waitingGauge  = prometheus.NewDesc("argosy_receivers_waiting", "Receivers with a notice that has not been delivered.", nil, nil)
	lostGauge     = prometheus.NewDesc("argosy_notices_lost", "Notices of the last two days that were given up.", nil, nil)
	problemsGauge = prometheus.NewDesc("argosy_problems", "Services that are failing or stuck.", []string{"argocd", "environment_type", "state"}, nil)
	delayGauge    = prometheus.NewDesc("argosy_look_delay_seconds",
		"How late the bound on requests makes the look at a service that may have a problem.", []string{"argocd"}, nil)
)

var healthWords = []string{fleet.Healthy, fleet.Progressing, fleet.Degraded, fleet.Suspended, fleet.Missing}

// Handler serves the fleet's figures and the process's own, for Prometheus.
func (r *Reporter) Handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gauges{r})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type gauges struct{ *Reporter }

// Describe says nothing, which leaves the series to Collect.
func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(metrics chan<- prometheus.Metric) {
	type series struct {
		gauge  *prometheus.Desc
		labels [3]string
		count  int
	}
	values := map[series]float64{}
	add := func(gauge *prometheus.Desc, value float64, labels ...string) {
		key := series{gauge: gauge, count: len(labels)}
		copy(key.labels[:], labels)
		values[key] += value
	}
	oneIf := func(condition bool) float64 { return map[bool]float64{true: 1}[condition] }
	for _, instance := range g.index.Instances(fleet.Everything) {
		add(upGauge, oneIf(instance.State == fleet.Connected && !instance.Stale), instance.Name)
		add(pausedGauge, 0, instance.Name)
		if !instance.SeenAt.IsZero() {
			add(seenGauge, float64(instance.SeenAt.Unix()), instance.Name)
		}
		if instance.TokenExpiresAt != nil {
			add(expiryGauge, float64(instance.TokenExpiresAt.Unix()), instance.Name)
		}
		for _, state := range []fleet.ProblemState{fleet.ProblemFailing, fleet.ProblemStuck} {
			add(problemsGauge, 0, instance.Name, fleet.TypeProduction, string(state))
			add(problemsGauge, 0, instance.Name, fleet.TypeStaging, string(state))
		}
		for _, status := range fleet.Statuses {
			add(servicesGauge, 0, instance.Name, fleet.TypeProduction, string(status))
			add(servicesGauge, 0, instance.Name, fleet.TypeStaging, string(status))
		}
	}
	for _, s := range g.index.Select(fleet.Everything, &fleet.Filter{}) {
		health := s.Health
		if !slices.Contains(healthWords, health) {
			health = fleet.Unknown
		}
		add(servicesGauge, 1, s.Instance, s.EnvironmentType, string(s.Status))
		if s.Problem != nil {
			add(problemsGauge, 1, s.Instance, s.EnvironmentType, string(s.Problem.State))
		}
		add(healthGauge, 1, s.Instance, health)
		add(pausedGauge, oneIf(s.Pause != nil), s.Instance)
	}
	for _, cluster := range g.index.Clusters(fleet.Everything) {
		if cluster.Agent != nil {
			add(agentGauge, oneIf(cluster.Agent.State == fleet.AgentConnected), cluster.Name)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// While the database is away, its series are missing rather than zero.
	alerts, _ := g.store.Alerts(ctx)
	for _, alert := range alerts {
		add(firingGauge, 1, alert.Rule)
	}
	if waiting, err := g.store.NextMessages(ctx); err == nil {
		add(waitingGauge, float64(len(waiting)))
	}
	if unsent, err := g.store.UnsentDeliveries(ctx, time.Now()); err == nil {
		add(lostGauge, float64(fleet.TroubleOf(unsent).Lost))
	}
	delays, _ := g.store.LookDelays(ctx)
	for _, delay := range delays {
		add(delayGauge, float64(delay.Seconds), delay.Instance)
	}
	for key, value := range values {
		metrics <- prometheus.MustNewConstMetric(key.gauge, prometheus.GaugeValue, value, key.labels[:key.count]...)
	}
}
