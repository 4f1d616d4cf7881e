// Package spec holds what people write to Drover, one struct for each definition,
// and the only decoder of files, API bodies and forms.
package spec
