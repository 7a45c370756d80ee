package auth_test

import (
	"fmt"
	"testing"
	"time"

	"argosy.example/argosy/internal/auth"
)

func TestANetworkIsBlockedForAMinute(t *testing.T) {
	var throttle auth.Throttle
	now := time.Now()
	for n := range auth.MaxFailures {
		throttle.Fail(fmt.Sprint("2001:db8::", n), "", now)
	}
	if got := fmt.Sprint(throttle.Blocked("2001:db8::ffff", now), throttle.Blocked("2001:db8:1::1", now), throttle.Blocked("2001:db8::1", now.Add(time.Minute))); got != "true false false" {
		t.Errorf("the same network, another, and a minute later: %s", got)
	}
}

func TestManyAddressesCannotFillTheLog(t *testing.T) {
	var throttle auth.Throttle
	now, recorded := time.Now(), 0
	for n := range 200 {
		if record, _ := throttle.Fail(fmt.Sprint("192.0.2.", n), "", now); record {
			recorded++
		}
	}
	if record, omitted := throttle.Fail("192.0.2.1", "", now.Add(time.Hour)); recorded != auth.MaxRecorded || !record || omitted != 200-auth.MaxRecorded {
		t.Errorf("recorded %d, then %v with %d omitted", recorded, record, omitted)
	}
}
