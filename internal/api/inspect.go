package api

import (
	"argosy.example/argosy/internal/fleet"
)

// EventList is a service's Kubernetes events.
type EventList struct {
	Items   []fleet.KubernetesEvent `json:"items" doc:"Warnings first, then the newest."`
	Total   int                     `json:"total"`
	Skipped int                     `json:"skipped" doc:"Resources whose events are left out: those past the first 40, and those that did not answer."`
	Unseen  string                  `json:"unseen,omitzero" doc:"Why only the application's own events are listed, if its resources could not be read."`
}

// ServiceRetention is a service's own setting for retained logs.
type ServiceRetention struct {
	Setting string `json:"setting" enum:"on,off,inherit" doc:"inherit follows the environment."`
}

// EnvironmentRetention is an environment's setting for retained logs.
type EnvironmentRetention struct {
	Enabled bool `json:"enabled"`
}

// ShellMessage is a text message on a shell's WebSocket. Keys and output travel as binary messages.
type ShellMessage struct {
	// Type is "open" or "end" from the server, and "resize" from the client.
	Type      string `json:"type"`
	Pod       string `json:"pod,omitzero"`
	Container string `json:"container,omitzero"`
	Rows      int    `json:"rows,omitzero"`
	Cols      int    `json:"cols,omitzero"`
	// Message says why it ended. Code is set unless the shell simply exited.
	Message string     `json:"message,omitzero"`
	Code    fleet.Code `json:"code,omitzero"`
}

// Refusals say why logs and a shell cannot be had. Each is empty when nothing is known to stand in the way.
type Refusals struct {
	Logs  string `json:"logs,omitzero" doc:"Why logs cannot be read, with the remedy."`
	Shell string `json:"shell,omitzero" doc:"Why no shell can be opened, with the remedy."`
}
