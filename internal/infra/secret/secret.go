// Package secret keeps known secrets out of what the reconciler prints and records.
package secret

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// A shorter secret would blank ordinary words all over the output.
	shortestDeclared = 3
	shortestGuessed  = 8
	// A shorter secret may be part of a name or an ID by chance.
	shortestTelling = 6
)

var (
	secretName = regexp.MustCompile(`(?i)(^|_)(\w*(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)S?|CREDENTIALS?|PASS|KEY)(_|$)`)
	urlLogin   = regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@`)
	publicName = regexp.MustCompile(`(?i)_(FILE|PATH|DIR|NAME|ARN|ALIAS|URL|URI|\d+)$|^GOOGLE_APPLICATION_CREDENTIALS$`)
)

// Named tells whether a variable's name suggests a secret.
func Named(name string) bool { return secretName.MatchString(name) && !publicName.MatchString(name) }

// HasPassword tells whether s holds a URL with a password, however short.
func HasPassword(s string) bool { return urlLogin.MatchString(s) }

// Masker knows the secrets of one run. Its zero value is ready, and it is safe for concurrent use.
type Masker struct {
	mu     sync.RWMutex
	values []string
}

// Add learns a value that was declared secret.
func (m *Masker) Add(value string) { m.add(value, shortestDeclared) }

// AddLikely learns a value that is probably secret.
func (m *Masker) AddLikely(value string) { m.add(value, shortestGuessed) }

// AddVariables learns the values whose names suggest a secret, and the passwords in URLs.
func (m *Masker) AddVariables(variables map[string]string) {
	for name, value := range variables {
		if Named(name) {
			m.AddLikely(value)
		} else if strings.Contains(value, "@") {
			m.AddURL(value)
			for _, login := range urlLogin.FindAllStringSubmatch(value, -1) {
				m.AddLikely(login[1]) // as it is written, which AddURL may decode or fail to parse
			}
		}
	}
}

// AddURL learns the password in a URL, or the token that stands as its user.
func (m *Masker) AddURL(address string) {
	if u, err := url.Parse(address); err == nil && u.User != nil {
		if password, ok := u.User.Password(); ok {
			m.AddLikely(password)
		} else if strings.HasPrefix(u.Scheme, "http") {
			m.AddLikely(u.User.Username())
		}
	}
}

func (m *Masker) add(value string, shortest int) {
	value = strings.TrimSpace(value)
	if len(value) < shortest {
		return
	}
	forms := []string{value, url.QueryEscape(value)}
	if len(value) >= shortestGuessed {
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawStdEncoding.EncodeToString([]byte(value+"\n")))
	}
	// Output is masked a line at a time.
	for line := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if len(line) >= shortest {
			forms = append(forms, line)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, form := range forms {
		if !slices.Contains(m.values, form) {
			m.values = append(m.values, form)
		}
	}
}

// Mask replaces each stretch of s that secrets cover, overlapping ones too, with ***.
func (m *Masker) Mask(s string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var covered []bool
	for _, value := range m.values {
		for from := 0; ; from++ {
			at := strings.Index(s[from:], value)
			if at < 0 {
				break
			}
			from += at
			if covered == nil {
				covered = make([]bool, len(s))
			}
			for i := range len(value) {
				covered[from+i] = true
			}
		}
	}
	if covered == nil {
		return s
	}
	var masked strings.Builder
	for i := range len(s) {
		if !covered[i] {
			masked.WriteByte(s[i])
		} else if i == 0 || !covered[i-1] {
			masked.WriteString("***")
		}
	}
	return masked.String()
}

// Reveals tells whether s is a secret, or holds one too long to be there by chance.
func (m *Masker) Reveals(s string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.ContainsFunc(m.values, func(value string) bool {
		return s == value || len(value) >= shortestTelling && strings.Contains(s, value)
	})
}
