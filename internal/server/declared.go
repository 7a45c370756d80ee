package server

import (
	"context"
	"fmt"

	"argosy.example/argosy/internal/config"
	"argosy.example/argosy/internal/connect"
)

func (i *installation) applyFile(ctx context.Context, file *config.File) error {
	if file == nil {
		return i.Connect.ReleaseFile(ctx)
	}
	declared := make([]connect.Declared, len(file.Instances))
	for n, instance := range file.Instances {
		declared[n] = connect.Declared{Settings: instance.Settings(), Credentials: instance.Credentials()}
		if err := i.Connect.Check(&declared[n]); err != nil {
			return fmt.Errorf("%s:%d: %w", i.options.ConfigFile, instance.Line, err)
		}
	}
	return i.Connect.ApplyFile(ctx, declared)
}
