// Package server wires Argosy's parts together and serves them.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// shutdownGrace is how long requests under way may take to finish.
const shutdownGrace = 10 * time.Second

// Server is a running Argosy.
type Server struct {
	// URL is where a browser on this machine finds it.
	URL string
	// SignInLink is set when the server made its own admin token.
	SignInLink string

	options    Options
	adminToken string
	listener   net.Listener
	current    atomic.Pointer[installation]
	switching  sync.Mutex
}

// Open opens the data and the port. Serve must follow.
func Open(ctx context.Context, options Options) (*Server, error) {
	var err error
	if options.certificate, err = loadCertificate(options.TLSCertFile, options.TLSKeyFile); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen: %w; choose another address with --listen", err)
	}
	options.Listen = listener.Addr().String()
	s := &Server{options: options, listener: listener, URL: options.scheme() + browsable(listener.Addr())}
	if err := s.open(ctx); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) (err error) {
	if s.options.PublicURL, err = fleet.NormalizeURL(cmp.Or(s.options.PublicURL, s.URL)); err != nil {
		return errors.New("--public-url must be an http:// or https:// address with no user, query or fragment")
	}
	token, made, err := s.options.adminToken()
	if err != nil {
		return err
	}
	s.adminToken = token
	open := s.openReal
	if s.options.Demo {
		open = s.openDemo
	}
	i, err := open(ctx)
	if err != nil {
		return err
	}
	s.current.Store(i)
	if made {
		path, err := i.Auth.NewLink(ctx, i.Auth.Admin())
		if err != nil {
			i.close()
			return err
		}
		s.SignInLink = s.options.PublicURL + path
	}
	return nil
}

func browsable(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("127.0.0.1:%d", tcp.Port)
	}
	return address.String()
}

// Serve answers requests until ctx ends. Then readiness fails, other replicas take its work over,
// requests under way finish, and the data is closed.
func (s *Server) Serve(ctx context.Context) error {
	reading, endReads := context.WithCancel(context.WithoutCancel(ctx))
	defer endReads()
	web := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			i := s.current.Load()
			if ctx.Err() != nil && (r.URL.Path == "/readyz" || r.URL.Path == i.BasePath+"/readyz") {
				http.Error(w, "shutting down", http.StatusServiceUnavailable)
				return
			}
			// A read may be a stream, which would never finish; a write is left to.
			if r.Method == http.MethodGet {
				readCtx, cancel := context.WithCancel(r.Context())
				defer cancel()
				defer context.AfterFunc(reading, cancel)()
				defer context.AfterFunc(i.ctx, cancel)()
				r = r.WithContext(readCtx)
			}
			i.handler.ServeHTTP(w, r)
		}),
	}
	failed := make(chan error, 1)
	go func() { failed <- s.accept(web) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		slog.Info("Shutting down")
		delay := time.After(s.options.ShutdownDelay)
		web.SetKeepAlivesEnabled(false)
		s.current.Load().Store.Resign()
		<-delay
	}
	endReads()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		err = errors.Join(err, web.Close())
	}
	s.switching.Lock()
	defer s.switching.Unlock()
	s.current.Load().close()
	return err
}

func (s *Server) accept(web *http.Server) error {
	if s.options.certificate == nil {
		return web.Serve(s.listener)
	}
	web.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		return s.options.certificate.current(), nil
	}}
	return web.ServeTLS(s.listener, "", "")
}
