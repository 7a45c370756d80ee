package store

import (
	"context"
	"database/sql"
	"slices"

	"argosy.example/argosy/internal/fleet"
)

// DeclaredCluster is a cluster of the config file. With no token or kubeconfig, it leaves that to the API.
type DeclaredCluster struct {
	Name                          string
	Class                         fleet.Class
	TokenHash                     string
	Kubeconfig, KubeconfigAddress string
}

// DeclaredMapping ties a destination to a declared cluster. Alias is the destination's address if it is
// given by name, or the reverse, when that is known.
type DeclaredMapping struct{ Instance, Destination, Alias, Cluster string }

// OnlyInFile is the error for a change to something that the config file declares.
func OnlyInFile(what string) error {
	return fleet.Errorf(fleet.Conflict, "%s is declared in the config file. Change it there, and restart Argosy.", what)
}

// refuseDeclared fails if a condition on a table finds a row.
func refuseDeclared(ctx context.Context, tx *sql.Tx, what, rows string, args ...any) error {
	var declared bool
	if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM `+rows+`)`, args...).Scan(&declared); err != nil || !declared {
		return err
	}
	return OnlyInFile(what)
}

// DeclareClusters makes the file's clusters and mappings the declared ones, all at once.
func (s *Store) DeclareClusters(ctx context.Context, clusters []DeclaredCluster, mappings []DeclaredMapping) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		before, err := readLinks(ctx, tx)
		if err != nil {
			return err
		}
		for _, cluster := range clusters {
			if err := s.declareCluster(ctx, tx, cluster, before[cluster.Name]); err != nil {
				return err
			}
		}
		if err := declareMappings(ctx, tx, mappings); err != nil {
			return err
		}
		for name, link := range before {
			if link.Declared == nil || slices.ContainsFunc(clusters, func(c DeclaredCluster) bool { return c.Name == name }) {
				continue
			}
			if err := s.withdrawCluster(ctx, tx, name, link); err != nil {
				return err
			}
		}
		return nil
	})
}

// declareCluster writes a token or kubeconfig only if it changed, so that a restart ends no tunnel.
func (s *Store) declareCluster(ctx context.Context, tx *sql.Tx, c DeclaredCluster, before ClusterLink) error {
	var owned fleet.ClusterDeclaration
	if before.Declared != nil {
		owned = *before.Declared
	}
	err := execIn(ctx, tx, `INSERT INTO clusters (name, class, from_file, token_from_file, kubeconfig_from_file) VALUES ($1, $2, TRUE, $3, $4)
		ON CONFLICT (name) DO UPDATE SET class = $2, from_file = TRUE, token_from_file = $3, kubeconfig_from_file = $4`,
		c.Name, c.Class, c.TokenHash != "", c.Kubeconfig != "")
	if err == nil && (c.TokenHash != "" || owned.AgentToken) && c.TokenHash != before.TokenHash {
		err = setAgentToken(ctx, tx, c.Name, c.TokenHash)
	}
	if err != nil || (c.Kubeconfig == "" && !owned.Kubeconfig) {
		return err
	}
	if stored, err := s.OpenKubeconfig(c.Name, before); err == nil && stored == c.Kubeconfig {
		return nil
	}
	return s.setKubeconfig(ctx, tx, c.Name, c.Kubeconfig, c.KubeconfigAddress)
}

// withdrawCluster takes back all that the file gave. A cluster that is in use or has timelines stays, unclassified.
func (s *Store) withdrawCluster(ctx context.Context, tx *sql.Tx, name string, link ClusterLink) error {
	user, err := s.clusterUser(ctx, tx, name)
	if err != nil {
		return err
	}
	if user == "" && link.Timeline == nil {
		return execIn(ctx, tx, `DELETE FROM clusters WHERE name = $1`, name)
	}
	if err := s.declareCluster(ctx, tx, DeclaredCluster{Name: name, Class: fleet.ClassUnclassified}, link); err != nil {
		return err
	}
	return execIn(ctx, tx, `UPDATE clusters SET from_file = FALSE WHERE name = $1`, name)
}

func declareMappings(ctx context.Context, tx *sql.Tx, mappings []DeclaredMapping) error {
	if err := execIn(ctx, tx, `DELETE FROM mappings WHERE from_file`); err != nil {
		return err
	}
	for _, m := range mappings {
		// A mapping made by hand stands under both the name and the address.
		err := execIn(ctx, tx, `DELETE FROM mappings WHERE instance = $1 AND destination IN ($2, $3) AND NOT from_file`,
			m.Instance, storable(m.Destination), storable(m.Alias))
		if err != nil {
			return err
		}
		err = execIn(ctx, tx, `INSERT INTO mappings (instance, destination, cluster, from_file) VALUES ($1, $2, $3, TRUE)`,
			m.Instance, storable(m.Destination), m.Cluster)
		if err != nil {
			return err
		}
	}
	return nil
}

// ReleaseClusters leaves the declared clusters and mappings as they are, for the API to change.
func (s *Store) ReleaseClusters(ctx context.Context) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		if err := execIn(ctx, tx, `UPDATE mappings SET from_file = FALSE WHERE from_file`); err != nil {
			return err
		}
		return execIn(ctx, tx, `UPDATE clusters SET from_file = FALSE, token_from_file = FALSE, kubeconfig_from_file = FALSE WHERE from_file`)
	})
}
