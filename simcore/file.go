package simcore

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// A File is an input of a run. Run ids count it by its content, not its path.
type File struct {
	Path   string
	SHA256 string
}

// HashFile reads the regular file at path to fix its content.
func HashFile(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	if !info.Mode().IsRegular() {
		return File{}, fmt.Errorf("%s is not a regular file", path)
	}
	sum, err := readHashed(path, func(io.Reader) error { return nil })
	return File{Path: path, SHA256: sum}, err
}

// Read passes the file's content to parse. It fails if the content is no longer
// what was hashed, so that a result is never stored under another file's id.
func (f File) Read(parse func(io.Reader) error) error {
	sum, err := readHashed(f.Path, parse)
	if err == nil && sum != f.SHA256 {
		return fmt.Errorf("%s changed while it was being read; run again", f.Path)
	}
	return err
}

func readHashed(path string, parse func(io.Reader) error) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if err := parse(io.TeeReader(file, hash)); err != nil {
		return "", err
	}
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
