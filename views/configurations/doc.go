// Package configurations draws the list of state configurations, a configuration's pages and its editor.
package configurations
