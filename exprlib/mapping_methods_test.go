package exprlib_test

import (
	"encoding/json"
	"iter"
	"testing"

	"github.com/varmigrate/varmigrate/exprlib"
)

// apidiff does not follow the alias to a type that has moved, so the methods of release 0.1.0 are listed here.
func TestMappingKeepsItsMethods(t *testing.T) {
	type released interface {
		json.Marshaler
		json.Unmarshaler
		Len() int
		Keys() []any
		Has(key any) bool
		Get(key any) (any, bool)
		Set(key, value any)
		Delete(key any)
		All() iter.Seq2[any, any]
		Clone() *exprlib.Mapping
		Lookup(name string) (any, bool)
	}
	if _, ok := any(&exprlib.Mapping{}).(released); !ok {
		t.Error("Mapping has lost or changed a method")
	}
}
