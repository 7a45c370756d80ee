package handler

import (
	"bytes"
	"crypto/rand"
	"html"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
)

const notBuilt = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Argosy</title>
<h1>This build of Argosy has no console</h1>
<p>The API and the command line work. To build the console in, install Node and run <code>make build</code> in Argosy's source.</p></html>
`

// serveConsole serves a file, or else the console's one page, which has its own routes.
func (s *Server) serveConsole(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	if s.Console == nil {
		header.Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, notBuilt)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	isAsset := strings.HasPrefix(name, "assets/")
	if info, err := fs.Stat(s.Console, name); err != nil || info.IsDir() || name == "index.html" {
		if isAsset {
			http.NotFound(w, r)
		} else {
			s.servePage(w)
		}
		return
	}
	if isAsset { // their names hold a hash of their content
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	} else if name == "favicon.svg" { // or Chromium fetches it again with each change of a filter
		header.Set("Cache-Control", "public, max-age=86400")
	}
	header.Set("Vary", "Accept-Encoding")
	header.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
	if _, err := fs.Stat(s.Console, name+".gz"); err == nil && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		header.Set("Content-Encoding", "gzip")
		name += ".gz"
	}
	http.ServeFileFS(w, r, s.Console, name)
}

func (s *Server) servePage(w http.ResponseWriter) {
	page, err := fs.ReadFile(s.Console, "index.html")
	if err != nil {
		writeProblem(w, problemOf(err))
		return
	}
	nonce := rand.Text()
	page = bytes.ReplaceAll(page, []byte("__CSP_NONCE__"), []byte(nonce))
	page = bytes.Replace(page, []byte(`<base href="/"`), []byte(`<base href="`+html.EscapeString(s.BasePath)+`/"`), 1)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'self'; style-src 'self' 'nonce-"+nonce+
		"'; img-src 'self' data:; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'")
	_, _ = w.Write(page)
}
