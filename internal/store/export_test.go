package store

// SealedColumns gives each as TABLE.COLUMN.
func SealedColumns() (names []string) {
	for _, c := range sealedColumns {
		names = append(names, c.table+"."+c.name)
	}
	return names
}
