package store

import "context"

// SealedColumns gives each as TABLE.COLUMN.
func SealedColumns() (names []string) {
	for _, c := range sealedColumns {
		names = append(names, c.table+"."+c.name)
	}
	return names
}

// AddSealedRule stores text in a rule's place, as the backup in testdata has it.
func (s *Store) AddSealedRule(ctx context.Context, name, secret string) error {
	return s.exec(ctx, `INSERT INTO alert_rules (name, sealed) VALUES ($1, $2)`, name, s.secrets.seal(ruleLabel(name), secret))
}

// OpenSealedRule reads that text.
func (s *Store) OpenSealedRule(ctx context.Context, name string) (secret string, err error) {
	var sealed []byte
	if err := s.reader.QueryRowContext(ctx, `SELECT sealed FROM alert_rules WHERE name = $1`, name).Scan(&sealed); err != nil {
		return "", err
	}
	err = s.secrets.open(ruleLabel(name), sealed, &secret)
	return secret, err
}
