package spec

import "time"

// ReceiverType says how a receiver gets its alerts.
type ReceiverType string

// The types of receiver.
const (
	ByWebhook ReceiverType = "webhook"
	BySlack   ReceiverType = "slack"
	ByEmail   ReceiverType = "email"
)

// Choices lists the types of receiver.
func (ReceiverType) Choices() []string { return []string{"webhook", "slack", "email"} }

// AlertKind is a kind of trouble.
type AlertKind string

// The kinds of trouble.
const (
	AlertOffline AlertKind = "node_offline"
	AlertDrift   AlertKind = "drift"
	AlertModel   AlertKind = "model_failed"
	AlertRollout AlertKind = "rollout_halted"
	AlertPlugin  AlertKind = "plugin_crashing"
)

// Choices lists the kinds of trouble.
func (AlertKind) Choices() []string {
	return []string{"node_offline", "drift", "model_failed", "rollout_halted", "plugin_crashing"}
}

// MailSecurity says how the connection to a mail server is encrypted.
type MailSecurity string

// The ways to encrypt it.
const (
	MailStartTLS MailSecurity = "starttls"
	MailTLS      MailSecurity = "tls"
	MailPlain    MailSecurity = "none"
)

// Choices lists the ways to encrypt it.
func (MailSecurity) Choices() []string { return []string{"starttls", "tls", "none"} }

// DefaultAlertWait outlasts a reconnect, and the spread with which silent nodes are noticed.
const DefaultAlertWait = Duration(30 * time.Second)

// Receiver says where alerts go, and which.
type Receiver struct {
	Description string       `json:"description,omitempty"`
	Type        ReceiverType `json:"type"`
	Disabled    bool         `json:"disabled,omitempty"`
	// Kinds is all of them if it is left out.
	Kinds []AlertKind `json:"kinds,omitempty"`
	// Tags keeps alerts about nodes to those that have any of them.
	Tags []string `json:"tags,omitempty"`
	// Wait is how long a trouble, or its end, must last before it is told.
	Wait Duration `json:"wait,omitempty"`

	// URL is a webhook's or Slack's. Secret signs a webhook, or is the mail server's password.
	// Either, if it is left out, stays as it is stored.
	URL    string `json:"url,omitempty"`
	Secret string `json:"secret,omitempty"`
	// CA is the certificate, as PEM, of an authority to trust in place of the system's.
	CA string `json:"ca,omitempty"`

	// SMTP is the mail server's host, with or without a port.
	SMTP     string       `json:"smtp,omitempty"`
	Security MailSecurity `json:"security,omitempty"`
	User     string       `json:"user,omitempty"`
	From     string       `json:"from,omitempty"`
	To       []string     `json:"to,omitempty"`
}
