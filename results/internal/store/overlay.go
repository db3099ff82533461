package store

import "os"

// An Overlay is a set of changes to a warehouse's files that have not been made. Reading through it shows the
// warehouse as if they had, which is how an old one that cannot be written is opened. The zero Overlay changes nothing.
type Overlay struct {
	// Contents has the new content of JSON files, by their present paths.
	Contents map[string][]byte
	// Origins has the present path of each file or folder that is to be renamed, by its new path.
	Origins map[string]string
}

// Locate returns where the file or folder of that path is on disk. Another process may have renamed it meanwhile.
func (o Overlay) Locate(path string) string {
	if origin, renamed := o.Origins[path]; renamed && Exists(origin) {
		return origin
	}
	return path
}

// ReadJSON verifies and decodes a file that WriteJSON wrote.
func (o Overlay) ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if content, changed := o.Contents[path]; changed {
		data = content
	}
	return DecodeJSON(data, value)
}
