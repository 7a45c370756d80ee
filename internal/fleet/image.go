package fleet

import (
	"path"
	"slices"
	"strings"
)

// Image is a container image's reference taken apart.
type Image struct {
	// Name is the last part of the repository, which a mirror keeps.
	Name, Tag, Digest string
	Reference         string
}

// ParseImage reads [REGISTRY/][PATH/]NAME[:TAG][@DIGEST].
func ParseImage(reference string) Image {
	tagged, digest, _ := strings.Cut(reference, "@")
	name, tag, _ := strings.Cut(path.Base(tagged), ":")
	return Image{Name: name, Tag: tag, Digest: digest, Reference: reference}
}

// Version is the tag or the short digest, or "" where neither tells which build it is.
func (i Image) Version() string {
	if i.Tag != "" && i.Tag != "latest" {
		return i.Tag
	}
	return ShortRevision(i.Digest)
}

// SameAs reports whether two references mean one build. Digests decide where both have one.
func (i Image) SameAs(other Image) bool {
	if i.Digest != "" && other.Digest != "" {
		return i.Digest == other.Digest
	}
	return i.Name == other.Name && i.Version() == other.Version()
}

// IncomingImages gives those of the pods' images that an operation applied, and that pods have in another version too.
func IncomingImages(ofPods []string, op *Operation) (incoming []string) {
	if op == nil || op.DryRun {
		return nil
	}
	for _, applied := range op.Images {
		replaces := func(old string) bool {
			return !slices.Contains(op.Images, old) && ParseImage(old).Name == ParseImage(applied).Name
		}
		if slices.Contains(ofPods, applied) && slices.ContainsFunc(ofPods, replaces) {
			incoming = append(incoming, applied)
		}
	}
	return incoming
}
