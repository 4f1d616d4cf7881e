// Package settings draws tokens, sessions, domains, the freeze and the fleet file.
package settings
