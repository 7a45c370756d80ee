// Package looptest has a clock for tests of what happens when the wall clock is set.
package looptest

import (
	"time"
	"unsafe"
)

// Clock gives times with a monotonic reading, as time.Now does, but moves only when it is told to.
// Make it outside a synctest bubble, whose times have no such reading.
type Clock struct{ now time.Time }

// NewClock starts at the present.
func NewClock() *Clock { return &Clock{time.Now()} }

// Now reads the clock.
func (c *Clock) Now() time.Time { return c.now }

// Advance lets time pass.
func (c *Clock) Advance(d time.Duration) { c.now = c.now.Add(d) }

// StepBack sets the wall clock back, and leaves the monotonic reading. Package time has no way to make
// such a value, so this writes the reading into it, and checks the result.
func (c *Clock) StepBack(d time.Duration) {
	type layout struct {
		_         uint64
		monotonic int64
	}
	stepped := c.now.Add(-d)
	(*layout)(unsafe.Pointer(&stepped)).monotonic += int64(d) //nolint:gosec // checked below
	if stepped.Sub(c.now) != 0 || c.now.UTC().Sub(stepped.UTC()) != d {
		panic("looptest: time.Time has another layout in this version of Go")
	}
	c.now = stepped
}
