// Package release holds every commit to two promises: a program written against a release keeps
// working, and what a release stored opens whole. Its tests know Argosy only by its command line,
// its HTTP API and its databases.
//
// Each folder of testdata is one release, and is never edited. To add one, check the release out
// and run 'make record-release NAME=…', which needs pg_dump.
//
//	surface.txt     one line for each command, flag, variable, route, parameter, field and enum value
//	data/           a data directory on SQLite, with its databases compressed
//	postgres.sql    a dump of PostgreSQL
//	argosy.backup   a backup of the data directory
//	sqlite.json     what the release answered from that directory, and the secrets that open it
//	postgres.json   the same for the dump
//	halfway.git     a repository, as git fast-export wrote it, whose reconciler died in a creation
package release
