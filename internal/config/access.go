package config

// Access is what the file says of who may do what.
type Access struct{}

func (l *loader) access(value) Access { return Access{} }
