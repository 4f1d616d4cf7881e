// Package secrets draws the pages of secrets. None of them ever holds a value.
package secrets
