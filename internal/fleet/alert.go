package fleet

import "time"

// Receiver is where a rule's notices go. Its URL and secret are never shown.
type Receiver struct {
	Kind   string `json:"kind" enum:"webhook,slack,alertmanager"`
	URL    string `json:"url" maxLength:"2000" doc:"May hold a user and password. Reads REDACTED."`
	Secret string `json:"secret,omitzero" maxLength:"500" doc:"For a webhook: the key of its HMAC-SHA256 signature. Reads REDACTED."`
}

// Alert is one rule's condition holding for one service, instance or cluster.
type Alert struct {
	Rule        string            `json:"rule"`
	Subject     string            `json:"subject"`
	ServiceID   int64             `json:"serviceId,omitzero"`
	Since       time.Time         `json:"since"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	NotifiedAt  time.Time         `json:"notifiedAt,omitzero" doc:"Absent while it is silenced."`
}

// The states of a delivery.
const (
	DeliveryQueued = "queued"
	DeliverySent   = "sent"
	DeliveryFailed = "failed"
)

// Delivery is one message to one receiver.
type Delivery struct {
	ID        int64     `json:"id"`
	Rule      string    `json:"rule"`
	Receiver  string    `json:"receiver" doc:"Its kind and position in the rule."`
	Summary   string    `json:"summary"`
	CreatedAt time.Time `json:"createdAt"`
	State     string    `json:"state" enum:"queued,sent,failed"`
	Attempts  int       `json:"attempts"`
	NextAt    time.Time `json:"nextAt,omitzero"`
	Error     string    `json:"error,omitzero"`
	// Reminder marks a repeat that only keeps a receiver informed. It is not kept once it is sent.
	Reminder bool `json:"reminder,omitzero"`
}
