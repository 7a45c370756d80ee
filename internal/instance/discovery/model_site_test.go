package discovery

import (
	"context"
	"database/sql"
	"testing"
	"time"

	"argosy.example/argosy/internal/audit"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/service/operate"
	"argosy.example/argosy/internal/store"
)

// site is the model's Argosy: a database, the replica that owns the work, and on PostgreSQL a spare one.
type site struct {
	t       *testing.T
	options store.Options
	*replica
	spare   *replica
	crashed bool
	// owned carries the lease, until release is called.
	owned   context.Context
	release func()
	db      *sql.DB
}

type replica struct {
	store    *store.Store
	index    *index.Index
	connect  *registry.Registry
	operator *operate.Operator
}

func openSite(t *testing.T, options store.Options) *site {
	s := &site{t: t, options: options}
	if options.DatabaseURL != "" {
		var err error
		s.db, err = sql.Open("pgx", options.DatabaseURL)
		s.must(err)
		s.spare = s.openReplica()
		t.Cleanup(func() {
			s.spare.close()
			_ = s.db.Close()
		})
	}
	s.reopen()
	t.Cleanup(s.crash)
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) openReplica() *replica {
	r := new(replica)
	var err error
	r.store, err = store.Open(s.t.Context(), s.options)
	s.must(err)
	r.index, err = index.Open(s.t.Context(), r.store)
	s.must(err)
	r.connect = registry.New(r.store, r.index)
	r.operator = operate.New(r.store, r.index, r.connect, audit.New(r.store, r.index, nil), func(*fleet.Application) {})
	return r
}

func (r *replica) close() {
	r.connect.Close()
	_ = r.store.Close()
}

// crash closes the owner's store under whatever it is doing.
func (s *site) crash() {
	if !s.crashed {
		s.crashed = true
		s.close()
		s.release()
	}
}

func (s *site) reopen() {
	s.replica, s.crashed = s.openReplica(), false
	s.own()
}

// takeOver makes the spare the owner. The former one believes in its lease until wake is called.
func (s *site) takeOver() (wake func()) {
	s.replica, s.spare, wake = s.spare, s.replica, s.release
	s.own()
	return wake
}

// own takes the lease, and has it run out first instead of waiting for that.
func (s *site) own() {
	expire := func() {
		if s.db != nil {
			_, err := s.db.ExecContext(s.t.Context(), `UPDATE leases SET expires_at = 0`)
			s.must(err)
		}
	}
	expire()
	ctx, cancel := context.WithCancel(context.Background())
	owner, owned, done := s.store, make(chan context.Context, 1), make(chan struct{})
	go func() {
		defer close(done)
		owner.Own(ctx, "model", func(held context.Context) {
			owned <- context.WithoutCancel(held)
			<-ctx.Done()
		})
	}()
	s.release = func() {
		cancel()
		<-done
	}
	for {
		select {
		case s.owned = <-owned:
			return
		case <-time.After(200 * time.Millisecond):
			expire() // its holder may have renewed it meanwhile
		}
	}
}
