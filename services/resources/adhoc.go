package resources

import "context"

// RunScript runs a script on this machine as a resource's programs are run, and passes each line
// that it prints to line. The end of ctx ends its process group. An error means that it gave no exit status.
func RunScript(ctx context.Context, script string, line func(string)) (status int, err error) {
	host, err := NewHost("/")
	if err != nil {
		return 0, err
	}
	lines := &lineWriter{line: line}
	err = (&run{ctx: ctx, host: host}).launch(shell(script), lines, lines)
	lines.flush()
	if status, ok := exited(err); ok {
		return status, nil
	}
	return 0, err
}
