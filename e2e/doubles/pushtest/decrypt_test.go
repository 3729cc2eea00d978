package pushtest

import (
	"crypto/ecdh"
	"testing"
)

// The values are those of section 5 of RFC 8291.
func TestItDecryptsTheWorkedExample(t *testing.T) {
	body := decode("DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_" +
		"yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN")
	private, err := ecdh.P256().NewPrivateKey(decode("q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94"))
	if err != nil {
		t.Fatal(err)
	}
	text, err := decrypt(body, private, decode("BTBZMqHH6r4Tts7J_aSIgg"))
	if string(text) != "When I grow up, I want to be a watermelon" {
		t.Fatalf("got %q, %v", text, err)
	}
	if _, err := decrypt(body, private, make([]byte, 16)); err == nil {
		t.Fatal("it was decrypted without the device's secret")
	}
}
