package server

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"argosy.example/argosy/internal/server/config"
)

// openReal opens the user's own data, with the instances that the config file and the environment name.
func (s *Server) openReal(ctx context.Context) (*installation, error) {
	var file *config.File
	if path := s.options.ConfigFile; path != "" {
		var err error
		if file, err = config.Load(path, s.options.LookupEnv); err != nil {
			return nil, err
		}
		for _, note := range file.Notes {
			slog.Warn(note)
		}
	}
	where, err := s.options.Store()
	if err != nil {
		return nil, err
	}
	i, err := openInstallation(ctx, &s.options, where, s.adminToken)
	if err != nil {
		return nil, err
	}
	err = i.applyFile(ctx, file)
	if err == nil {
		err = i.applyEnvironment(ctx)
	}
	if err == nil {
		err = i.applyAccess(ctx, file)
	}
	if err != nil {
		i.close()
		return nil, err
	}
	i.start()
	return i, nil
}

// applyEnvironment connects the server that the argocd program would.
func (i *installation) applyEnvironment(ctx context.Context) error {
	address, token := i.options.getenv("ARGOCD_SERVER"), i.options.getenv("ARGOCD_AUTH_TOKEN")
	if address == "" || token == "" {
		return nil
	}
	url, insecure := argoURL(address, i.options.getenv("ARGOCD_OPTS"))
	if err := i.Registry.Adopt(ctx, url, token, insecure); err != nil {
		return fmt.Errorf("%w\nThis is the server that ARGOCD_SERVER and ARGOCD_AUTH_TOKEN name; ARGOCD_OPTS=--insecure skips verification", err)
	}
	return nil
}

// argoURL reads ARGOCD_SERVER, and the flags of ARGOCD_OPTS that bear on it.
func argoURL(address, options string) (url string, insecure bool) {
	scheme, root := "https://", ""
	words := strings.Fields(options)
	for n, word := range words {
		flag, value, hasValue := strings.Cut(word, "=")
		on := !hasValue || strings.EqualFold(value, "true")
		switch {
		case flag == "--insecure":
			insecure = on
		case flag == "--plaintext" && on:
			scheme = "http://"
		case flag == "--grpc-web-root-path":
			if !hasValue && n+1 < len(words) {
				value = words[n+1]
			}
			root = "/" + strings.Trim(value, `/"'`)
		}
	}
	if strings.Contains(address, "://") {
		scheme = ""
	}
	return scheme + strings.TrimRight(address, "/") + root, insecure
}
