package testkit

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/document"
)

// api is `api PORT TLS-PORT`, an API for servers to call. It notes each request in hits.log, and writes its certificate to api.pem.
func api() {
	var count atomic.Int64
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _ := os.OpenFile("hits.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(file, r.Method, r.URL.Path)
		_ = file.Close()
		switch r.URL.Path {
		case "/count":
			fmt.Fprintf(w, `{"n":%d,"id":9007199254740993,"nextPageToken":"page-two-cursor"}`, count.Add(1))
		case "/token":
			w.Header().Set("Set-Cookie", "sid=made-up-cookie-0123456789; Path=/")
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			fmt.Fprint(packed, `{"access_token":"made-up-access-0123456789"}`)
			_ = packed.Close()
		case "/binary":
			fmt.Fprint(w, "\x00\xff\xfe")
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<16))
			}
		case "/empty":
			w.WriteHeader(http.StatusNoContent)
		case "/moved":
			http.Redirect(w, r, "/hello", http.StatusFound)
		case "/broken":
			panic(http.ErrAbortHandler)
		case "/events":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: one\n\n")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			fmt.Fprint(w, "hello")
		}
	})
	public, key, _ := ed25519.GenerateKey(nil)
	own := &x509.Certificate{DNSNames: []string{"api.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der, _ := x509.CreateCertificate(rand.Reader, own, own, public, key)
	secure, err := tls.Listen("tcp", "127.0.0.1:"+os.Args[2], &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}})
	if err = errors.Join(err, os.WriteFile("api.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)); err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(secure, handler)) }()
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], handler))
}

// apiServer is a server with one tool, which makes the request that it is given. Its texts may name variables, as in %API%.
func apiServer() {
	port := flag.String("http", "", "")
	own := flag.Bool("own-transport", false, "")
	flag.Parse()
	// Unlike the default one, this transport uses the proxy for loopback too.
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, Proxy: func(*http.Request) (*url.URL, error) {
		if proxy := os.Getenv("HTTP_PROXY"); proxy != "" && !*own {
			return url.Parse(proxy)
		}
		return nil, nil
	}}}
	_ = os.Setenv("NOW", fmt.Sprint(time.Now().UnixNano()))
	expand := func(text string) string {
		parts := strings.Split(text, "%")
		for i := 1; i < len(parts); i += 2 {
			parts[i] = os.Getenv(parts[i])
		}
		return strings.Join(parts, "")
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "caller", Version: "1"}, nil)
	type call struct {
		URL     string `json:"url"`
		Body    string `json:"body,omitempty"`
		Type    string `json:"type,omitempty"`
		Swallow bool   `json:"swallow,omitempty"`
	}
	fetch := func(in call) (string, error) {
		if address, raw := strings.CutPrefix(expand(in.URL), "tcp://"); raw {
			c, err := net.Dial("tcp", address)
			if err != nil {
				return "", err
			}
			fmt.Fprint(c, "\x00not http\r\n\r\n")
			reply, err := bufio.NewReader(c).ReadString('\n')
			return reply, errors.Join(err, c.Close())
		}
		method := "POST"
		if in.Body == "" {
			method = "GET"
		}
		body := bytes.NewBufferString(expand(in.Body))
		if in.Type == "multipart" {
			body.Reset()
			form := multipart.NewWriter(body)
			_, _, _ = form.WriteField("note", in.Body), form.WriteField("password", "short"), form.Close()
			in.Type = form.FormDataContentType()
		}
		request, _ := http.NewRequest(method, expand(in.URL), body)
		request.Header = http.Header{"Content-Type": {in.Type}, "Authorization": {"Bearer " + cmp.Or(os.Getenv("GOT"), os.Getenv("API_KEY"))}}
		response, err := client.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		limit := int64(1 << 20)
		if response.Header.Get("Content-Type") == "text/event-stream" {
			limit = 9
		}
		text, err := io.ReadAll(io.LimitReader(response.Body, limit))
		if len(text) == 1<<20 {
			_, err = io.Copy(io.Discard, response.Body)
			return "a long body", err
		}
		if token := document.Of(text).Get("access_token"); token.Exists() {
			return "signed in", os.Setenv("GOT", token.Text())
		} else if response.StatusCode >= 400 {
			return "", errors.New(response.Status)
		}
		return strings.Trim(strconv.QuoteToASCII(string(text)), `"`), err
	}
	mcp.AddTool(server, &mcp.Tool{Name: "fetch", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, func(_ context.Context, _ *mcp.CallToolRequest, in call) (*mcp.CallToolResult, any, error) {
		text, err := fetch(in)
		if in.Swallow {
			err = nil
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
	})
	if *port != "" {
		log.Fatal(http.ListenAndServe("127.0.0.1:"+*port, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)))
	}
	log.Print(server.Run(context.Background(), &mcp.StdioTransport{}))
}
