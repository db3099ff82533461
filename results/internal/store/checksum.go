package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// ErrChecksum says that a file is not as it was written.
var ErrChecksum = errors.New("its checksum does not match")

// castagnoli is the CRC that processors compute themselves. It finds every error that spans 32 bits or fewer.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of a file, as eight hexadecimal digits.
func Checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return checksumOf(file)
}

func checksumOf(content io.Reader) (string, error) {
	hash := crc32.New(castagnoli)
	_, err := io.Copy(hash, content)
	return fmt.Sprintf("%08x", hash.Sum32()), err
}

// verifyChecksum reads a file and compares it with a result of Checksum.
func verifyChecksum(path, want string) error {
	got, err := Checksum(path)
	if err == nil && got != want {
		return ErrChecksum
	}
	return err
}

// checksumKey opens every JSON file. Its value is the checksum of all the bytes after its line.
// Format 3 spells it as the earlier ones did, so their files need no rewriting.
const checksumKey = "{\n\t\"seal\": \""

func checksumLine(rest []byte) []byte {
	return fmt.Appendf(nil, "%s%08x\",", checksumKey, crc32.Checksum(rest, castagnoli))
}

// HasChecksum reports whether a JSON file begins as those of EncodeJSON do. The checksum may still be wrong.
func HasChecksum(data []byte) bool { return bytes.HasPrefix(data, []byte(checksumKey)) }

// EncodeJSON returns a JSON object that carries its own checksum. The value must make an object with at least one key.
func EncodeJSON(value any) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "\t")
	if err != nil {
		return nil, err
	}
	// The encoder mends the text of strings, but copies a json.RawMessage as it is.
	rest := []byte(columnar.ValidText(string(data[1:])) + "\n")
	return append(checksumLine(rest), rest...), nil
}

// DecodeJSON verifies and decodes a result of EncodeJSON.
func DecodeJSON(data []byte, value any) error {
	split := min(len(data), len(checksumLine(nil)))
	if !bytes.Equal(data[:split], checksumLine(data[split:])) {
		return ErrChecksum
	}
	return json.Unmarshal(data, value)
}

// WriteJSON replaces a file, in one step, with what EncodeJSON makes of a value.
func WriteJSON(path string, value any) error {
	data, err := EncodeJSON(value)
	if err != nil {
		return err
	}
	return WriteAtomically(path, data)
}

// ChecksumsFile is where WriteChecksums lists the other files of a folder.
const ChecksumsFile = "checksums.json"

type checksumList struct {
	Files map[string]string `json:"crc32c"`
}

// WriteChecksums records the checksum of each file in a folder.
func WriteChecksums(dir string) error {
	names, err := Names(dir)
	if err != nil {
		return err
	}
	list := checksumList{Files: map[string]string{}}
	for _, name := range names {
		list.Files[name], err = Checksum(filepath.Join(dir, name))
		if err != nil {
			return err
		}
	}
	return WriteJSON(filepath.Join(dir, ChecksumsFile), list)
}

// VerifyFolder returns a *Damage unless the folder's files are as WriteChecksums found them.
func VerifyFolder(dir string) error {
	var list checksumList
	path := filepath.Join(dir, ChecksumsFile)
	if err := (Overlay{}).ReadJSON(path, &list); err != nil {
		return Damaged(path, err)
	}
	for name, want := range list.Files {
		path := filepath.Join(dir, name)
		if err := verifyChecksum(path, want); err != nil {
			return Damaged(path, err)
		}
	}
	return nil
}
