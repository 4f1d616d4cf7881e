package spec

import "time"

// Duration is a length of time that people write as "90s" or "30 minutes".
type Duration time.Duration
