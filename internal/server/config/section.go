package config

import (
	"slices"
	"strings"

	"argosy.example/argosy/internal/lib/text"
)

// named gives the tables of [KIND.NAME], in the file's order.
func (v value) named(kind string) (tables []value) {
	if _, isList := v.raw.([]any); isList {
		v.fault("must be tables with names, such as [%s.NAME].", kind)
		return nil
	}
	names := map[string]bool{}
	for _, entry := range v.entries() {
		name := strings.ToLower(strings.TrimSpace(entry.key()))
		if _, isTable := entry.raw.(map[string]any); !isTable {
			entry.fault("must stand in a table with a name, such as [%s.NAME].", kind)
		} else if names[name] {
			entry.fault("differs from another only in letter case or spaces. Rename one.")
		} else {
			tables, names[name] = append(tables, entry), true
		}
	}
	return tables
}

// A section is a table that takes no unknown key, since a misspelt one would change what it means.
type section struct {
	value
	known []string
}

func (s *section) get(key string) value {
	s.known = append(s.known, key)
	return s.value.get(key)
}

func (s *section) refuseOthers() {
	for _, entry := range s.entries() {
		if !slices.Contains(s.known, fold(entry.key())) {
			entry.fault("is not a key that Argosy knows. Use one of: %s.", strings.Join(s.known, ", "))
		}
	}
}

// secret reads KEY or KEY_file, and also gives the one that it read.
func (s *section) secret(key string) (string, value) {
	inline, file := s.get(key), s.get(key+"_file")
	if file.raw == nil {
		return inline.throughVariable(inline.text()), inline
	}
	if inline.raw != nil {
		file.fault("and %s are both set. Remove one.", key)
	}
	return text.Token(file.fileContent()), file
}

func (v value) fileContent() string {
	path := v.loader.absolute(v)
	if path == "" {
		v.fault("is empty. Name a file.")
		return ""
	}
	content, err := text.ReadFile(path)
	if err != nil {
		v.fault("cannot be read: %v.", bare(err))
	}
	return string(content)
}
