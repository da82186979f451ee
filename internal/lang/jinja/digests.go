package jinja

import (
	"crypto"
	_ "crypto/md5" // these register the hashes
	"crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/hex"
	"fmt"
	"strings"
)

func init() {
	filters.add(table{
		"hash":     func(c *Call) any { return hexDigest(c.Value, mustString(c.Arg(0, "hashtype", "sha1"))) },
		"md5":      func(c *Call) any { return hexDigest(c.Value, "md5") },
		"sha1":     func(c *Call) any { return hexDigest(c.Value, "sha1") },
		"checksum": func(c *Call) any { return hexDigest(c.Value, "sha1") },
		"to_uuid":  nameBasedUUID,
	})
}

var digestsByName = map[string]crypto.Hash{
	"md5":        crypto.MD5,
	"sha1":       crypto.SHA1,
	"sha224":     crypto.SHA224,
	"sha256":     crypto.SHA256,
	"sha384":     crypto.SHA384,
	"sha512":     crypto.SHA512,
	"sha512_224": crypto.SHA512_224,
	"sha512_256": crypto.SHA512_256,
	"sha3_224":   crypto.SHA3_224,
	"sha3_256":   crypto.SHA3_256,
	"sha3_384":   crypto.SHA3_384,
	"sha3_512":   crypto.SHA3_512,
}

func hexDigest(value any, name string) string {
	algorithm, ok := digestsByName[name]
	if !ok && !strings.Contains(name, "_") {
		algorithm, ok = digestsByName[strings.ToLower(name)]
	}
	if !ok {
		fail("the hash %s is not supported", Repr(name))
	}
	digest := algorithm.New()
	digest.Write([]byte(Str(value)))
	return hex.EncodeToString(digest.Sum(nil))
}

const ansibleNamespace = "361E6D51-FAEC-444A-9079-341386DA8E2E"

// nameBasedUUID makes a UUID of version 5.
func nameBasedUUID(c *Call) any {
	given := mustString(c.Arg(0, "namespace", ansibleNamespace))
	namespace, err := hex.DecodeString(
		strings.Trim(strings.NewReplacer("urn:", "", "uuid:", "", "-", "").Replace(given), "{}"),
	)
	if err != nil || len(namespace) != 16 {
		fail("the namespace %s is not a UUID", Repr(given))
	}
	id := sha1.Sum(append(namespace, Str(c.Value)...))
	id[6] = id[6]&0x0f | 0x50
	id[8] = id[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}
