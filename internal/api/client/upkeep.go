package client

import (
	"context"
	"io"
	"net/http"

	"argosy.example/argosy/internal/api"
)

// Checks has the server check its database, instances and agents.
func (c *Client) Checks(ctx context.Context) ([]api.Check, error) {
	return Items[api.Check](ctx, c, "/checks", nil)
}

// Backup opens a backup of all the server's data.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	return c.Open(ctx, http.MethodGet, "/backup", nil, nil)
}

// LeaveDemo ends the demo.
func (c *Client) LeaveDemo(ctx context.Context) error {
	return c.Do(ctx, http.MethodPost, "/demo/leave", nil, nil, nil)
}
