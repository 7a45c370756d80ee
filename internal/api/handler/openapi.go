package handler

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// OpenAPI gives the API's description.
func (s *Server) OpenAPI() ([]byte, error) {
	spec := s.huma.OpenAPI()
	// huma cannot declare an object that may be null.
	if service := spec.Components.Schemas.Map()["Service"]; service.Properties["lastOperation"].Ref != "" {
		service.Properties["lastOperation"] = &huma.Schema{OneOf: []*huma.Schema{service.Properties["lastOperation"], {Type: "null"}}}
	}
	data, err := json.MarshalIndent(spec, "", "  ")
	return append(data, '\n'), err
}

func (s *Server) openAPIRoutes() {
	describe := sync.OnceValues(func() ([]byte, error) { return New(Deps{}).OpenAPI() })
	handleRaw(s, route{ID: "get-openapi", Pattern: "GET /openapi.json", Right: anyCaller,
		Summary: "Get this description of the API"}, "application/json",
		func(_ context.Context, c *call, _ *none) (func(), error) {
			data, err := describe()
			return func() { _, _ = c.Writer.Write(data) }, err
		})
}
