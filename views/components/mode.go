package components

import "drover/models/spec"

// Modes explains each mode, from the one that does most to the one that does least.
var Modes = []Option{
	{Value: string(spec.ApplyAndAutoCorrect), Label: "Apply and auto-correct", Hint: "Applies, then repairs any drift as it happens."},
	{Value: string(spec.ApplyAndMonitor), Label: "Apply and monitor", Hint: "Applies, then reports drift and leaves it alone."},
	{Value: string(spec.ApplyOnly), Label: "Apply only", Hint: "Applies once, and again when the definition changes."},
	{Value: string(spec.MonitorOnly), Label: "Monitor only", Hint: "Reports differences. Never writes anything."},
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
