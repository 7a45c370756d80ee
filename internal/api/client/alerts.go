package client

import (
	"context"
	"net/http"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Alerts lists those that are firing.
func (c *Client) Alerts(ctx context.Context) ([]fleet.Alert, error) {
	return Items[fleet.Alert](ctx, c, "/alerts", nil)
}

// AlertConditions lists what a rule can watch for.
func (c *Client) AlertConditions(ctx context.Context) ([]api.AlertCondition, error) {
	return Items[api.AlertCondition](ctx, c, "/alert-conditions", nil)
}

// Rules lists the alert rules.
func (c *Client) Rules(ctx context.Context) ([]fleet.Rule, error) {
	return Items[fleet.Rule](ctx, c, "/alert-rules", nil)
}

// AddRule adds an alert rule.
func (c *Client) AddRule(ctx context.Context, rule fleet.Rule) (fleet.Rule, error) {
	return post[fleet.Rule](ctx, c, "/alert-rules", rule)
}

// UpdateRule changes an alert rule.
func (c *Client) UpdateRule(ctx context.Context, name string, change api.RuleChange) (fleet.Rule, error) {
	return Send[fleet.Rule](ctx, c, http.MethodPatch, itemPath("/alert-rules", name), change)
}

// AddRecommendedRules adds the sensible set.
func (c *Client) AddRecommendedRules(ctx context.Context, r api.RecommendedRules) ([]fleet.Rule, error) {
	return sendForItems[fleet.Rule](ctx, c, http.MethodPost, "/alert-rule-sets", r)
}

// PreviewRule tells how often a rule would have fired last week.
func (c *Client) PreviewRule(ctx context.Context, rule fleet.Rule) (api.AlertPreview, error) {
	return post[api.AlertPreview](ctx, c, "/alert-previews", rule)
}

// TestRule sends each of a rule's receivers a notice now.
func (c *Client) TestRule(ctx context.Context, name string) ([]fleet.Delivery, error) {
	return sendForItems[fleet.Delivery](ctx, c, http.MethodPost, itemPath("/alert-rules", name)+"/test", nil)
}

// RemoveRule removes an alert rule.
func (c *Client) RemoveRule(ctx context.Context, name string) error {
	return c.remove(ctx, itemPath("/alert-rules", name))
}

// Deliveries lists the latest notices.
func (c *Client) Deliveries(ctx context.Context) ([]fleet.Delivery, error) {
	return Items[fleet.Delivery](ctx, c, "/deliveries", nil)
}

// Silences lists those that have not ended.
func (c *Client) Silences(ctx context.Context) ([]fleet.Silence, error) {
	return Items[fleet.Silence](ctx, c, "/silences", nil)
}

// AddSilence silences alerts until a time.
func (c *Client) AddSilence(ctx context.Context, silence fleet.Silence) (fleet.Silence, error) {
	return post[fleet.Silence](ctx, c, "/silences", silence)
}

// RemoveSilence ends one.
func (c *Client) RemoveSilence(ctx context.Context, id string) error {
	return c.remove(ctx, itemPath("/silences", id))
}
