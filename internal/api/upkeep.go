package api

// The results of a check.
const (
	CheckOK      = "ok"
	CheckWarning = "warning"
	CheckFailed  = "failed"
)

// Check is one finding.
type Check struct {
	Subject string `json:"subject" doc:"server, database, instance/NAME or agent/CLUSTER."`
	Name    string `json:"check"`
	Result  string `json:"result" enum:"ok,warning,failed"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitzero" doc:"Absent when the result is ok."`
}
