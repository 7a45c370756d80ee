package argocd

import (
	"net/http"
	"strconv"
	"time"
)

// longestRateLimit keeps a mistaken Retry-After from blinding Argosy for days.
const longestRateLimit = 15 * time.Minute

// noteRateLimit holds every request back for as long as Retry-After, in seconds or as a date, asks.
func (c *Client) noteRateLimit(retryAfter string) error {
	var wait time.Duration
	if seconds, err := strconv.ParseInt(retryAfter, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		wait = time.Until(at)
	}
	if wait <= 0 {
		return rateLimitError(nil)
	}
	until := time.Now().Add(min(wait, longestRateLimit))
	c.limitedUntil.Store(&until)
	return rateLimitError(&until)
}

func rateLimitError(until *time.Time) error {
	err := unreachablef("a rate limit in front of it answered 429. Raise the limit for Argosy, or lengthen the refresh interval.")
	if until != nil {
		err.Cause += " As it asked, nothing is sent until " + until.UTC().Format("15:04:05 UTC") + "."
	}
	err.status = http.StatusTooManyRequests
	return err
}
