package client

import (
	"context"
	"net/url"
	"strconv"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// ServicePath is the path of a service, to which a route's own part is added.
func ServicePath(key fleet.ServiceKey) string {
	return "/services/" + url.PathEscape(key.Instance) + "/" + url.PathEscape(key.AppNamespace) + "/" + url.PathEscape(key.Name)
}

// FindService finds the live service that NAME, APP-NAMESPACE/NAME or INSTANCE/APP-NAMESPACE/NAME means.
func (c *Client) FindService(ctx context.Context, ref string) (fleet.Service, error) {
	return Get[fleet.Service](ctx, c, "/services/lookup", url.Values{"ref": {ref}})
}

// FilterQuery gives a filter as the API's parameters.
func FilterQuery(filter *fleet.Filter) url.Values {
	query := url.Values{}
	for dimension, values := range filter.Dimensions() {
		if len(*values) > 0 {
			query[string(dimension)] = *values
		}
	}
	for name, value := range map[string]string{"search": filter.Search, "image": filter.Image} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

// Services reads every service that matches, as T.
func Services[T any](ctx context.Context, c *Client, filter *fleet.Filter, sort string) ([]T, error) {
	return everyService[T](ctx, c, "/services", filter, sort)
}

// ServiceRows reads only what a table shows of them, which keeps a long list quick.
func ServiceRows(ctx context.Context, c *Client, filter *fleet.Filter, sort string) ([]api.ServiceRow, error) {
	return everyService[api.ServiceRow](ctx, c, "/services/rows", filter, sort)
}

func everyService[T any](ctx context.Context, c *Client, path string, filter *fleet.Filter, sort string) ([]T, error) {
	query := FilterQuery(filter)
	query.Set("sort", sort)
	query.Set("limit", strconv.Itoa(api.MaxPage))
	var services []T
	for {
		query.Set("offset", strconv.Itoa(len(services)))
		page, err := Get[api.List[T]](ctx, c, path, query)
		if services = append(services, page.Items...); err != nil || len(page.Items) == 0 || len(services) >= page.Total {
			return services, err
		}
	}
}
