package cli

// gridFacts describes an adaptive-mesh log, and returns nil for any other file.
func (a *app) gridFacts(string) ([]fact, error) { return nil, nil }
