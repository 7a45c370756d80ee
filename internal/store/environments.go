package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// Anchor is a raw destination of an instance. What is stored by anchor moves with a mapping.
type Anchor struct {
	Instance    string
	Destination fleet.Destination
}

// ErrNoteChanged refuses an edit that would overwrite another.
var ErrNoteChanged = fleet.Errorf(fleet.Conflict,
	"Someone else has changed this environment's description or labels meanwhile. Look at their change, then repeat yours.")

// SaveNotes writes environments' notes, unless one has been written since the revision that its row has.
func (s *Store) SaveNotes(ctx context.Context, notes []NoteRow) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, version int64) error {
		for _, note := range notes {
			err := changeRows(ctx, tx, ErrNoteChanged,
				`INSERT INTO environment_notes (instance, destination, note, written) VALUES ($1, $2, $3, $4)
				ON CONFLICT (instance, destination) DO UPDATE SET note = excluded.note, written = excluded.written, vacant_since = 0
				WHERE environment_notes.written <= $5`, note.Instance, encode(note.Destination), encode(note.Note), version, note.Revision)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ExpireNotes records each given note's VacantSince, and deletes those vacant for fleet.NoteKeptFor.
func (s *Store) ExpireNotes(ctx context.Context, notes []NoteRow, now time.Time) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		for _, note := range notes {
			var since int64
			if !note.VacantSince.IsZero() {
				since = note.VacantSince.UnixMilli()
			}
			err := execIn(ctx, tx, `UPDATE environment_notes SET vacant_since = $1 WHERE instance = $2 AND destination = $3`,
				since, note.Instance, encode(note.Destination))
			if err != nil {
				return err
			}
		}
		return execIn(ctx, tx, `DELETE FROM environment_notes WHERE vacant_since > 0 AND vacant_since <= $1`,
			now.Add(-fleet.NoteKeptFor).UnixMilli())
	})
}

// ClassifyEnvironment gives the environment at the anchors a class of its own, or with "" takes that away.
func (s *Store) ClassifyEnvironment(ctx context.Context, anchors []Anchor, class fleet.Class) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		for _, a := range anchors {
			err := execIn(ctx, tx, `DELETE FROM environment_classes WHERE instance = $1 AND destination = $2`, a.Instance, encode(a.Destination))
			if err == nil && class != "" {
				err = execIn(ctx, tx, `INSERT INTO environment_classes (instance, destination, class) VALUES ($1, $2, $3)`,
					a.Instance, encode(a.Destination), class)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// SaveMoves records where the environments that had the given ids are to be found.
func (s *Store) SaveMoves(ctx context.Context, moves map[string]Anchor) error {
	var rows [][]any
	for _, id := range slices.Sorted(maps.Keys(moves)) { // in one order, since every replica writes them
		rows = append(rows, []any{id, moves[id].Instance, encode(moves[id].Destination)})
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		return s.insertRows(ctx, tx, `INSERT INTO environment_moves (id, instance, destination)`,
			`ON CONFLICT (id) DO UPDATE SET instance = excluded.instance, destination = excluded.destination`, rows)
	})
}

func readEnvironments(ctx context.Context, tx *sql.Tx, t *TopologyRows) (err error) {
	t.Notes, err = collect(ctx, tx,
		`SELECT instance, destination, note, vacant_since, written FROM environment_notes ORDER BY written, instance, destination`, nil,
		func(n *NoteRow) []any {
			return []any{&n.Instance, jsonColumn{&n.Destination}, jsonColumn{&n.Note}, timeColumn{&n.VacantSince}, &n.Revision}
		})
	if err != nil {
		return err
	}
	t.Classified, err = collect(ctx, tx, `SELECT instance, destination, class FROM environment_classes`, nil,
		func(e *fleet.ClassifiedEnvironment) []any {
			return []any{&e.Instance, jsonColumn{&e.Destination}, &e.Class}
		})
	if err != nil {
		return err
	}
	t.Moves = map[string]Anchor{}
	return eachRow(ctx, tx, `SELECT id, instance, destination FROM environment_moves`, nil, func(rows *sql.Rows) error {
		var id string
		var to Anchor
		err := rows.Scan(&id, &to.Instance, jsonColumn{&to.Destination})
		t.Moves[id] = to
		return err
	})
}
