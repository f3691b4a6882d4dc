package upstream

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/pem"
	"net"
	"slices"
	"sync"
	"time"
)

// authority makes certificates for any host. Its key is never written anywhere.
type authority struct {
	key    *ecdsa.PrivateKey
	root   *x509.Certificate
	issued sync.Map
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(7 * 24 * time.Hour)}
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	root := template("mcprove, for one run")
	root.IsCA, root.BasicConstraintsValid, root.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err == nil {
		root, err = x509.ParseCertificate(der)
	}
	return &authority{key: key, root: root}, err
}

func (a *authority) certificate(host string) (*tls.Certificate, error) {
	if known, ok := a.issued.Load(host); ok {
		return known.(*tls.Certificate), nil
	}
	leaf := template("mcprove")
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, key.Public(), a.key)
	made := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	if err == nil {
		a.issued.Store(host, made)
	}
	return made, err
}

func (a *authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw})
}

// javaStore returns a JKS file that trusts the authority. With no password, Java does not check its digest.
func (a *authority) javaStore() []byte {
	head := []byte("\xfe\xed\xfe\xed\x00\x00\x00\x02\x00\x00\x00\x01" + "\x00\x00\x00\x02\x00\x07mcprove\x00\x00\x00\x00\x00\x00\x00\x00\x00\x05X.509")
	return slices.Concat(binary.BigEndian.AppendUint32(head, uint32(len(a.root.Raw))), a.root.Raw, make([]byte, 20))
}
