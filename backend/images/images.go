// Package images checks the pictures that come with a prompt, and makes them fit for a model.
package images

import (
	"bytes"
	"image"
	_ "image/gif" // The decoder. Those of the other types come with the packages that fit.go and webp.go use.
	"net/http"
	"slices"

	"github.com/kovidgoyal/imaging/prism/meta/autometa"

	"switchboard/internal/fault"
)

// ByteLimit is the size of the largest image that is taken.
const ByteLimit = 10 << 20

const pixelLimit = 50_000_000

var errTooLarge = fault.TooLarge.Errorf("the image is past the limit of 10 MiB: make it smaller")

// Image is a picture within the limits.
type Image struct {
	MimeType string
	// Width and Height are as it is shown, upright.
	Width, Height int
	Data          []byte
	// orientation is the EXIF value: 1 is upright, 5 to 8 lie on their side.
	orientation int
}

// MimeType returns the type that data has by its first bytes, if it is one that is taken, or "".
func MimeType(data []byte) string {
	if found := http.DetectContentType(data); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, found) {
		return found
	}
	return ""
}

// Inspect checks data against the limits without decoding its pixels.
func Inspect(data []byte) (Image, error) {
	if len(data) > ByteLimit {
		return Image{}, errTooLarge
	}
	img := Image{MimeType: MimeType(data), Data: data, orientation: 1}
	if img.MimeType == "" {
		return Image{}, fault.Invalid.Errorf("this is not a PNG, JPEG, GIF or WebP image")
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Image{}, damaged(err)
	}
	if int64(config.Width)*int64(config.Height) > pixelLimit {
		return Image{}, fault.TooLarge.Errorf("the image has %d × %d pixels, past the limit of 50 megapixels: make it smaller",
			config.Width, config.Height)
	}
	img.Width, img.Height, img.orientation = config.Width, config.Height, orientation(data)
	if img.orientation >= 5 {
		img.Width, img.Height = img.Height, img.Width
	}
	return img, nil
}

func damaged(err error) error { return fault.Invalid.Errorf("the image is damaged: %v", err) }

func orientation(data []byte) int {
	if meta, _, err := autometa.Load(bytes.NewReader(data)); err == nil && meta != nil {
		if exif, err := meta.Exif(); err == nil && exif != nil {
			if tag, err := exif.Get("Orientation"); err == nil && tag.Count > 0 {
				if value, err := tag.Int(0); err == nil && value >= 1 && value <= 8 {
					return value
				}
			}
		}
	}
	return 1
}
