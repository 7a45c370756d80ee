package store_test

import (
	"bytes"
	"slices"
	"testing"

	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestRotationLeavesNothingToTheOldKey(t *testing.T) {
	storetest.EachDatabase(t, func(t *testing.T, old store.Options) {
		s := storetest.Open(t, old)
		fill(t, s)
		check(t, s.Close())
		rotating := old
		rotating.Key, rotating.PreviousKeys = bytes.Repeat([]byte{9}, store.KeySize), [][]byte{old.Key}
		s = storetest.Open(t, rotating)
		for _, want := range []int{len(store.SealedColumns()), 0} {
			if count, err := s.Reseal(t.Context()); err != nil || count != want {
				t.Fatalf("want %d, one for each sealed column that fill writes; got %d, %v", want, count, err)
			}
		}
		check(t, s.Close())
		_, err := store.Open(t.Context(), old)
		refused(t, err, store.KeyID(rotating.Key))
		rotating.PreviousKeys = nil
		checkFilled(t, rotating)
	})
}

func TestEveryBinaryColumnIsRotatedOrKnownToHoldNoSecret(t *testing.T) {
	options := store.Options{DatabaseURL: storetest.PostgresURL(t), Key: storetest.Key}
	storetest.Open(t, options)
	binary := texts(t, rawDatabase(t, options, ""),
		`SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public' AND data_type = 'bytea'`)
	known := append(store.SealedColumns(), "log_chunks.data")
	slices.Sort(binary)
	slices.Sort(known)
	if !slices.Equal(binary, known) {
		t.Errorf("the database has %v, and rotation knows of %v", binary, known)
	}
}
