package spec

import (
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Limits on pauses.
const (
	DefaultPause = time.Hour
	MaxPause     = 7 * 24 * time.Hour
	// MaxPauses is how many a node has in force at one time.
	MaxPauses = 100
	// MaxPauseReason and MaxPausePath are in bytes.
	MaxPauseReason = 1000
	MaxPausePath   = 4095
)

// Pause asks a node to change nothing for a while, at one path or at all.
type Pause struct {
	Path   string    `json:"path,omitempty" doc:"What to leave alone, with all that is under it. Unset, the whole node"`
	For    *Duration `json:"for,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

// Clean puts p into the form that is stored, or returns its faults as Errors.
func (p *Pause) Clean() error {
	var errs Errors
	var err error
	p.Path, err = CleanPausePath(p.Path)
	errs.Nest("path", err)
	if p.For == nil {
		p.For = new(Duration(DefaultPause))
	}
	if d := time.Duration(*p.For); d < time.Second || d > MaxPause {
		errs.Add("for", "a pause lasts from 1 second to %s", Duration(MaxPause))
	}
	if p.Reason = strings.Join(strings.Fields(p.Reason), " "); len(p.Reason) > MaxPauseReason {
		errs.Add("reason", "this has at most %d bytes", MaxPauseReason)
	}
	return errs.Err()
}

// CleanPausePath returns a clean absolute path, or nothing for the whole node.
func CleanPausePath(text string) (string, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "", nil
	case !path.IsAbs(text):
		return "", fmt.Errorf("%s is not an absolute path: start it with /", Quote(text))
	case len(text) > MaxPausePath:
		return "", fmt.Errorf("a path has at most %d bytes", MaxPausePath)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%s has a control character or is not UTF-8: pause its folder", Quote(text))
	}
	return strings.TrimSuffix(path.Clean(text), "/"), nil
}

// PauseScope words a pause's path.
func PauseScope(path string) string {
	if path == "" {
		return "the whole node"
	}
	return path
}

// NotPaused is the fault of resuming a path that is none of the paused ones.
func NotPaused(path string, paused []string) error {
	scopes := make([]string, len(paused))
	for i, p := range paused {
		scopes[i] = PauseScope(p)
	}
	return Invalid("path", "%s has no pause of its own; what is paused is %s", path, strings.Join(scopes, ", "))
}
