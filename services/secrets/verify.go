package secrets

import "gorm.io/gorm"

// Verify makes sure that the file at keyPath opens what the database has sealed. It changes nothing.
func Verify(db *gorm.DB, keyPath string) error {
	var sealed []byte
	if err := db.Raw("SELECT ca_sealed_key FROM installation").Row().Scan(&sealed); err != nil {
		return err
	}
	_, err := (&Key{path: keyPath}).Open(authorityKey.Of(), sealed)
	return err
}
