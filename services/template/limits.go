package template

import (
	"fmt"
	"time"
)

// Limits on resolving one template for one node.
const (
	// MaxExpansion is how many bytes its placeholders, loops and rendering may add up to.
	MaxExpansion = 32 << 20
	// MaxItems is how many items its ForEach keys may add up to.
	MaxItems = 100_000
	// MaxResolveTime stops conditions and rendering that are slow within every other limit.
	MaxResolveTime = 30 * time.Second
)

// budget is what a resolver has used.
type budget struct {
	expanded, items, steps int
	began                  time.Time
	late                   bool
}

// limitError is about a whole template, and so never shows a value.
type limitError string

func (e limitError) Error() string { return string(e) }

func (b *budget) exhausted() bool {
	return b.expanded > MaxExpansion || b.items > MaxItems || b.steps > MaxRenderSteps || b.late
}

// limit returns the limit that has been passed, if any.
func (b *budget) limit() error {
	switch b.late = time.Since(b.began) > MaxResolveTime; {
	case b.expanded > MaxExpansion:
		return limitError(fmt.Sprintf("the template expands to more than %d MiB", MaxExpansion>>20))
	case b.items > MaxItems:
		return limitError(fmt.Sprintf("the template's ForEach keys have more than %d items", MaxItems))
	case b.steps > MaxRenderSteps:
		return limitError(fmt.Sprintf("the template takes more than %d steps to render", MaxRenderSteps))
	case b.late:
		return limitError(fmt.Sprintf("the template takes more than %s to resolve", MaxResolveTime))
	}
	return nil
}

// spend charges for bytes of text.
func (b *budget) spend(bytes int) error {
	if b.expanded += bytes; b.exhausted() {
		return b.limit()
	}
	return nil
}
