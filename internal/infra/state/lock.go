package state

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// Lock names the reconciler that may act, until it expires.
type Lock struct {
	// Run makes each holder's commits differ from any other's.
	Run     string    `json:"run"`
	Host    string    `json:"host"`
	PID     int       `json:"pid"`
	Expires time.Time `json:"expires"`
	// Machine and Started let a reconciler on the same Linux machine see that the holder has died.
	Machine string `json:"machine,omitempty"`
	Started string `json:"started,omitempty"`
}

// LockedError says who holds the lock.
type LockedError struct{ Lock Lock }

func (e *LockedError) Error() string {
	return fmt.Sprintf("another reconciler (process %d on %s) holds the lock; if it has died, the lock expires at %s. Try again later, or pass --lock-wait",
		e.Lock.PID, e.Lock.Host, e.Lock.Expires.Format(time.RFC3339))
}

func newLock() *Lock {
	host, _ := os.Hostname()
	started, _ := startTime(os.Getpid())
	return &Lock{Run: rand.Text(), Host: host, PID: os.Getpid(), Machine: machine(), Started: started}
}

func (l *Lock) held(now time.Time) bool {
	if l == nil || now.After(l.Expires) {
		return false
	}
	if l.Machine == "" || l.Machine != machine() {
		return true
	}
	started, err := startTime(l.PID)
	return started == l.Started || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// machine is equal for two processes only if each can see the other by its ID. It is "" off Linux.
func machine() string {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	self, _ := os.Readlink("/proc/self")
	host, _ := os.Hostname()
	if bootErr != nil || namespaceErr != nil || self != fmt.Sprint(os.Getpid()) {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendln(boot, namespace, host, os.Getuid())))
}

// startTime tells a live process from a later one with the same ID. It is "" for a dead one.
func startTime(pid int) (string, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 {
		return "", errors.New("unknown process status")
	}
	if fields[0] == "Z" {
		return "", nil
	}
	return fields[19], nil
}
