package auth

import (
	"net/netip"
	"slices"
	"sync"
	"time"
)

// The limits on strangers, for each replica.
const (
	// MaxFailures is how many failed sign-ins an address gets in a minute.
	MaxFailures = 10
	// MaxRecorded is how many failures of all addresses reach the audit log in an hour.
	MaxRecorded = 120
	// maxAddresses bounds the memory; further addresses share one count.
	maxAddresses = 10_000
)

// Throttle counts failed sign-ins. Its zero value is ready, and safe for concurrent use.
type Throttle struct {
	mu                sync.Mutex
	minute, hour      time.Time // when each began
	failures          map[string][]string
	recorded, omitted int
}

// key treats an IPv6 network as one address, since one machine may have all of it.
func (t *Throttle) key(address string, now time.Time) string {
	if now.Sub(t.minute) >= time.Minute {
		t.minute, t.failures = now, map[string][]string{}
	}
	if parsed, err := netip.ParseAddr(address); err == nil && parsed.Is6() {
		address = netip.PrefixFrom(parsed, 64).Masked().String()
	}
	if t.failures[address] == nil && len(t.failures) >= maxAddresses {
		return ""
	}
	return address
}

// Blocked reports whether an address has used up its failures.
func (t *Throttle) Blocked(address string, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.failures[t.key(address, now)]) >= MaxFailures
}

// Fail counts a failure. One with the same token as before is no guess, but a job with an old token,
// and counts once. It tells whether to record the failure, and then how many before it were not.
func (t *Throttle) Fail(address, token string, now time.Time) (record bool, omitted int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key, hash := t.key(address, now), Hash(token)
	if token != "" && slices.Contains(t.failures[key], hash) {
		return false, 0
	}
	if now.Sub(t.hour) >= time.Hour {
		t.hour, t.recorded = now, 0
	}
	blocked := len(t.failures[key]) >= MaxFailures
	if !blocked {
		t.failures[key] = append(t.failures[key], hash)
	}
	if blocked || t.recorded >= MaxRecorded {
		t.omitted++
		return false, 0
	}
	t.recorded++
	omitted, t.omitted = t.omitted, 0
	return true, omitted
}
