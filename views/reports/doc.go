// Package reports draws the list of reports, and one report with its diffs.
package reports
