package handler

import (
	"context"
	"net/http"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/fleet"
)

func (s *Server) agentRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "create-agent-token", Pattern: "POST /clusters/{name}/token", Right: admin, Status: http.StatusCreated,
		Summary: "Make a cluster's agent token, which ends the one before"},
		func(ctx context.Context, _ *call, in *NamePath) (api.AgentToken, error) {
			token, err := s.Clusters.NewToken(ctx, in.Name)
			return api.AgentToken{Cluster: in.Name, Token: token}, err
		})
	handleEmpty(s, route{ID: "revoke-agent-token", Pattern: "DELETE /clusters/{name}/token", Right: admin,
		Summary: "Revoke a cluster's agent token, and close its tunnel"},
		func(ctx context.Context, _ *call, in *NamePath) error { return s.Clusters.RevokeToken(ctx, in.Name) })
	handle(s, route{ID: "create-agent-manifest", Pattern: "POST /clusters/{name}/agent-manifest", Right: admin, Status: http.StatusCreated,
		Summary: "Make a new agent token, and the manifest that installs the agent with it"}, s.agentManifest)
	handleRaw(s, route{ID: "open-tunnel", Pattern: "GET /agent", Right: ownCheck,
		Summary: "The WebSocket of 'argosy agent'; it takes a cluster's agent token"},
		"application/octet-stream", func(ctx context.Context, c *call, _ *none) (func(), error) {
			c.Audit.Token = agent.TokenOf(c.Request)
			return s.Clusters.Admit(ctx, c.Writer, c.Request)
		})
	handleRaw(s, route{ID: "forward-to-tunnel", Pattern: "GET /agent/forward", Right: ownCheck,
		Summary: "The WebSocket by which one replica uses another's tunnel"},
		"application/octet-stream", func(ctx context.Context, c *call, _ *none) (func(), error) {
			return s.Clusters.AdmitForward(ctx, c.Writer, c.Request)
		})
}

func (s *Server) agentManifest(ctx context.Context, c *call, in *struct {
	NamePath
	Body api.Install
},
) (api.AgentManifest, error) {
	if err := agent.CheckInstall(&in.Body); err != nil {
		return api.AgentManifest{}, err
	}
	if in.Body.Shell {
		c.Audit.Detail = "with the shell"
	}
	token, err := s.Clusters.NewToken(ctx, in.Name)
	if err != nil {
		return api.AgentManifest{}, err
	}
	manifest, err := agent.Manifest(&in.Body, token)
	return api.AgentManifest{Manifest: manifest, Command: "kubectl apply -f - <<'EOF'\n" + manifest + "EOF\n"}, err
}
