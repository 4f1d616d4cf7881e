package promises

import (
	"maps"
	"slices"

	"drover/models/migrations"
	"drover/models/protocol"
)

func ofMigrations() (List, error) {
	files, err := migrations.Files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	l := List{}
	for _, file := range files {
		text, err := migrations.Files.ReadFile(file.Name())
		if err != nil {
			return nil, err
		}
		l[file.Name()] = Promise{Form: protocol.Hash(text)}
	}
	return l, nil
}

// migrationBreaks adds to brokenBy a migration that is slipped in among the released ones, which their databases would refuse.
func migrationBreaks(released, now List) []string {
	breaks, last := released.brokenBy(now), slices.Max(slices.Collect(maps.Keys(released)))
	for name := range now {
		if _, known := released[name]; !known && name < last {
			breaks = append(breaks, name+" comes before the released "+last)
		}
	}
	return breaks
}
