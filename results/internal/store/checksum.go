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

// VerifyChecksum reads a file and compares it with a result of Checksum.
func VerifyChecksum(path, want string) error {
	got, err := Checksum(path)
	if err == nil && got != want {
		return ErrChecksum
	}
	return err
}

// sealStart opens a sealed JSON object: its first key holds the checksum of every byte after that key's line.
const sealStart = "{\n\t\"seal\": \""

func sealLine(rest []byte) []byte {
	return fmt.Appendf(nil, "%s%08x\",", sealStart, crc32.Checksum(rest, castagnoli))
}

// sealed encodes a value, which must make a JSON object with at least one key, with a seal.
func sealed(value any) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "\t")
	if err != nil {
		return nil, err
	}
	// The encoder mends the text of strings, but copies a json.RawMessage as it is.
	rest := []byte(columnar.ValidText(string(data[1:])) + "\n")
	return append(sealLine(rest), rest...), nil
}

// WriteSealed replaces a file with a JSON object that carries its own checksum.
func WriteSealed(path string, value any) error {
	data, err := sealed(value)
	if err != nil {
		return err
	}
	return WriteAtomically(path, data)
}

// ReadSealed decodes the file at path into value, and reports whether it had a seal. The first release wrote none.
func ReadSealed(path string, value any) (wasSealed bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	wasSealed = bytes.HasPrefix(data, []byte(sealStart))
	if wasSealed {
		split := min(len(data), len(sealLine(nil)))
		if !bytes.Equal(data[:split], sealLine(data[split:])) {
			return true, ErrChecksum
		}
	}
	return wasSealed, json.Unmarshal(data, value)
}

// FolderSeal is the file in which SealFolder lists the others.
const FolderSeal = "checksums.json"

type folderSeal struct {
	Files map[string]string `json:"crc32c"`
}

// SealFolder records the checksum of each file in a folder.
func SealFolder(dir string) error {
	names, err := Names(dir)
	if err != nil {
		return err
	}
	seal := folderSeal{Files: map[string]string{}}
	for _, name := range names {
		if name == FolderSeal {
			continue
		}
		seal.Files[name], err = Checksum(filepath.Join(dir, name))
		if err != nil {
			return err
		}
	}
	return WriteSealed(filepath.Join(dir, FolderSeal), seal)
}

// VerifyFolder returns a *Damage unless the folder's files are as SealFolder found them.
func VerifyFolder(dir string) error {
	var seal folderSeal
	path := filepath.Join(dir, FolderSeal)
	wasSealed, err := ReadSealed(path, &seal)
	if err == nil && !wasSealed {
		err = ErrChecksum
	}
	if err != nil {
		return Damaged(path, err)
	}
	for name, want := range seal.Files {
		path := filepath.Join(dir, name)
		if err := VerifyChecksum(path, want); err != nil {
			return Damaged(path, err)
		}
	}
	return nil
}
