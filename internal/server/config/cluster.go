package config

import (
	"slices"
	"strings"
	"unicode"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/kube"
	"argosy.example/argosy/internal/lib/text"
)

// minAgentToken is the length of 128 bits in hex.
const minAgentToken = 32

// Cluster is one table under [clusters].
type Cluster struct {
	Name                          string
	Class                         fleet.Class
	AgentToken                    string
	Kubeconfig, KubeconfigAddress string
}

// Mapping ties an instance's destination, by name or address, to a declared cluster.
type Mapping struct{ Instance, Destination, Cluster string }

func (l *loader) clusters(root value) (clusters []Cluster) {
	for _, table := range root.get("clusters").named("clusters") {
		s := &section{value: table}
		c := Cluster{Name: strings.TrimSpace(table.key()), Class: class(s.get("production"))}
		if err := fleet.CheckName("a cluster", c.Name); err != nil {
			table.fault("cannot be used. %v", err)
		}
		var source value
		c.AgentToken, source = s.secret("agent_token")
		switch {
		case source.raw == nil:
		case len(c.AgentToken) < minAgentToken || strings.ContainsFunc(c.AgentToken, func(r rune) bool {
			return r <= ' ' || r >= unicode.MaxASCII
		}):
			source.fault("must be one word of at least %d characters. Make one with: openssl rand -hex 32", minAgentToken)
		case slices.ContainsFunc(clusters, func(other Cluster) bool { return other.AgentToken == c.AgentToken }):
			source.fault("is another cluster's too. Give each its own, since the token says which cluster an agent is in.")
		}
		c.Kubeconfig, c.KubeconfigAddress = l.kubeconfig(s.get("kubeconfig_file"))
		s.refuseOthers()
		clusters = append(clusters, c)
	}
	return clusters
}

// class takes silence for unclassified, which is treated with production's care.
func class(production value) fleet.Class {
	switch set, understood := production.flag(); {
	case production.raw == nil:
	case set:
		return fleet.ClassProduction
	case !understood || (production.raw != false && production.text() == ""):
		production.fault("must be true or false.")
	default:
		return fleet.ClassStaging
	}
	return fleet.ClassUnclassified
}

func (l *loader) kubeconfig(file value) (content, address string) {
	if file.raw == nil {
		return "", ""
	}
	kubeconfig, err := kube.ParseKubeconfig(file.fileContent())
	if err != nil {
		file.fault("cannot be used. %v", err)
		return "", ""
	}
	return kubeconfig.Text, kubeconfig.Address.String()
}

// mappings reads the table of that name in each argocd provider.
func (l *loader) mappings(root value, file *File) (mappings []Mapping) {
	for _, table := range root.get("providers").entries() {
		instance := strings.TrimSpace(table.key())
		if !slices.ContainsFunc(file.Instances, func(i Instance) bool { return i.Name == instance }) {
			continue
		}
		p := &provider{own: table, config: table.get("config")}
		for _, entry := range p.get("mappings").entries() {
			destination := strings.TrimRight(strings.TrimSpace(entry.key()), "/")
			if _, dotted := entry.raw.(map[string]any); dotted {
				entry.fault(`must name a cluster. Put a destination that has dots in quotes: "eu.example" = "CLUSTER".`)
				continue
			}
			name := entry.text()
			known := slices.IndexFunc(file.Clusters, func(c Cluster) bool { return strings.EqualFold(c.Name, name) })
			switch {
			case destination == "":
				entry.fault("has no destination. Give its name or address in Argo CD.")
			case destination == fleet.InClusterName || destination == fleet.InClusterServer:
				entry.fault(`is the instance's host cluster. Name that with cluster = "NAME" instead.`)
			case known < 0:
				entry.fault("names a cluster that the file does not declare. Add [clusters.%s].", text.Shorten(name, 100))
			case slices.ContainsFunc(mappings, func(m Mapping) bool { return m.Instance == instance && m.Destination == destination }):
				entry.fault("is given twice. Remove one.")
			default:
				mappings = append(mappings, Mapping{instance, destination, file.Clusters[known].Name})
			}
		}
	}
	return mappings
}
