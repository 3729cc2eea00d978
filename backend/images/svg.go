package images

import (
	"bytes"
	"encoding/xml"
	"strconv"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// inspectSVG reads no further than the first element. The size is zero unless that states one.
func inspectSVG(data []byte) (Image, error) {
	if len(data) > ByteLimit {
		return Image{}, errTooLarge
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	for {
		token, err := decoder.Token()
		if err != nil {
			return Image{}, damaged(err)
		}
		root, isElement := token.(xml.StartElement)
		if !isElement {
			continue
		}
		if root.Name != (xml.Name{Space: "http://www.w3.org/2000/svg", Local: "svg"}) {
			return Image{}, fault.Invalid.Errorf("this is not a PNG, JPEG, GIF, WebP or SVG image")
		}
		img := Image{MimeType: sessions.SVGType, Data: data}
		img.Width, img.Height = sizeOfSVG(root)
		return img, nil
	}
}

func sizeOfSVG(root xml.StartElement) (width, height int) {
	attributes := map[string]string{}
	for _, attribute := range root.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	width, height = pixels(attributes["width"]), pixels(attributes["height"])
	box := strings.Fields(strings.ReplaceAll(attributes["viewBox"], ",", " "))
	if (width == 0 || height == 0) && len(box) == 4 {
		width, height = pixels(box[2]), pixels(box[3])
	}
	if width == 0 || height == 0 {
		return 0, 0
	}
	return width, height
}

// pixels returns zero for a length in any other unit.
func pixels(length string) int {
	const longest = 1 << 20
	number, err := strconv.ParseFloat(strings.TrimSuffix(length, "px"), 64)
	if err == nil && number >= 1 && number <= longest {
		return int(number)
	}
	return 0
}
