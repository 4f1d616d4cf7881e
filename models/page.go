package models

// Page is one page of a list.
type Page[T any] struct {
	Items []T   `json:"items" nullable:"false"`
	Total int64 `json:"total"`
	// Estimated says that Total was too costly to count.
	Estimated bool `json:"total_estimated,omitempty"`
	// Next is the marker of the following page, and empty on the last.
	Next string `json:"next"`
}
