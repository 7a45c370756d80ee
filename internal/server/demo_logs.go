package server

import (
	"log/slog"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/demo"
)

// retainDemoLogs turns retained logs on for a few of the demo's services, and gives them a past.
func (i *installation) retainDemoLogs() {
	for _, name := range demo.RetainedServices {
		var service fleet.Service
		err := i.Index.Until(i.ctx, func() (bool, error) {
			found, missing := i.Index.Resolve(fleet.Everything, name, false)
			service = found
			return missing == nil, nil
		})
		if err == nil {
			err = i.Archiver.SetEnvironment(i.ctx, fleet.Everything, service.EnvironmentID, true)
		}
		for source, lines := range demo.PastLogs(name, time.Now()) {
			if err == nil {
				err = i.Archiver.Import(i.ctx, service.ID, source, lines)
			}
		}
		if err != nil && i.ctx.Err() == nil {
			slog.Error("Could not make the demo's retained logs", "error", err)
		}
	}
}
