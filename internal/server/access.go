package server

import (
	"context"
	"time"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/config"
)

// AccessOptions are the flags that bear on who may do what.
type AccessOptions struct{}

func (i *installation) joinAccess(adminToken string) { i.Auth = auth.New(i.Store, adminToken) }

func (i *installation) applyAccess(context.Context, *config.File) error { return nil }

func (i *installation) expireAccess(context.Context, time.Time) error { return nil }
