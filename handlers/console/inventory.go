package console

import (
	"errors"

	"drover/models/spec"
	"drover/views/inventory"
	"drover/views/layout"
)

func (s *Console) mountInventory(r router) {
	r.page("/inventory", spec.PermitRead, s.inventory)
	r.get("/inventory/export", spec.PermitRead, s.exportInventory)
}

func (s *Console) inventory(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Inventory.Search)
	// A search that is still being typed gets its advice in place of the rows.
	faults, refused := errors.AsType[spec.Errors](err)
	if refused {
		err = nil
	}
	return layout.Page{Title: "Inventory", Body: inventory.Page(v.url, page, faults)}, err
}

func (s *Console) exportInventory(v *visit) error {
	list, err := v.list()
	if err != nil {
		return err
	}
	file, err := s.Inventory.Export(v.ctx, v.actor, list)
	if err != nil {
		return err
	}
	return v.sendCSV("inventory.csv", file)
}
