// Package audit draws the audit trail: the events that people and their tokens caused.
package audit
