package store

import (
	"context"
	"database/sql"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// ClusterLink is the way to a cluster, and what has been learnt of it.
type ClusterLink struct {
	TokenHash string
	Agent     fleet.Agent
	Replica   string
	// Kubeconfig is sealed; see OpenKubeconfig.
	Kubeconfig        []byte
	KubeconfigAddress string
	Observed          Observation
	Reported          Reported
	Timeline          *fleet.TimelineSummary
	Declared          *fleet.ClusterDeclaration
}

// Observation is what a cluster's own API last said, and why it no longer does.
type Observation struct {
	fleet.ClusterFacts
	Error string `json:"error,omitzero"`
}

// Reported is what the reconciler last said of a cluster.
type Reported struct {
	fleet.ClusterFacts
	Production *bool `json:"production,omitzero"`
	// Mapped lists the instances whose destination has been mapped by itself. That is done once, so
	// that a person's later choice stands.
	Mapped []string `json:"mapped,omitzero"`
}

func readLinks(ctx context.Context, db querier) (map[string]ClusterLink, error) {
	links := map[string]ClusterLink{}
	err := eachRow(ctx, db, `SELECT name, token_hash, agent, replica, kubeconfig, kubeconfig_address, observed, reported, timeline,
		from_file, token_from_file, kubeconfig_from_file FROM clusters`, nil,
		func(rows *sql.Rows) error {
			var name string
			var l ClusterLink
			var fromFile bool
			var declared fleet.ClusterDeclaration
			err := rows.Scan(&name, &l.TokenHash, jsonColumn{&l.Agent}, &l.Replica, &l.Kubeconfig, &l.KubeconfigAddress,
				jsonColumn{&l.Observed}, jsonColumn{&l.Reported}, jsonColumn{&l.Timeline}, &fromFile, &declared.AgentToken, &declared.Kubeconfig)
			if fromFile {
				l.Declared = &declared
			}
			links[name] = l
			return err
		})
	if err != nil {
		return nil, err
	}
	return links, eachRow(ctx, db, `SELECT cluster, instance, destination FROM mappings WHERE from_file ORDER BY instance, destination`,
		nil, func(rows *sql.Rows) error {
			var cluster string
			var m fleet.MappedDestination
			err := rows.Scan(&cluster, &m.Instance, &m.Destination)
			if declared := links[cluster].Declared; declared != nil {
				declared.Mappings = append(declared.Mappings, m)
			}
			return err
		})
}

// SetAgentToken replaces the hash of a cluster's token; "" leaves it with none.
func (s *Store) SetAgentToken(ctx context.Context, cluster, hash string) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		err := refuseDeclared(ctx, tx, "The agent token of "+cluster, `clusters WHERE name = $1 AND token_from_file`,
			storable(cluster))
		if err != nil {
			return err
		}
		return setAgentToken(ctx, tx, cluster, hash)
	})
}

func setAgentToken(ctx context.Context, tx *sql.Tx, cluster, hash string) error {
	waiting := fleet.Agent{State: fleet.AgentWaiting, Since: time.Now().UTC()}
	return changeRows(ctx, tx, NoSuchCluster(cluster), `UPDATE clusters SET token_hash = $1, agent = $2, replica = '' WHERE name = $3`,
		hash, encode(waiting), storable(cluster))
}

func kubeconfigLabel(cluster string) string { return "kubeconfig/" + cluster }

// SetKubeconfig encrypts and stores a cluster's kubeconfig; "" removes it.
func (s *Store) SetKubeconfig(ctx context.Context, cluster, kubeconfig, address string) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		err := refuseDeclared(ctx, tx, "The kubeconfig of "+cluster, `clusters WHERE name = $1 AND kubeconfig_from_file`,
			storable(cluster))
		if err != nil {
			return err
		}
		return s.setKubeconfig(ctx, tx, cluster, kubeconfig, address)
	})
}

func (s *Store) setKubeconfig(ctx context.Context, tx *sql.Tx, cluster, kubeconfig, address string) error {
	var sealed []byte
	if kubeconfig != "" {
		sealed = s.secrets.seal(kubeconfigLabel(cluster), kubeconfig)
	}
	return changeRows(ctx, tx, NoSuchCluster(cluster),
		`UPDATE clusters SET kubeconfig = $1, kubeconfig_address = $2, observed = '{}' WHERE name = $3`,
		sealed, storable(address), storable(cluster))
}

// OpenKubeconfig decrypts a link's kubeconfig.
func (s *Store) OpenKubeconfig(cluster string, link ClusterLink) (kubeconfig string, err error) {
	err = s.secrets.open(kubeconfigLabel(cluster), link.Kubeconfig, &kubeconfig)
	return kubeconfig, err
}

// AgentChange is an agent's arrival or loss. It is dropped if the cluster's token or replica is no
// longer the one that it was decided on.
type AgentChange struct {
	Cluster string
	Before  ClusterLink
	Agent   fleet.Agent
	Replica string
}

// SaveAgents writes many changes in one transaction, and has the instances behind those agents listed.
func (s *Store) SaveAgents(ctx context.Context, changes []AgentChange, instances []string) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, version int64) error {
		for _, c := range changes {
			err := execIn(ctx, tx, `UPDATE clusters SET agent = $1, replica = $2 WHERE name = $3 AND token_hash = $4 AND replica = $5`,
				encode(c.Agent), c.Replica, c.Cluster, c.Before.TokenHash, c.Before.Replica)
			if err != nil {
				return err
			}
		}
		for _, instance := range instances {
			if err := execIn(ctx, tx, `UPDATE instances SET refresh_asked = $1 WHERE name = $2`, version, instance); err != nil {
				return err
			}
		}
		return nil
	})
}

// SaveObservations writes what clusters have said of themselves.
func (s *Store) SaveObservations(ctx context.Context, byCluster map[string]Observation) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		for cluster, observation := range byCluster {
			if err := execIn(ctx, tx, `UPDATE clusters SET observed = $1 WHERE name = $2`, encode(observation), cluster); err != nil {
				return err
			}
		}
		return nil
	})
}
