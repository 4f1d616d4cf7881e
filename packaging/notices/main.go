// Notices prints the licences of all that is in Drover's binary for one platform: Go, the modules
// that are linked, and the console's libraries. It fails if one has no licence, or one that does not suit.
//
// Usage, from the repository's root:
//
//	go run ./packaging/notices GOOS GOARCH
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: notices GOOS GOARCH")
	}
	parts, err := partsOf(".", os.Args[1], os.Args[2])
	if err == nil {
		err = write(os.Stdout, parts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

const preface = `Drover is under the Apache License, Version 2.0. Its binary holds the works below, unmodified,
each under its own licence. The source of a Go module, such as one under the MPL, is what
"go mod download NAME@VERSION" fetches.

`

// write prints a table of the parts and then their texts, or nothing if any cannot be shipped.
func write(out io.Writer, parts []part) error {
	var table, texts strings.Builder
	var faults []error
	// Dozens of modules have the same file, word for word.
	first := map[string]string{}
	for _, p := range parts {
		files, licences, err := p.read()
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", p.name, err))
			continue
		}
		fmt.Fprintf(&table, "%s (%s)\n", p.name, strings.Join(licences, ", "))
		for _, f := range files {
			title, text := p.name+": "+f.path, f.text
			if earlier, seen := first[text]; seen {
				text = "The same text as " + earlier
			} else {
				first[text] = title
			}
			fmt.Fprintf(&texts, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 80), title, strings.Trim(text, "\r\n"))
		}
	}
	if len(faults) > 0 {
		return errors.Join(faults...)
	}
	_, err := io.WriteString(out, preface+table.String()+texts.String())
	return err
}
