package components

import "drover/models/spec"

// Modes explains each mode, from the one that does most to the one that does least.
var Modes = []Option{
	{string(spec.ApplyAndAutoCorrect), "Apply and auto-correct", "Applies, then repairs any drift as it happens."},
	{string(spec.ApplyAndMonitor), "Apply and monitor", "Applies, then reports drift and leaves it alone."},
	{string(spec.ApplyOnly), "Apply only", "Applies once, and again when the definition changes."},
	{string(spec.MonitorOnly), "Monitor only", "Reports differences. Never writes anything."},
}

// Mode returns the explanation of a mode.
func Mode(mode spec.Mode) Option {
	for _, option := range Modes {
		if option.Value == string(mode) {
			return option
		}
	}
	return Option{Value: string(mode), Label: string(mode)}
}
