package schedule

import (
	"strings"
	"testing"
)

func TestCrontabIsReadAlikeByEveryDaemon(t *testing.T) {
	for line, want := range map[string]string{
		" */5\t1-3,07 */2 * 1-5/2\r\n": "*/5 1-3,07 */2 * 1-5/2",
		"10/20 0 ? Jan,july 7-2":       "10,30,50 0 * 1,7 0,1,2",
		"0 0 29 2 *":                   "0 0 29 2 *",
		"@Weekly":                      "@weekly",
	} {
		if got, err := Crontab(line); got != want || err != nil {
			t.Errorf("%q: got %q, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{
		"": "0 fields", "0 0 0 * * *": "6 fields", "60 * * * *": "minute", "0 22-2 * * *": "backwards",
		"0 0 L * *": "no L", "0 0 * * 4#2": "no L", "0 0 30 2 *": "never", "@dayly": "@daily",
	} {
		if _, err := Crontab(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}
