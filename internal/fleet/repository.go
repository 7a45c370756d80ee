package fleet

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// repository is a source's URL taken apart.
type repository struct {
	scheme   string // "ssh" for user@host:path, and empty for a registry written without one
	host     string
	port     string
	segments []string
}

func parseRepository(raw string) repository {
	var repo repository
	rest := strings.TrimSpace(raw)
	if scheme, after, found := strings.Cut(rest, "://"); found {
		repo.scheme, rest = strings.ToLower(scheme), after
	}
	rest, _, _ = strings.Cut(rest, "?")
	authority, path, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	repo.host = authority[at+1:]
	if colon := strings.LastIndex(repo.host, ":"); colon > strings.LastIndex(repo.host, "]") {
		repo.host, repo.port = repo.host[:colon], repo.host[colon+1:]
		isNumber := repo.port != "" && strings.Trim(repo.port, "0123456789") == ""
		if !isNumber || (repo.scheme == "" && at >= 0) {
			repo.scheme, repo.port, path = "ssh", "", repo.port+"/"+path
		}
	}
	repo.host = strings.ToLower(repo.host)
	path = strings.TrimSuffix(strings.TrimRight(path, "/"), ".git")
	repo.segments = strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	return repo
}

// IsGit reports whether the source's revisions are commits.
func (s Source) IsGit() bool {
	return s.Chart == "" && s.RepoURL != "" && !strings.HasPrefix(strings.ToLower(s.RepoURL), "oci://")
}

// Owners are the groups that the source's repository lies in, any of which a filter may name.
// The first is its organization.
func (s Source) Owners() []string {
	repo := parseRepository(s.RepoURL)
	segments := repo.segments
	switch {
	case len(segments) == 0, strings.HasPrefix(repo.host, "git-codecommit."):
		return nil
	case s.Chart != "" && strings.HasPrefix(repo.scheme, "http"):
		return nil
	case s.Chart != "":
		return segments
	case repo.scheme == "oci":
		return segments[:len(segments)-1]
	case strings.HasSuffix(repo.host, "ssh.dev.azure.com"), repo.host == "vs-ssh.visualstudio.com":
		return segments[1:min(2, len(segments))]
	case strings.HasSuffix(repo.host, ".visualstudio.com"):
		return []string{strings.TrimSuffix(repo.host, ".visualstudio.com")}
	case slices.Index(segments, "_git") > 0:
		return segments[:1]
	}
	groups := slices.Clone(segments[:len(segments)-1])
	slices.Reverse(groups)
	return groups
}

// Organizations gives each source's organization, once.
func Organizations(sources []Source) []string {
	var organizations []string
	for _, source := range sources {
		if owners := source.Owners(); len(owners) > 0 && !slices.Contains(organizations, owners[0]) {
			organizations = append(organizations, owners[0])
		}
	}
	return organizations
}

// RepositoryKey is the same for every spelling of one repository's URL.
func (s Source) RepositoryKey() string {
	repo := parseRepository(s.RepoURL)
	return repo.host + "/" + strings.ToLower(strings.Join(repo.segments, "/"))
}

// IsCommit reports whether revision looks like a commit's hash.
func IsCommit(revision string) bool {
	return len(revision) >= 7 && len(revision) <= 64 && strings.Trim(revision, "0123456789abcdef") == ""
}

// webURL is the repository's page, or "" where there is none to be sure of.
func (s Source) webURL() string {
	repo := parseRepository(s.RepoURL)
	if !s.IsGit() || len(repo.segments) < 2 || repo.host == "" || strings.HasPrefix(repo.host, "git-codecommit.") {
		return ""
	}
	web := url.URL{Scheme: "https", Host: repo.host, Path: "/" + strings.Join(repo.segments, "/")}
	switch {
	case repo.scheme == "http" || repo.scheme == "https":
		web.Scheme = repo.scheme
		if repo.port != "" {
			web.Host += ":" + repo.port
		}
		web.Path, _ = url.PathUnescape(web.Path)
	case repo.scheme != "ssh":
		return ""
	case repo.host == "ssh.dev.azure.com" && len(repo.segments) == 4:
		web.Host, web.Path = "dev.azure.com", "/"+repo.segments[1]+"/"+repo.segments[2]+"/_git/"+repo.segments[3]
	}
	return web.String()
}

// LinkToCommit is the page of the source's revision, or "".
func (s Source) LinkToCommit() string {
	if !IsCommit(s.Revision) {
		return ""
	}
	web := s.webURL()
	switch {
	case web == "":
		return ""
	case strings.Contains(web, "://bitbucket.org/"):
		return web + "/commits/" + s.Revision
	}
	return web + "/commit/" + s.Revision
}

// LinkToChanges is the page of the commits from the source's revision up to another, or "".
func (s Source) LinkToChanges(to string) string {
	web := s.webURL()
	switch {
	case web == "" || !IsCommit(s.Revision) || !IsCommit(to) || to == s.Revision:
		return ""
	case strings.Contains(web, "://bitbucket.org/"):
		return web + "/branches/compare/" + to + "%0D" + s.Revision
	case strings.Contains(web, "/_git/"):
		return web + "/branchCompare?baseVersion=GC" + s.Revision + "&targetVersion=GC" + to
	}
	return web + "/compare/" + s.Revision + "..." + to
}

// An SSH user name is part of the address; over HTTP a lone user name is often a token.
var urlCredentials = regexp.MustCompile(`(?i)\b(https?://|oci://)(?:[^\s/:'"]*:[^\s/"]*|[^\s/'"]*)@|(://)[^\s/:@'"]*:[^\s/"]*@`)

// WithoutCredentials removes passwords and tokens from every URL in s.
func WithoutCredentials(s string) string {
	if !strings.Contains(s, "@") {
		return s
	}
	return urlCredentials.ReplaceAllString(s, "$1$2")
}

// ShortRevision abbreviates whole commit hashes, and leaves versions as they are. It takes comma-joined revisions too.
func ShortRevision(joined string) string {
	revisions := strings.Split(joined, ",")
	for i, revision := range revisions {
		if len(revision) >= 40 && IsCommit(revision) {
			revisions[i] = revision[:7]
		}
	}
	return strings.Join(revisions, ",")
}
