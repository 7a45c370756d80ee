package fleet

import "time"

// The settings of a service's retained logs. One that inherits follows its environment.
const (
	RetainOn      = "on"
	RetainOff     = "off"
	RetainInherit = "inherit"
)

// LogCollection is how the collection of one service's logs is going.
type LogCollection struct {
	Streams int    `json:"streams" doc:"How many containers are being read."`
	Limited bool   `json:"limited" doc:"Some containers are not read, as the instance is at its limit of streams."`
	Problem string `json:"problem,omitzero" doc:"Why lines cannot be collected now."`
}

// LogHolding is what is kept of one service's logs.
type LogHolding struct {
	Lines         int64     `json:"lines"`
	Bytes         int64     `json:"bytes" doc:"As stored."`
	Oldest        time.Time `json:"oldest,omitzero"`
	Newest        time.Time `json:"newest,omitzero"`
	DroppedBefore time.Time `json:"droppedBefore,omitzero" doc:"The size cap has dropped lines up to this time."`
}

// RetainedLogs describes one service's retained logs.
type RetainedLogs struct {
	ServiceKey
	Cluster     string `json:"cluster"`
	Environment string `json:"environment"`
	Enabled     bool   `json:"enabled" doc:"By its own setting, or its environment's."`
	Setting     string `json:"setting" enum:"on,off,inherit"`
	LogCollection
	LogHolding
	Sources []LogSource `json:"sources,omitzero" doc:"The latest 500 containers with retained lines, newest first. Not in lists."`
}

// LogSource is a container that wrote retained lines. Its pod may be gone.
type LogSource struct {
	Pod       string `json:"pod"`
	Container string `json:"container"`
}

// LogRetention describes all the retained logs that a caller may read.
type LogRetention struct {
	Items            []RetainedLogs `json:"items" doc:"The services that are collected, have lines, or have a setting of their own."`
	Total            int            `json:"total"`
	Environments     []string       `json:"environments" doc:"The ids of the environments in which it is turned on."`
	RetentionSeconds int64          `json:"retentionSeconds"`
	MaxBytes         int64          `json:"maxBytes"`
	StreamLimit      int            `json:"streamLimit" doc:"For each instance."`
	Exporting        bool           `json:"exporting" doc:"Lines are also sent over OTLP."`
	ExportProblem    string         `json:"exportProblem,omitzero"`
}
