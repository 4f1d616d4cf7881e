package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// KindReceiver names a receiver in a Change.
const KindReceiver = "Receiver"

// Receiver is a stored receiver of alerts. Its URL and secret read as spec.Hidden.
type Receiver struct {
	ID   uuid.UUID     `json:"id"`
	Name string        `json:"name"`
	Spec spec.Receiver `json:"spec" gorm:"serializer:json"`
	// Target is the URL's host, or the addresses that mail goes to.
	Target string `json:"target"`
	// Firing counts the troubles that it has been told of and that are not resolved, and Pending the deliveries that wait.
	Firing  int `json:"firing"`
	Pending int `json:"pending"`
	// Fault is why the last attempt failed, if it did.
	Fault     string    `json:"fault"`
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// AlertStatus says whether an alert tells of trouble or of its end.
type AlertStatus string

// The statuses of an alert.
const (
	AlertFiring   AlertStatus = "firing"
	AlertResolved AlertStatus = "resolved"
)

// TestAlert is the kind of an alert that a person sent to try a receiver.
const TestAlert = "test"

// Alert is one message, and the body of a webhook.
type Alert struct {
	// ID is that of its delivery, and the same at each attempt.
	ID       uuid.UUID   `json:"id"`
	Time     time.Time   `json:"time"`
	Domain   string      `json:"domain"`
	Receiver string      `json:"receiver"`
	Kind     string      `json:"kind"`
	Status   AlertStatus `json:"status" enum:"firing,resolved"`
	Summary  string      `json:"summary"`
	URL      string      `json:"url"`
	// Total counts the troubles, of which Items may hold only the first.
	Total int         `json:"total"`
	Items []AlertItem `json:"items" nullable:"false"`
}

// AlertItem is one trouble in an alert.
type AlertItem struct {
	// Key is the same in the alert that resolves it.
	Key    string    `json:"key"`
	Name   string    `json:"name"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
	URL    string    `json:"url"`
}

// DeliveryState says how far a delivery has come.
type DeliveryState string

// The states of a delivery.
const (
	DeliveryPending   DeliveryState = "pending"
	DeliveryDelivered DeliveryState = "delivered"
	DeliveryFailed    DeliveryState = "failed"
)

// Delivery is an alert on its way to a receiver, or the record of that.
type Delivery struct {
	ID         uuid.UUID     `json:"id"`
	ReceiverID uuid.UUID     `json:"receiver_id"`
	Receiver   string        `json:"receiver"`
	Alert      Alert         `json:"alert" gorm:"serializer:json"`
	State      DeliveryState `json:"state" enum:"pending,delivered,failed"`
	Attempts   int           `json:"attempts"`
	// Result is that of the last attempt.
	Result        string     `json:"result"`
	NextAttemptAt *time.Time `json:"next_attempt_at"`
	CreatedAt     time.Time  `json:"created_at"`
	UpdatedAt     time.Time  `json:"updated_at"`
}
