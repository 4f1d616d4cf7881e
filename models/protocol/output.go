package protocol

import (
	"time"
)

// Limits on a Message's Output.
const (
	// OutputInterval is the least time between two such messages. A server drops what comes much faster.
	OutputInterval = time.Second
	// MaxOutputParts is how many resources one message speaks of.
	MaxOutputParts = 10
	// MaxOutputText bounds the text of all its parts, in bytes.
	MaxOutputText = 16 << 10
)

// Output is what the programs of one resource have printed since the last message.
// It is not acknowledged, and may be lost: the report has the end of it.
type Output struct {
	Configuration string `json:"configuration"`
	Resource      string `json:"resource"`
	// Text is whole lines.
	Text string `json:"text"`
	// Dropped counts the lines before Text that came too fast to be sent.
	Dropped int `json:"dropped,omitempty"`
}
