package server

import (
	"context"
	"io"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/server/doctor"
)

// Ready is for handler.Upkeep.
func (i *installation) Ready(ctx context.Context) error { return i.Store.Ping(ctx) }

// Checks is for handler.Upkeep.
func (i *installation) Checks(ctx context.Context) []api.Check {
	return doctor.Doctor{Store: i.Store, Index: i.Index, Registry: i.Registry, Clusters: i.Clusters}.Run(ctx)
}

// Backup is for handler.Upkeep.
func (i *installation) Backup(ctx context.Context, out io.Writer) error {
	_, err := i.Store.Backup(ctx, out)
	return err
}
