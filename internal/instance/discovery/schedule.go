package discovery

import "time"

const (
	// With a healthy watch a list is only a correction, so a large instance is spared: it is listed
	// at most once in this much time for each application (10,000 every 5 minutes).
	restPerApplication = 30 * time.Millisecond
	longestRest        = 15 * time.Minute
	// afterBreak lets the new watch subscribe before the list that makes up for the break.
	afterBreak = 500 * time.Millisecond
	// restFactor keeps lists after breaks to a tenth of the server's time, however often a proxy cuts the watch.
	restFactor   = 10
	longestRetry = 30 * time.Second
)

// resyncSchedule decides when an instance is next listed. It does no I/O.
type resyncSchedule struct {
	interval time.Duration // 0 means no periodic lists
	// watching is assumed until a stream fails: Argo CD sends nothing, headers included, for up to 15 s.
	watching bool
	proven   bool      // the open stream has brought a line
	provenAt time.Time // when a stream was last known to be open

	listedAt     time.Time // when the last attempt ended
	took         time.Duration
	applications int
	failures     int
	missedAt     time.Time // when events may have been missed, unless a list has started since
}

func (p *resyncSchedule) hear(n watchNews, now time.Time) {
	wasWatching := p.watching
	p.watching, p.proven = n != watchFailed, n == watchAlive
	if n == watchBroke {
		p.provenAt = now
	}
	if (n == watchBroke || wasWatching != p.watching) && p.missedAt.IsZero() {
		p.missedAt = now
	}
}

func (p *resyncSchedule) started() { p.missedAt = time.Time{} }

func (p *resyncSchedule) finished(start, end time.Time, applications int, ok bool) {
	p.listedAt, p.took = end, end.Sub(start)
	if p.failures++; ok {
		p.failures, p.applications = 0, applications
	}
}

func (p *resyncSchedule) isDue(now time.Time) bool {
	rested := now.Sub(p.listedAt)
	switch {
	case p.listedAt.IsZero():
		return true
	case p.failures > 0:
		retry := min(time.Second<<min(p.failures-1, 5), longestRetry)
		return rested >= retry || (p.interval > 0 && rested >= p.interval)
	case !p.missedAt.IsZero() && now.Sub(p.missedAt) >= afterBreak && rested >= restFactor*p.took:
		return true
	case p.interval == 0:
		return false
	case p.watching:
		return rested >= max(p.interval, min(time.Duration(p.applications)*restPerApplication, longestRest))
	}
	return rested >= p.interval
}
